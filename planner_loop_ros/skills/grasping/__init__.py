"""Where to grasp."""
