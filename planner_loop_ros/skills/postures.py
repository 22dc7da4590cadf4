"""Joint positions for a pose of the tool, near those that the arm looks from."""

import numpy as np

from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.effort import wrapped

_RELAXING_STEPS, _MOST_RELAXING_RAD = 2, 0.5


def solve(robot: Robot, tool_pose: Array, start: Array) -> Array | None:
    """Seeded from a look pose turned toward the goal, so the posture never drifts."""
    if robot.outside_workspace_m(tool_pose[:3, 3]) > 0:
        return None
    for posture in (*robot.look_poses[:1], start):
        here, seed = robot.kinematics.tool_pose(posture), posture.copy()
        (x, y), (from_x, from_y) = tool_pose[:2, 3], here[:2, 3]
        seed[0] += wrapped(np.arctan2(y, x) - np.arctan2(from_y, from_x), 2 * np.pi)
        if (joints := robot.kinematics.solve(tool_pose, seed)) is not None:
            return _relaxed(robot, tool_pose, joints, posture)
    return None


def _relaxed(robot: Robot, tool_pose: Array, joints: Array, posture: Array) -> Array:
    """A seventh joint can take a share of the swing, so that no joint has as far to go."""
    for _ in range(_RELAXING_STEPS if len(joints) > 6 else 0):
        nearer = robot.kinematics.solve(tool_pose, (joints + posture) / 2)
        if nearer is None or np.abs(nearer - joints).max() > _MOST_RELAXING_RAD:
            break
        joints = nearer
    return joints
