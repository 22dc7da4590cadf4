"""What the launch files are made of. Needs a ROS 2 installation."""
