"""A scenario in Gazebo, with robot.launch.py on top, in a ROS graph of its own."""

import os

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchDescription
from planner_loop_ros.launching.gazebo import GazeboLaunch

HAS_DISPLAY = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
ARGUMENTS = (
    ("scenario", "", "A scenario file, or a shipped one's name; by default three objects."),
    ("task", "", "A task to run once the cell is up. Without one, nothing moves."),
    ("headless", str(not HAS_DISPLAY).lower(), "Whether to do without Gazebo's window."),
    ("rviz", "false", "Whether to open RViz."),
    ("faults", "on", "`off` runs a scenario without its faults, which Gazebo cannot inject."),
    ("params", "", "A parameter file that overrides the simulated cell's."),
    ("namespace", "", "The cell's ROS namespace."),
    ("domain", "", "The simulation's ROS domain; by default a free one. Never the shell's own."),
)


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, default, description in ARGUMENTS
            ),
            OpaqueFunction(function=lambda context: GazeboLaunch(context).actions()),
        ]
    )
