"""When a place may run, and what shows that it worked."""

import math

from planner_loop_ros.core.calls import Reason, Step
from planner_loop_ros.core.evidence import INTERRUPTED, Evidence
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.memory import MOVED_M, OpenCall
from planner_loop_ros.core.recovery.remedies import apply_remedy
from planner_loop_ros.core.situation import Situation
from planner_loop_ros.core.skill_rules import SkillRules, not_in_view
from planner_loop_ros.core.world.layout import DESK

_MAY_HAVE_RELEASED = (Reason.OK, Reason.UNKNOWN, *INTERRUPTED)


class PlaceRules(SkillRules):
    empties_gripper = True

    def refusal(self, step: Step, situation: Situation) -> str:
        scene, target, held = situation.scene, step.target, situation.held
        if not held:
            return "the gripper is empty"
        if step.object != held:
            return f"the gripper holds {held}, not {step.object!r:.60}"
        if target in (DESK, situation.agenda.destination(held)):
            return ""
        own = situation.agenda.own.get(held)
        if not scene.is_object(target):
            return "" if own else f"the goal does not call for {held} in the {target}"
        if why := not_in_view(target, situation):
            return why
        if own is None or own.target != target:
            return f"the goal does not call for {held} on {target}"
        return f"{target} is not ready to take {held}"

    def objective(self, step: Step, situation: Situation) -> str:
        return situation.memory.serving

    def note_call(self, call: OpenCall, situation: Situation) -> None:
        super().note_call(call, situation)
        memory = situation.memory
        memory.put_downs += not call.objective
        if situation.held and memory.grasped:
            call.origin = memory.grasped.center
            call.origin_spot = memory.objects.known[situation.held].spot

    def check(self, call: OpenCall, evidence: Evidence) -> None:
        seen = evidence.scene.visible.get(call.step.object)
        # If the gripper still reads as holding, judge that against where the object now rests.
        if seen and seen.support is not None and not (call.result and call.result.holding):
            evidence.memory.grasped = seen
        evidence.memory.carrying = False
        super().check(call, evidence)

    def failure(self, call: OpenCall, evidence: Evidence) -> str:
        """Only whether it was let go. `check_again` judges where it lies, once that shows."""
        name = call.step.object
        if evidence.grip.is_full:
            return f"{name or 'something'} is still in the gripper"
        accounted_for = name in evidence.scene.visible or call.reason in _MAY_HAVE_RELEASED
        return f"{name} is out of sight" if call.objective and not accounted_for else ""

    def note_failure(self, call: OpenCall, evidence: Evidence, why: str) -> None:
        if call.objective and evidence.grip.is_full:
            apply_remedy(call, evidence)
        evidence.fail(call, why)

    def note_success(self, call: OpenCall, evidence: Evidence) -> None:
        memory, name = evidence.memory, call.step.object
        if not call.objective:
            memory.guard.success(None)
            evidence.report(call, Judgment.MET, "the gripper is empty")
            return
        memory.unverified[name] = call
        memory.guard.success(call.step)
        self.check_again(call, evidence)
        if name in memory.unverified:
            evidence.report(call, Judgment.UNKNOWN, f"the gripper is empty; {name} is out of sight")

    def check_again(self, call: OpenCall, evidence: Evidence) -> None:
        scene, memory = evidence.scene, evidence.memory
        name, target = call.step.object, call.step.target
        seen = scene.visible.get(name)
        unseen_base = scene.is_object(target) and target not in scene.present
        if seen is None or (unseen_base and scene.support[name] in (None, target)):
            return
        del memory.unverified[name]
        where = f"{name} is {scene.whereabouts(name)}"
        rests = scene.support[name] is not None and not scene.has_fallen(seen)
        if rests and (target == DESK or scene.is_at(name, target, nested=True)):
            if memory.objects.known[name].spot == call.origin_spot:
                memory.guard.shifted[name] = ""
            memory.guard.acted()
            evidence.report(call, Judgment.MET, where)
            return
        came_back = bool(
            call.reason == Reason.OK
            and call.origin
            and math.dist(seen.center, call.origin) <= MOVED_M
        )
        evidence.fail(call, f"{where}, not {scene.phrase(target)}", feeds_guard=came_back)
