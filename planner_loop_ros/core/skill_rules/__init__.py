"""The skill contract, as the loop sees it. Its third part, `perform`, runs in the skills node."""

from abc import ABC, abstractmethod

from planner_loop_ros.core.calls import Step
from planner_loop_ros.core.choice import End
from planner_loop_ros.core.evidence import Evidence
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.memory import MOVED_M, Memory, OpenCall
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.situation import Situation


class SkillRules(ABC):
    """`refusal` and `failure` change nothing. The other defaults suit a skill that shifts an object
    on the desk and leaves the gripper empty. The methods stand in the order in which they run.
    """

    disturbs_desk = True
    """Whether objects may have moved after a call."""
    empties_gripper = False
    """If so, the skill is told that the gripper holds even when the camera says otherwise."""

    @abstractmethod
    def refusal(self, step: Step, situation: Situation) -> str:
        """Why `step` must not run now; empty if it may."""

    def objective(self, step: Step, situation: Situation) -> str:
        """The key of the objective that a failure counts against."""
        own = situation.agenda.own.get(step.object)
        return own.key if own else f"{step.skill} {step.object}"

    def attempt(self, step: Step, objective: str, memory: Memory) -> int:
        """Tells the skill which variation to try."""
        return memory.attempt(objective, step)

    def shortfall(self, situation: Situation) -> End | None:
        """The budget that cannot cover this call and those that must follow it."""
        return None if situation.calls_left else End(Outcome.OUT_OF_CALLS, "no calls left")

    def note_call(self, call: OpenCall, situation: Situation) -> None:
        """Remember the call as if it had run, since a crash may hide whether it did."""
        situation.memory.viewpoints = 0

    def check(self, call: OpenCall, evidence: Evidence) -> None:
        """At the first look after the call."""
        if why := self.failure(call, evidence):
            self.note_failure(call, evidence, why)
        else:
            self.note_success(call, evidence)

    @abstractmethod
    def failure(self, call: OpenCall, evidence: Evidence) -> str:
        """How the look contradicts the postcondition; empty if it does not."""

    def note_failure(self, call: OpenCall, evidence: Evidence, why: str) -> None:
        evidence.fail(call, why)

    def note_success(self, call: OpenCall, evidence: Evidence) -> None:
        guard = evidence.memory.guard
        if seen := evidence.scene.visible.get(call.step.object):
            guard.shifted[seen.id] = str([round(each / MOVED_M) for each in seen.center])
        guard.acted()
        guard.success(call.step if evidence.nothing_changed else None)
        evidence.report(call, Judgment.MET, "its postcondition holds")

    def check_again(self, call: OpenCall, evidence: Evidence) -> None:
        """At each later look, for as long as the call is in `Memory.unverified`."""
        del evidence.memory.unverified[call.step.object]


def not_in_view(name: str, situation: Situation) -> str:
    return "" if name in situation.scene.visible else f"{name!r:.60} is not in view"
