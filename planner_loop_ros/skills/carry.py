"""Moving with something in the gripper."""

from collections.abc import Iterable

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.motion.trajectory import Trajectory
from planner_loop_ros.skills.context import SkillContext
from planner_loop_ros.skills.execution import SkillFailed


def carry(context: SkillContext, trajectories: Iterable[Trajectory]) -> None:
    """If the grip gives way, the arm stops and withdraws. It lets go of nothing that it holds."""
    execution, gripper = context.execution, context.robot.gripper
    slower = context.grip().slowdown
    try:
        context.follow((each.slowed(slower) for each in trajectories), carrying=True)
        if gripper.holds(execution.read().gripper_width_m):
            return
    except SkillFailed as failure:
        if failure.reason != Reason.DROPPED:
            raise
    name = context.grip().object or "the object"
    _rise(context)
    # If it is still held, it may now hang lower than it was grasped.
    context.store.save_grip(None)
    if gripper.holds(execution.settled_width()):
        raise SkillFailed(Reason.DROPPED, f"{name} shifted in the gripper, gripper holding")
    context.open_fully()
    raise SkillFailed(Reason.DROPPED, f"{name} was dropped on the way, gripper empty")


def withdraw_empty(context: SkillContext) -> None:
    _rise(context)
    context.store.save_grip(None)
    context.open_fully()


def _rise(context: SkillContext) -> None:
    """Out of the camera's way. Empty fingers open only once clear of whatever stands near."""
    solids, reading = context.solids(context.grip().object), context.execution.read()
    height = context.robot.kinematics.tool_pose(reading.joints)[2, 3] - context.layout.desk.z
    if (rise_m := 2 * context.settings.approach_m - height) > 0.02:
        scenes = context.scenes(solids, reading.gripper_width_m)
        path = context.routes.retreat(scenes, reading.joints, rise_m)
        if path is not None and (rise := context.routes.timed(path)) is not None:
            context.execution.follow(rise, open_at_s=0.6 * rise.duration_s, unless_holding=True)
