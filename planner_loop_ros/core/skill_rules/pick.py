"""When a pick may run, and what shows that it worked."""

from planner_loop_ros.core.calls import PICK, PLACE, Step
from planner_loop_ros.core.choice import End
from planner_loop_ros.core.evidence import Evidence
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.memory import OpenCall
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.recovery.remedies import apply_remedy
from planner_loop_ros.core.situation import Situation
from planner_loop_ros.core.skill_rules import SkillRules, not_in_view
from planner_loop_ros.core.world.grip import NEARBY_M, GripState
from planner_loop_ros.core.world.scene import distance_xy


class PickRules(SkillRules):
    def refusal(self, step: Step, situation: Situation) -> str:
        name, agenda = step.object, situation.agenda
        if situation.held:
            return f"the gripper already holds {situation.held}"
        if name in agenda.picks:
            return ""
        if why := not_in_view(name, situation) or agenda.immovable(name):
            return why
        if name in agenda.loaded:
            return f"what is on {name} is out of sight"
        if above := situation.scene.above.get(name):
            return f"{above[0]} is on top of {name}"
        own = agenda.own.get(name)
        if own and own.key in agenda.aside:
            return agenda.aside[own.key][1]
        return f"the goal does not call for moving {name} now"

    def objective(self, step: Step, situation: Situation) -> str:
        served = situation.agenda.picks.get(step.object)
        return served.key if served else super().objective(step, situation)

    def shortfall(self, situation: Situation) -> End | None:
        if none_left := super().shortfall(situation):
            return none_left
        if situation.is_last_call:
            return End(Outcome.OUT_OF_CALLS, "the one call left cannot both pick and put down")
        seconds = situation.memory.call_seconds
        pick_s = seconds.get(PICK, 0.0)
        if situation.seconds_left < pick_s + seconds.get(PLACE, pick_s):
            return End(Outcome.OUT_OF_TIME, "too little time is left to pick and put down")
        return None

    def note_call(self, call: OpenCall, situation: Situation) -> None:
        super().note_call(call, situation)
        memory, name = situation.memory, call.step.object
        memory.grasped = situation.scene.visible[name]
        memory.serving, memory.put_downs = call.objective, 0
        if name in situation.agenda.covers:
            memory.tries_on(call.objective).obstacles += 1

    def failure(self, call: OpenCall, evidence: Evidence) -> str:
        name, scene, grasped = call.step.object, evidence.scene, evidence.memory.grasped
        if grasped and evidence.grip == GripState.HELD:
            return "" if grasped.id == name else f"the gripper holds {grasped.id}, not {name}"
        claim = "the gripper reads as holding, but " if evidence.look.gripper_holds else ""
        where = scene.whereabouts(name) if name in scene.visible else "out of sight"
        return f"{claim}{name} is {where}, not in the gripper"

    def note_failure(self, call: OpenCall, evidence: Evidence, why: str) -> None:
        disbelieved = evidence.grip == GripState.DISBELIEVED
        if disbelieved and _neighbor_vanished(call.step.object, evidence):
            evidence.memory.grasped = None
        apply_remedy(call, evidence)
        evidence.fail(call, why)

    def note_success(self, call: OpenCall, evidence: Evidence) -> None:
        memory, name = evidence.memory, call.step.object
        memory.blockers = {
            hindered: blocker
            for hindered, blocker in memory.blockers.items()
            if name not in (hindered, blocker.until_moved)
        }
        memory.guard.success(call.step)
        evidence.report(call, Judgment.MET, f"{name} is in the gripper")


def check_load(evidence: Evidence) -> GripState:
    """At every look. A load that is lost between calls counts as a failure of its pick."""
    memory, grip = evidence.memory, evidence.grip
    if memory.carrying and grip != GripState.HELD and memory.grasped:
        lost = OpenCall("", Step(PICK, memory.grasped.id), memory.serving)
        evidence.fail(lost, f"{memory.grasped.id} is no longer in the gripper")
    memory.carrying = grip == GripState.HELD
    if grip == GripState.EMPTY:
        memory.grasped = None
    return grip


def _neighbor_vanished(name: str, evidence: Evidence) -> bool:
    """Whether the fingers may have closed on the object next to the one that was meant."""
    center = evidence.scene.visible[name].center
    return any(
        not missing.hidden
        and missing.last_seen.still
        and distance_xy(missing.last_seen.center, center) < NEARBY_M
        and evidence.before.find(other)
        for other, missing in evidence.scene.missing.items()
    )
