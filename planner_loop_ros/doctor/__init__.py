"""Diagnoses a cell from what was heard of it. No ROS."""
