"""Which back end plans, and starting it."""

from dataclasses import dataclass, fields
from typing import Literal

from planner_loop_ros.core.declared import declare
from planner_loop_ros.motion.robot import RobotSettings
from planner_loop_ros.motion.worker import PlannerProcess


@dataclass(frozen=True)
class MoveItSettings:
    ompl_planner: str = declare("RRTConnect", "The OMPL planner for moves round obstacles.")
    planning_time_s: float = declare(3.0, "How long OMPL may search for one move.", 0.05, 120)
    log_level: Literal["debug", "info", "warn", "error", "fatal"] = declare(
        "fatal", "MoveIt's own log. It reports each rejected candidate motion as an error."
    )


@dataclass(frozen=True)
class MotionSettings:
    backend: Literal["moveit", "roboplan"] = declare("moveit", "The motion planner.")
    timeout_s: float = declare(30.0, "How long it may take to start or to answer.", 0.1, 600)
    moveit: MoveItSettings = declare(MoveItSettings, "For the MoveIt back end.")


def start_backend(
    settings: RobotSettings, motion: MotionSettings, namespace: str = "/"
) -> PlannerProcess:
    # Only the robot's part is sent, so that the process imports nothing else.
    robot = RobotSettings(**{f.name: getattr(settings, f.name) for f in fields(RobotSettings)})
    factory = f"planner_loop_ros.motion.{motion.backend}_planner:create"
    own = (motion.moveit, namespace) if motion.backend == "moveit" else ()
    return PlannerProcess(factory, (robot, *own), motion.timeout_s)
