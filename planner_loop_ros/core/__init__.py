"""The loop and its rules. No ROS, no I/O."""
