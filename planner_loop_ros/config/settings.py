"""Every parameter of the three nodes. One file serves them all, so each declares them all."""

from dataclasses import dataclass
from typing import Literal

from planner_loop_ros.core.budget import Budget
from planner_loop_ros.core.declared import declare
from planner_loop_ros.core.recovery import Recovery
from planner_loop_ros.journal.directory import JournalSettings
from planner_loop_ros.motion.backends import MotionSettings
from planner_loop_ros.motion.robot import RobotSettings
from planner_loop_ros.perception.camera.settings import CameraSettings
from planner_loop_ros.perception.settings import PerceptionSettings
from planner_loop_ros.planning.llm.settings import LlmSettings
from planner_loop_ros.skills.runner import RunnerSettings


@dataclass(frozen=True)
class PlannerSettings:
    kind: str = declare("symbolic", "`symbolic`, `llm`, or `module:factory` for your own planner.")


@dataclass(frozen=True)
class WatchdogSettings:
    node_timeout_s: float = declare(0.8, "Silence after which a node counts as dead.", 0.3, 30)
    startup_s: float = declare(20.0, "How long a task waits for nodes that start.", 0, 600)
    checker_timeout_s: float = declare(30.0, "How long the goal checker may take.", 0.1, 600)
    joints_max_age_s: float = declare(0.3, "A joint state older than this is not used.", 0.01, 10)
    joints_timeout_s: float = declare(1.0, "How long to wait for a fresh one.", 0.01, 30)
    clock_timeout_s: float = declare(2.0, "How long simulated time may stand still.", 0.1, 120)


@dataclass(frozen=True)
class SafetySettings:
    topic: str = declare("", "The robot's safety state; unset means that there is none.")
    type: str = declare("std_msgs/msg/Bool", "That topic's message type.")
    field: str = declare("data", "The message's field to read.")
    normal: tuple[int, ...] = declare((0,), "Its values that allow motion; false is 0, true is 1.")


@dataclass(frozen=True)
class Settings(RunnerSettings, RobotSettings):
    budget: Budget = declare(Budget, "The caps on one task.")
    recovery: Recovery = declare(Recovery, "The recovery ladder.")
    planner: PlannerSettings = declare(PlannerSettings, "What chooses the steps.")
    llm: LlmSettings = declare(LlmSettings, "The language model, used if `planner.kind` is `llm`.")
    plugins: dict[str, str] = declare(dict, "Further skills, as `name: module:object`.")
    motion: MotionSettings = declare(MotionSettings, "What plans the motions.")
    camera: CameraSettings = declare(CameraSettings, "The RGB-D camera.")
    decoder: Literal["cv_bridge", "rosbags"] = declare(
        "cv_bridge", "The library that reads images."
    )
    perception: PerceptionSettings = declare(PerceptionSettings, "How objects are found.")
    journal: JournalSettings = declare(JournalSettings, "The stored record of runs.")
    state_file: str = declare(
        "", "Where the skills keep call results and a latched stop; by default, with the journals."
    )
    watchdog: WatchdogSettings = declare(WatchdogSettings, "When silence becomes a fault.")
    safety: SafetySettings = declare(SafetySettings, "The robot's protective and emergency stops.")
