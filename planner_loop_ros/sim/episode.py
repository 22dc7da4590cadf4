"""The real loop, skills and perception against the MuJoCo cell in one process, without ROS.

Simulated time passes only while something waits, so an episode runs as fast as the CPU allows.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from planner_loop_ros.assemble import LoopParts, TaskAssembly, build_runner
from planner_loop_ros.assemble_checker import build_checker
from planner_loop_ros.config.parameter_files import build_settings
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.calls import Call, Result
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.core.goals.verdict import Question, Verdict
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.outcome import Ending
from planner_loop_ros.core.ports import Progress, Recorder
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.core.world import Look
from planner_loop_ros.motion.roboplan_planner import RoboplanPlanner
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Trajectory
from planner_loop_ros.perception.eyes import Capture, arm_view
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.cell_settings import cell_parameters
from planner_loop_ros.sim.scenario import Scenario
from planner_loop_ros.skills.drivers import JointReading, Status
from planner_loop_ros.skills.store import SkillStore

_TICK_S = 0.01
_FRAME_RETRY_S = 0.1
_STATUSES = {"running": Status.ACTIVE, "aborted": Status.ABORTED, "canceled": Status.CANCELED}


@dataclass(frozen=True)
class _Command:
    goal: Any
    cancel: Callable[[], None]

    @property
    def status(self) -> Status:
        return _STATUSES.get(self.goal.status, Status.SUCCEEDED)

    @property
    def detail(self) -> str:
        return str(self.goal.reason)


class CellDrivers:
    def __init__(self, cell: Cell, settings: Settings) -> None:
        self._cell, self._gripper = cell, settings.gripper

    def read(self) -> JointReading:
        cell = self._cell
        width_m = self._gripper.width_m(cell.gripper.position)
        return JointReading(cell.time_s, cell.arm.positions.copy(), cell.time_s, width_m)

    def follow(self, trajectory: Trajectory) -> _Command:
        return _Command(self._cell.arm.follow(trajectory), self._cell.arm.cancel)

    def grip(self, width_m: float) -> _Command:
        goal = self._cell.gripper.command(self._gripper.command(width_m), self._gripper.force_n)
        return _Command(goal, lambda: None)

    def now_s(self) -> float:
        return self._cell.time_s

    steady_s = now_s

    def pause(self) -> None:
        self._cell.advance(_TICK_S)


class Episode(TaskAssembly):
    """One task in `cell`."""

    def __init__(
        self,
        cell: Cell,
        scenario: Scenario,
        overrides: Mapping[str, Any] = {},
        store: SkillStore | None = None,
    ) -> None:
        self.store = store or SkillStore(None)
        self.cell, self.scenario = cell, scenario
        settings = build_settings(cell_parameters(scenario) | dict(overrides))
        self.robot, self.drivers = Robot(settings), CellDrivers(cell, settings)
        parts = LoopParts(settings, lambda: self.drivers.read().joints)
        super().__init__(parts, self.capture, Stop(lambda: cell.time_s))
        planner = RoboplanPlanner(self.robot)
        self.runner = build_runner(settings, self.robot, planner, self.drivers, self.store)
        self._checker = build_checker(settings, self.capture)
        self.memory = Memory(f"episode-{cell.time_s:.2f}", scenario.task)
        self.results: list[tuple[Call, Result]] = []

    def capture(self, not_before_s: float) -> Capture:
        after_s = max(not_before_s, self.cell.time_s)
        self.cell.advance(after_s - self.cell.time_s + _TICK_S)
        while (capture := self.snapshot()).frame.stamp_s <= after_s:
            if self.cell.time_s > after_s + self.settings.camera.timeout_s:
                raise Fault("the camera is frozen")
            self.cell.advance(_FRAME_RETRY_S)
        return capture

    def snapshot(self) -> Capture:
        reading = self.drivers.read()
        arm = arm_view(self.robot, reading.joints, reading.gripper_width_m)
        return Capture(self.cell.frame(), arm)

    def _perform(self, call: Call, look: Look) -> Result:
        result = self.runner.run(call, look, self.stop.check)
        self.results.append((call, result))
        return result

    def _ask(self, question: Question, motion_ended_s: float, disturbed: bool) -> None:
        self._asked = question, motion_ended_s, disturbed

    def answer(self) -> Verdict:
        return self._checker.check(*self._asked)

    def run(
        self,
        progress: Callable[[Progress], None] = lambda progress: None,
        recorder: Recorder | None = None,
        last_look: Look | None = None,
    ) -> Ending:
        """To resume another episode in the same cell, take its `memory` and give its last look."""
        return self.loop(self.ports(progress, recorder), self.memory).run(last_look)
