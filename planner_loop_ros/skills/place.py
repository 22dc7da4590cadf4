"""Place: carry, descend, let go, retreat."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.core.declared import suggest
from planner_loop_ros.core.world.layout import DESK, Area
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.carry import carry, withdraw_empty
from planner_loop_ros.skills.context import SkillContext, Visit
from planner_loop_ros.skills.execution import SkillFailed
from planner_loop_ros.skills.footprints import tool_pose
from planner_loop_ros.skills.grip import Grip
from planner_loop_ros.skills.placing import spots

_RELEASE_SLACK_M = 0.014
_MOST_SPOTS_PLANNED = 12
_CLEAR_ABOVE_M = 0.025
_UNSETTLED_M = 0.3


def place(context: SkillContext) -> str:
    step, execution, gripper = context.call.step, context.execution, context.robot.gripper
    name, width = step.object or "the object", execution.read().gripper_width_m
    if not gripper.holds(width) or context.store.is_open_at(width):
        withdraw_empty(context)
        raise SkillFailed(Reason.NOT_HOLDING, f"{name} is not in the gripper, gripper empty")
    opening, visit = _plan_release(context, context.grip(), width)

    carry(context, visit.down)
    context.store.save_opening(opening)
    execution.move_fingers(opening)
    context.store.save_grip(None)
    execution.follow(visit.up, open_at_s=visit.up.duration_s * 0.6)
    context.open_fully()
    word = "in" if step.target in context.layout.places else "on"
    return f"{name} {word} the {step.target}, gripper empty"


def _plan_release(context: SkillContext, grip: Grip, width_m: float) -> tuple[float, Visit]:
    """The fingers open as wide as the load likes, or else as little as will do."""
    gripper = context.robot.gripper
    least_m = min(gripper.max_width_m, width_m + _RELEASE_SLACK_M if gripper.narrows else np.inf)
    if grip.release_m > least_m:
        with suppress(SkillFailed):
            return grip.release_m, _plan(context, grip, grip.release_m)
    return least_m, _plan(context, grip, least_m)


def _plan(context: SkillContext, grip: Grip, opening_m: float) -> Visit:
    target = context.call.step.target
    solids = context.solids(held_id=grip.object or context.call.step.object)
    poses = _spots(context, grip, opening_m, solids)
    if not len(poses):
        raise SkillFailed(Reason.NO_SPOT, f"there is no free spot for it in or on '{target}'")
    scenes = context.scenes(solids, opening_m, grip, touching=target)
    reasons = set()
    for index in context.least_tried([*map(tool_pose, poses)])[:_MOST_SPOTS_PLANNED]:
        pose = poses[index]
        hover_m = context.hover_m(pose, max(grip.drop_m, context.hand.tip_m), solids)
        # The fingers must also end above the object that they leave behind.
        hover_m = max(hover_m, grip.size[2] - grip.drop_m + context.hand.tip_m + _CLEAR_ABOVE_M)
        visit = context.visit(scenes, pose, hover_m, grip)
        if isinstance(visit, Visit):
            context.tried.append(tool_pose(pose))
            return visit
        reasons.add(visit)
    if reasons == {Reason.UNREACHABLE}:
        raise SkillFailed(Reason.UNREACHABLE, f"'{target}' is out of the arm's reach")
    raise SkillFailed(Reason.NO_PATH, f"no collision-free way to '{target}' was found")


def _spots(context: SkillContext, grip: Grip, opening_m: float, solids: Sequence[Solid]) -> Array:
    target, layout, look = context.call.step.target, context.layout, context.look
    heights = context.heights(grip.object, look.load.object)
    placing = spots.Placing(grip, context.hand, opening_m, solids, heights, context.effort())
    if place := layout.places.get(target):
        return spots.spots_in(place, layout, look, placing)
    if target == DESK:
        here = context.robot.kinematics.tool_pose(context.execution.read().joints)[:2, 3]
        unsettled = [
            Area(seen.center[:2], (_UNSETTLED_M, _UNSETTLED_M))
            for seen in look.objects
            if not seen.still
        ]
        # An obstacle that was moved must not come down where it stood.
        held = context.call.held
        origin = [Area(held.center[:2], (held.size[0], held.size[0]))] if held else []
        keep_out = [*look.unseen, *unsettled, *origin]
        return spots.spots_on_desk(np.array(here), layout, placing, keep_out)
    if look.find(target) is None:
        names = [DESK, *layout.places, *(seen.id for seen in look.objects)]
        raise SkillFailed(Reason.REFUSED, f"'{target}' is not in view; {suggest(target, names)}")
    return spots.spots_on(context.target(target), look.region(target), placing)
