"""A `push` skill: closed fingers slide an object a short way toward a flat place."""

import math

import numpy as np

from planner_loop_ros.core.calls import Reason, Step
from planner_loop_ros.core.world import Look
from planner_loop_ros.skills.context import SkillContext, Visit
from planner_loop_ros.skills.execution import SkillFailed
from planner_loop_ros.skills.footprints import Part, clearances, turned

MAX_STROKE_M = 0.1
"""A pushed object turns and strays, so a long way takes several calls, with a look between."""
GAP_M, HEIGHT_M, MIN_PROGRESS_M = 0.02, 0.012, 0.01


class Push:
    def refusal(self, step: Step, look: Look) -> str:
        """In the planner node, before the call: why it must not run."""
        if look.gripper_holds:
            return "the gripper is not empty"
        if any(seen.support == step.object for seen in look.objects):
            return f"something stands on {step.object}"
        return ""

    def failure(self, step: Step, before: Look, after: Look) -> str:
        """In the planner node, at the next look: how it contradicts the skill."""
        was, now = before.find(step.object), after.find(step.object)
        if was is None or now is None:
            return f"{step.object} is out of sight"
        moved = math.dist(was.center, now.center) > MIN_PROGRESS_M
        return "" if moved else f"{step.object} has not moved"

    def perform(self, context: SkillContext) -> str:
        """In the skills node. It plans all of the motion before any of it runs."""
        step, routes = context.call.step, context.routes
        seen, place = context.target(step.object), context.layout.places.get(step.target)
        if place is None or place.rim:
            raise SkillFailed(Reason.REFUSED, f"'{step.target}' is not a flat place")
        way = np.subtract(place.at, seen.center[:2])
        heading, stroke_m = math.atan2(way[1], way[0]), min(math.hypot(*way), MAX_STROKE_M)
        forward = np.array([math.cos(heading), math.sin(heading), 0.0])

        solids = context.solids()
        others = [solid for solid in solids if solid.name != seen.id]
        outline = Part(0, 0, seen.size[0] / 2, seen.size[1] / 2, seen.size[2] / 2)
        swept = [[*(seen.center + forward * m), seen.yaw] for m in np.linspace(0, stroke_m, 10)]
        if (clearances(np.array(swept), [outline], others) < 0).any():
            raise SkillFailed(Reason.NO_PATH, f"something is in the way of {seen.id}")

        # Come down behind the farthest corner, and touch the side that lies straight ahead.
        half, along = np.divide(seen.size[:2], 2), np.abs(turned(1, 0, heading - seen.yaw))
        finger_m = context.robot.gripper.finger_size_m[0] / 2
        behind_m = half @ along + finger_m + GAP_M
        touch_m = 1 / (along / half).max() + finger_m
        x, y, _ = seen.center - forward * behind_m
        pose = np.array([x, y, seen.bottom + HEIGHT_M + context.hand.tip_m, heading])
        hover_m = context.hover_m(pose, context.hand.tip_m, solids)
        visit = context.visit(context.scenes(solids, 0.0), pose, hover_m)
        if not isinstance(visit, Visit):
            raise SkillFailed(visit, f"the hand cannot get behind {seen.id}")

        scene = context.scenes(solids, 0.0, touching=seen.id).close
        joints, moves = visit.down[-1].positions[-1], list(visit.down)
        push = forward * (behind_m - touch_m + stroke_m)
        for shift in (push, -GAP_M * forward, np.array([0, 0, hover_m + seen.size[2]])):
            path = routes.slide(scene, joints, shift)
            if path is None or (move := routes.timed(path, scene)) is None:
                raise SkillFailed(Reason.NO_PATH, f"the hand cannot follow {seen.id}")
            joints = path[-1]
            moves.append(move.slowed(3.0) if shift is push else move)

        context.tried.append(visit.pose)
        context.execution.move_fingers(0.0)
        context.follow(moves)
        context.open_fully()
        return f"{seen.id} was pushed {stroke_m * 100:.0f} cm toward the {step.target}"
