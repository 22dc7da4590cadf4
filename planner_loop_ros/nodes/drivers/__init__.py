"""The nodes' side of the robot's and the camera's drivers."""
