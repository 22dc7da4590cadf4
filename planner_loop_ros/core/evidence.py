"""The look after a call, and the record of what it shows about that call."""

import math
from dataclasses import dataclass, field

from planner_loop_ros.core.calls import Reason, Step
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.memory import Memory, OpenCall, words
from planner_loop_ros.core.recovery import Recovery
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.grip import GripState, judge_grip
from planner_loop_ros.core.world.scene import Scene

INTERRUPTED = (Reason.CANCELED, Reason.FAULT)
"""Neither says anything about the step, so neither counts as a failure."""
_UNMOVED_M = 0.01


@dataclass(frozen=True)
class Check:
    call_id: str
    step: Step
    truth: Judgment
    """Of the step's postcondition; unknown while the object is out of sight."""
    text: str


@dataclass
class Evidence:
    memory: Memory
    scene: Scene
    before: Look
    recovery: Recovery
    checks: list[Check] = field(default_factory=list)

    @property
    def look(self) -> Look:
        return self.scene.look

    @property
    def grip(self) -> GripState:
        return judge_grip(self.look, self.memory.grasped)

    def is_unmoved(self, was: SeenObject) -> bool:
        now = self.scene.visible.get(was.id)
        return now is not None and math.dist(was.center, now.center) < _UNMOVED_M

    @property
    def nothing_changed(self) -> bool:
        were = self.before.objects
        return len(were) == len(self.scene.visible) and all(map(self.is_unmoved, were))

    def report(self, call: OpenCall, truth: Judgment, text: str) -> None:
        self.checks.append(Check(call.call_id, call.step, truth, text))
        said = f" answered {call.result.reason.name}" if call.result else ""
        self.memory.note(f"{words(call.step)}{said}: {text}")

    def fail(self, call: OpenCall, text: str, feeds_guard: bool = False) -> None:
        """Report the step unmet, and count it toward its objective's failure cap."""
        memory, result = self.memory, call.result
        if call.reason not in INTERRUPTED:
            said = f"{result.message} ({result.reason.name})" if result and result.reason else ""
            memory.fail(call.objective, call.step, said or text)
        if feeds_guard:
            memory.guard.acted()
            memory.guard.success(None)
        else:
            memory.guard.failure()
        self.report(call, Judgment.UNMET, text)
