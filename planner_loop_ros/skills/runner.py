"""Runs one skill call, at most once for each id, and turns whatever happens into a result."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from planner_loop_ros.core.calls import LOOK, PICK, PLACE, Call, Reason, Result, Step
from planner_loop_ros.core.declared import declare, suggest
from planner_loop_ros.core.errors import Fault, Stopped
from planner_loop_ros.core.world import Look
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.motion.planner import MotionPlanner
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.context import SkillContext, SkillSettings
from planner_loop_ros.skills.drivers import Drivers
from planner_loop_ros.skills.execution import (
    Execution,
    ExecutionSettings,
    ProtectiveStop,
    SkillFailed,
)
from planner_loop_ros.skills.footprints import Hand
from planner_loop_ros.skills.look import look as look_skill
from planner_loop_ros.skills.monitors import MONITORS
from planner_loop_ros.skills.pick import pick
from planner_loop_ros.skills.place import place
from planner_loop_ros.skills.routes import Routes
from planner_loop_ros.skills.store import SkillStore

Skill = Callable[[SkillContext], str]
"""Returns what is true afterwards, or raises `SkillFailed`."""

_BUILT_IN: Mapping[str, Skill] = {PICK: pick, PLACE: place, LOOK: look_skill}
_REMEMBERED_STEPS = 200


@dataclass(frozen=True)
class RunnerSettings(Layout):
    skills: SkillSettings = declare(SkillSettings, "How pick and place move.")
    execution: ExecutionSettings = declare(ExecutionSettings, "How motions are watched.")


def latched(why: str) -> str:
    return f"{why}; the arm stays stopped until `planner-loop resume`"


class SkillRunner:
    def __init__(
        self,
        settings: RunnerSettings,
        robot: Robot,
        planner: MotionPlanner,
        drivers: Drivers,
        store: SkillStore,
        extra_skills: Mapping[str, Skill] | None = None,
    ) -> None:
        self._settings, self._robot, self._drivers, self._store = settings, robot, drivers, store
        self._hand = Hand(robot)
        self._routes = Routes(robot, planner, self._hand.sweep, settings.skills.blend)
        self._skills = {**(extra_skills or {}), **_BUILT_IN}
        self._tried: dict[Step, list[Array]] = {}
        self._latest: tuple[list[Array], int] = [], 0

    @property
    def aim(self) -> Array | None:
        """The pose that the latest call has chosen, if it has. Safe from any thread."""
        tried, earlier = self._latest
        return tried[-1] if len(tried) > earlier else None

    def run(self, call: Call, look: Look, check_stop: Callable[[], None]) -> Result:
        """`check_stop` is called every few milliseconds, and raises to stop the arm."""
        try:
            if stored := self._store.result(call.id):
                return stored
            self._store.save_result(call.id)
            result = self._perform(call, look, check_stop)
            self._store.save_result(call.id, result)
        except Fault as fault:
            return Result(Reason.FAULT, str(fault))
        return result

    def _perform(self, call: Call, look: Look, check_stop: Callable[[], None]) -> Result:
        def check() -> None:
            if self._store.latch:
                raise Fault(latched(self._store.latch))
            check_stop()

        settings, robot = self._settings, self._robot
        execution = Execution(robot, self._drivers, settings.execution, check, MONITORS)
        tried = self._tried.pop(call.step, [])
        self._tried[call.step] = tried = tried if call.attempt else []
        self._latest = tried, len(tried)
        if len(self._tried) > _REMEMBERED_STEPS:
            del self._tried[next(iter(self._tried))]
        context = SkillContext(
            *(call, look, settings, settings.skills, robot),
            *(self._hand, self._routes, execution, self._store, tried),
        )
        reason, blocker = Reason.OK, ""
        try:
            check()
            if (name := call.step.skill) not in self._skills:
                raise SkillFailed(
                    Reason.REFUSED, f"no skill '{name}'; {suggest(name, self._skills)}"
                )
            message = self._skills[name](context)
            execution.await_fingers()
        except SkillFailed as failure:
            reason, message, blocker = failure.reason, str(failure), failure.blocker
        except Stopped as stop:
            reason, message = Reason.CANCELED, f"{stop}; the arm stands still"
        except ProtectiveStop as stop:
            self._store.save_latch(str(stop))
            reason, message = Reason.FAULT, latched(str(stop))
        except Fault as fault:
            reason, message = Reason.FAULT, str(fault)
        holding = look.gripper_holds
        if reason != Reason.FAULT:
            with suppress(Fault):
                holding = robot.gripper.holds(execution.read().gripper_width_m)
        ended_s = self._drivers.now_s() if execution.started_s else 0.0
        return Result(reason, message, holding, blocker, execution.started_s, ended_s)
