"""The nodes' parameters for a scenario on the embedded simulator."""

from planner_loop_ros.config.parameter_files import Flat, flatten
from planner_loop_ros.journal.directory import SIM_DIRECTORY
from planner_loop_ros.sim.robots import load_robot, node_parameters
from planner_loop_ros.sim.scenario import Scenario


def cell_parameters(scenario: Scenario) -> Flat:
    robot = load_robot(scenario)
    return flatten(node_parameters(scenario)) | {
        "robot_description": robot.urdf,
        "robot_description_semantic": robot.srdf,
        "motion.backend": "roboplan",
        "decoder": "rosbags",
        "journal.directory": SIM_DIRECTORY,
        "use_sim_time": True,
    }
