"""Every step, from any planner, is held against the fresh look before it runs."""

from planner_loop_ros.core.calls import LOOK, PICK, PLACE, Step
from planner_loop_ros.core.declared import suggest
from planner_loop_ros.core.situation import Situation
from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.core.world.scene import distance_xy, radius

MOVER_CLEARANCE_M = 0.06
INTRUDER_CLEARANCE_M = 0.15


def refusal(step: Step, situation: Situation) -> str:
    """Why the step must not run; empty if it may."""
    if step.skill == PICK:
        return _pick(step, situation)
    if step.skill == PLACE:
        return _place(step, situation)
    if step.skill == LOOK:
        if situation.held and situation.calls_left < 2:
            return f"the last call is needed to put {situation.held} down"
        return "" if situation.looks_left else "every allowed viewpoint has been tried"
    rules = situation.extra_skills.get(step.skill)
    if rules is None:
        skills = (PICK, PLACE, LOOK, *situation.extra_skills)
        return f"there is no skill {step.skill!r:.60}; {suggest(step.skill, skills)}"
    if step.object and (
        why := _not_in_view(step.object, situation) or situation.agenda.off_limits(step.object)
    ):
        return why
    if step.target and situation.scene.is_object(step.target):
        return _not_in_view(step.target, situation) or rules.refusal(step, situation.look)
    return rules.refusal(step, situation.look)


def _not_in_view(name: str, situation: Situation) -> str:
    return "" if name in situation.scene.visible else f"{name!r:.60} is not in view"


def _pick(step: Step, situation: Situation) -> str:
    name, agenda = step.object, situation.agenda
    if situation.held:
        return f"the gripper already holds {situation.held}"
    if name in agenda.picks:
        return ""
    if why := _not_in_view(name, situation) or agenda.immovable(name):
        return why
    if name in agenda.loaded:
        return f"what is on {name} is out of sight"
    if above := situation.scene.above.get(name):
        return f"{above[0]} is on top of {name}"
    own = agenda.own.get(name)
    if own and own.key in agenda.aside:
        return agenda.aside[own.key][1]
    return f"the goal does not call for moving {name} now"


def _place(step: Step, situation: Situation) -> str:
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
    if why := _not_in_view(target, situation):
        return why
    if own is None or own.target != target:
        return f"the goal does not call for {held} on {target}"
    return f"{target} is not ready to take {held}"


def disturbance(step: Step, situation: Situation) -> str:
    """Why a valid step has to wait: the arm never reaches for or near anything that moves."""
    scene, look = situation.scene, situation.look
    reached = [scene.visible[name] for name in (step.object, step.target)
               if name in scene.visible and name != situation.held]  # fmt: skip
    place = scene.layout.places.get(step.target)

    def is_near(other: SeenObject, clearance_m: float) -> bool:
        reach_m = radius(other) + clearance_m
        return bool(place and place.contains(*other.center[:2], reach_m)) or any(
            distance_xy(other.center, seen.center) < reach_m + radius(seen) for seen in reached
        )

    for intruder in look.intruders:
        by_tool = distance_xy(intruder.center, look.tool_at) - radius(intruder)
        if by_tool < INTRUDER_CLEARANCE_M or is_near(intruder, INTRUDER_CLEARANCE_M):
            return "something is reaching into the cell"
    for other in look.objects:
        if other.still or other.id == situation.held:
            continue
        passed_by = other.id in situation.memory.settled and other not in reached
        if not passed_by and is_near(other, MOVER_CLEARANCE_M):
            return f"{other.id} has not been seen at rest"
    return ""
