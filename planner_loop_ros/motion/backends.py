"""Which back end plans, and starting it."""

from dataclasses import dataclass, fields
from typing import Literal

from planner_loop_ros.core.declared import declare
from planner_loop_ros.motion.robot import RobotSettings
from planner_loop_ros.motion.worker import PlannerProcess


@dataclass(frozen=True)
class MotionSettings:
    backend: Literal["moveit", "roboplan"] = declare("moveit", "The motion planner.")
    timeout_s: float = declare(30.0, "How long it may take to start or to answer.", 0.1, 600)


def start_backend(settings: RobotSettings, motion: MotionSettings) -> PlannerProcess:
    # Only the robot's part is sent, so that the process imports nothing else.
    robot = RobotSettings(**{f.name: getattr(settings, f.name) for f in fields(RobotSettings)})
    factory = f"planner_loop_ros.motion.{motion.backend}_planner:create"
    return PlannerProcess(factory, (robot,), motion.timeout_s)
