"""A scenario in Gazebo."""
