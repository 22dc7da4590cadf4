"""When the arm may move to another viewpoint."""

from planner_loop_ros.core.calls import Reason, Step
from planner_loop_ros.core.evidence import Evidence
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.memory import Memory, OpenCall
from planner_loop_ros.core.situation import Situation
from planner_loop_ros.core.skill_rules import SkillRules


class LookRules(SkillRules):
    disturbs_desk = False

    def refusal(self, step: Step, situation: Situation) -> str:
        if situation.held and situation.is_last_call:
            return f"the last call is needed to put {situation.held} down"
        return "" if situation.looks_left else "every allowed viewpoint has been tried"

    def objective(self, step: Step, situation: Situation) -> str:
        return f"{step.skill} {step.object}"

    def attempt(self, step: Step, objective: str, memory: Memory) -> int:
        return memory.viewpoints

    def note_call(self, call: OpenCall, situation: Situation) -> None:
        situation.memory.viewpoints += 1

    def failure(self, call: OpenCall, evidence: Evidence) -> str:
        return "" if call.reason == Reason.OK else _view(evidence)

    def note_failure(self, call: OpenCall, evidence: Evidence, why: str) -> None:
        """It costs a viewpoint, and no objective a try."""
        evidence.memory.guard.success(None)
        evidence.report(call, Judgment.UNMET, why)

    def note_success(self, call: OpenCall, evidence: Evidence) -> None:
        idle = call.objective and evidence.nothing_changed
        evidence.memory.guard.success(call.step if idle else None)
        evidence.report(call, Judgment.MET, _view(evidence))


def _view(evidence: Evidence) -> str:
    return f"{len(evidence.look.objects)} in view, {len(evidence.look.unseen)} patches unseen"
