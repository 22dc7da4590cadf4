"""Moving with something in the gripper."""

from collections.abc import Iterable

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.motion.trajectory import Trajectory
from planner_loop_ros.skills.context import SkillContext
from planner_loop_ros.skills.execution import SkillFailed


def carry(context: SkillContext, trajectories: Iterable[Trajectory]) -> None:
    """If the object falls, the arm stops and withdraws."""
    try:
        context.follow(trajectories, carrying=True)
    except SkillFailed as failure:
        if failure.reason != Reason.DROPPED:
            raise
        message = f"{context.grip().object or 'the object'} was dropped on the way, gripper empty"
        withdraw_empty(context)
        raise SkillFailed(Reason.DROPPED, message) from None


def withdraw_empty(context: SkillContext) -> None:
    """Rise out of the camera's way, and only then open, clear of whatever stands near."""
    solids, reading = context.solids(context.grip().object), context.execution.read()
    context.store.save_grip(None)
    height = context.robot.kinematics.tool_pose(reading.joints)[2, 3] - context.layout.desk.z
    if (rise_m := 2 * context.settings.approach_m - height) > 0.02:
        scenes = context.scenes(solids, reading.gripper_width_m)
        path = context.routes.retreat(scenes, reading.joints, rise_m)
        if path is not None and (rise := context.routes.timed(path)) is not None:
            context.execution.follow(rise)
    context.open_fully()
