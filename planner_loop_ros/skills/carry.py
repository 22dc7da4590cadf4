"""Moving with something in the gripper."""

from collections.abc import Iterable

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.motion.trajectory import Trajectory
from planner_loop_ros.skills.context import SkillContext
from planner_loop_ros.skills.execution import SkillFailed


def carry(context: SkillContext, trajectories: Iterable[Trajectory]) -> None:
    """If the object falls, the arm stops, rises out of the camera's way, and opens."""
    try:
        context.follow(trajectories, carrying=True)
    except SkillFailed as failure:
        if failure.reason != Reason.DROPPED:
            raise
        held_id = context.grip().object
        context.store.save_grip(None)
        joints = context.execution.read().joints
        height = context.robot.kinematics.tool_pose(joints)[2, 3] - context.layout.desk.z
        if (rise_m := 2 * context.settings.approach_m - height) > 0.02:
            scenes = context.scenes(context.solids(held_id), 0.0)
            path = context.routes.retreat(scenes, joints, rise_m)
            if path is not None and (rise := context.routes.timed(path)) is not None:
                context.execution.follow(rise)
        context.open_fully()
        message = f"{held_id or 'the object'} was dropped on the way, gripper empty"
        raise SkillFailed(Reason.DROPPED, message) from None
