"""A rough measure of how long the arm takes to a pose, for choosing among many without IK."""

from collections.abc import Callable

import numpy as np

from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.footprints import from_above

Effort = Callable[[Array], Array]
"""For each pose (x, y, z, yaw), about how many radians the joint that turns most must turn."""

_REACH_M_PER_RAD = 0.35


def effort_from(robot: Robot, joints: Array) -> Effort:
    """A wrist that is turned from its look pose counts extra: it has to come back, and a hand
    that stands lengthwise to the camera hides what is under it.
    """
    here = robot.kinematics.tool_pose(joints)
    home = robot.kinematics.tool_pose(robot.look_poses[0]) if robot.look_poses else here

    def effort(poses: Array) -> Array:
        x, y, _, yaw = poses.T
        swing = wrapped(np.arctan2(y, x) - np.arctan2(here[1, 3], here[0, 3]), 2 * np.pi)
        reach = (np.hypot(x, y) - np.hypot(*here[:2, 3])) / _REACH_M_PER_RAD
        roll = wrapped(yaw - from_above(here)[3] - swing, np.pi)
        return np.abs([swing, reach, roll]).max(axis=0) + np.sin(yaw - from_above(home)[3]) ** 2

    return effort


def wrapped(angle: Array, period: float) -> Array:
    return (angle + period / 2) % period - period / 2
