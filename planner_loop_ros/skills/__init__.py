"""Pick, place and look. No ROS."""
