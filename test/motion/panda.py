from planner_loop_ros.config.parameter_files import build_settings
from planner_loop_ros.core.declared import build
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.sim.cell_settings import cell_parameters
from planner_loop_ros.sim.scenario import Scenario


def panda(**parameters):
    scenario = build(Scenario, {"task": "clear the desk"})
    return Robot(build_settings(cell_parameters(scenario) | parameters))
