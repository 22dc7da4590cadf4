"""The MuJoCo cell behind the ROS interfaces of real drivers."""
