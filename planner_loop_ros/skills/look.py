"""Look: move to a pose from which the camera sees the desk."""

import numpy as np

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.skills.carry import carry
from planner_loop_ros.skills.context import SkillContext
from planner_loop_ros.skills.execution import SkillFailed


def look(context: SkillContext) -> str:
    poses, reading = context.robot.look_poses, context.execution.read()
    if not poses:
        raise SkillFailed(Reason.REFUSED, "arm.look_poses is empty, so the arm has nowhere to look")
    grip = context.grip() if context.look.gripper_holds else None
    solids = context.solids(held_id=grip.object if grip else "")
    scenes = context.scenes(solids, reading.gripper_width_m, grip)
    first = context.call.attempt % len(poses)
    # Looking again from where the arm already is would show nothing new.
    elsewhere = [
        pose for pose in poses[first:] + poses[:first] if np.abs(pose - reading.joints).max() > 0.05
    ]
    state = "gripper holding" if grip else "gripper empty"
    if not elsewhere:
        return f"the arm is already at its look pose, {state}"
    for pose in elsewhere:
        if (route := context.routes.travel(scenes, reading.joints, pose)) is None:
            continue
        if grip:
            carry(context, route)
        else:
            context.follow(route)
        return f"the arm is at a look pose, {state}"
    raise SkillFailed(Reason.NO_PATH, "no collision-free way to a look pose was found")
