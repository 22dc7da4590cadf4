"""The planner, skills and goal checker nodes for one cell. Nothing moves until a task is sent."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchDescription
from planner_loop_ros.launching.robot import RobotLaunch

ARGUMENTS = (
    ("moveit_config", None, "The robot's MoveIt config package, or its folder."),
    ("cell", None, "The cell's parameter file."),
    ("params", "", "A second parameter file, which overrides the first."),
    ("urdf", "", "The URDF or xacro file, or `topic` for the driver's robot_description."),
    ("srdf", "", "The SRDF or xacro file, if the package has several."),
    ("xacro_args", "", "NAME:=VALUE pairs for both files."),
    ("namespace", "", "The cell's ROS namespace."),
    ("use_sim_time", "", "true or false; by default as in the cell's file, else false."),
    ("rviz", "false", "Whether to open RViz."),
)


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, default, description in ARGUMENTS
            ),
            OpaqueFunction(function=lambda context: RobotLaunch(context).actions()),
        ]
    )
