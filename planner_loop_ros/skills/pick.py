"""Pick: travel, descend, close, lift."""

import math

import numpy as np

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.skills import obstacles
from planner_loop_ros.skills.context import SkillContext, Visit
from planner_loop_ros.skills.execution import SkillFailed, grip_gave_way
from planner_loop_ros.skills.footprints import from_above
from planner_loop_ros.skills.grasping.grasps import Grasp, rank_grasps
from planner_loop_ros.skills.grip import Grip
from planner_loop_ros.skills.routes import BLEND_SHARE

_MOST_GRASPS_PLANNED, _MOST_BLOCKERS = 8, 3
_ABOVE_M, _LIP_ROOM_M = 0.005, 0.03
_COST_PER_RAD = 0.3
"""Small, so that a short way decides only between grasps that are about as good."""


def pick(context: SkillContext) -> str:
    name, execution, gripper = context.call.step.object, context.execution, context.robot.gripper
    seen = context.target(name)
    if context.look.gripper_holds:
        raise SkillFailed(Reason.ALREADY_HOLDING, "the gripper already holds something")
    for zone_name, zone in context.layout.no_pick.items():
        if zone.contains(*seen.center[:2]):
            raise SkillFailed(Reason.REFUSED, f"{name} is in the no-pick zone '{zone_name}'")
    grasp, visit = _plan(context)

    context.store.save_grip(None)
    width = execution.read().gripper_width_m
    if width < grasp.opening_m - 0.002 or gripper.holds(width):
        context.open_fully()
    if grasp.opening_m < gripper.max_width_m - 0.003:
        context.store.save_opening(grasp.opening_m)
        execution.start_fingers(grasp.opening_m)
    context.follow(visit.down)
    release_m = min(grasp.opening_m, grasp.width_m + _LIP_ROOM_M) * (seen.shape == "object")
    context.store.save_grip(Grip.of(seen, from_above(visit.pose), release_m))
    context.store.save_opening(0.0)
    grasped_m = execution.move_fingers(0.0)
    grasped = gripper.holds(grasped_m)
    # The lift is also the retreat that clears the view, so it runs whatever the fingers found.
    execution.follow(visit.up, open_at_s=visit.up.duration_s / 2, unless_holding=True)
    width = execution.await_fingers()
    if grasped and grip_gave_way(grasped_m, width):
        context.store.save_grip(None)
        width = execution.settled_width()
    if grasped and gripper.holds(width):
        return f"{name} in the gripper"
    context.store.save_grip(None)
    context.open_fully()
    if grasped:
        raise SkillFailed(Reason.DROPPED, f"{name} slipped out while being lifted, gripper empty")
    raise SkillFailed(Reason.GRASP_MISSED, f"the fingers closed beside {name}, gripper empty")


def _plan(context: SkillContext) -> tuple[Grasp, Visit]:
    seen = context.target(context.call.step.object)
    solids = context.solids()
    fixtures = obstacles.fixtures(context.look, context.layout)
    try:
        grasps = rank_grasps(
            seen,
            context.look.camera_at,
            context.heights,
            fixtures,
            context.hand,
            context.robot.gripper,
        )
    except SkillFailed as failure:
        blocker = failure.blocker if context.look.find(failure.blocker) else ""
        reason = Reason.NO_PATH if failure.blocker and not blocker else failure.reason
        raise SkillFailed(reason, f"{seen.id} cannot be grasped: {failure}", blocker) from None

    efforts = context.effort()(from_above(np.array([grasp.pose for grasp in grasps])))
    costs = [grasp.cost for grasp in grasps] + _COST_PER_RAD * efforts
    grasps, reasons = [grasps[index] for index in np.argsort(costs)], set()
    for index in context.least_tried([grasp.pose for grasp in grasps])[:_MOST_GRASPS_PLANNED]:
        grasp = grasps[index]
        visit = _visit(context, seen, grasp, solids)
        if isinstance(visit, Visit):
            context.tried.append(grasp.pose)
            return grasp, visit
        reasons.add(visit)
    if reasons == {Reason.UNREACHABLE}:
        raise SkillFailed(Reason.UNREACHABLE, f"{seen.id} is out of the arm's reach")
    taller = [other for other in context.look.objects if other.top > seen.top]
    for other in sorted(taller, key=lambda each: math.dist(each.center, seen.center))[
        :_MOST_BLOCKERS
    ]:
        without = [solid for solid in solids if solid.name != other.id]
        if isinstance(_visit(context, seen, grasps[0], without), Visit):
            raise SkillFailed(Reason.OBSTRUCTED, f"{other.id} is in the way to {seen.id}", other.id)
    raise SkillFailed(Reason.NO_PATH, f"no collision-free way to {seen.id} was found")


def _visit(
    context: SkillContext, seen: SeenObject, grasp: Grasp, solids: list[Solid]
) -> Visit | Reason:
    neighbours = [solid for solid in solids if solid.name != seen.id]
    at, tip_m = from_above(grasp.pose), context.hand.tip_m
    length_m = max(
        context.hover_m(at, max(at[2] - seen.bottom, tip_m), neighbours),
        context.hover_m(at, tip_m, solids),
        # The curve into the descent must end above the object.
        (seen.top + _ABOVE_M - at[2] + tip_m) / (1 - BLEND_SHARE),
    )
    scenes = context.scenes(solids, grasp.opening_m, touching=seen.id)
    return context.approach(scenes, grasp.pose, length_m)
