import numpy as np
import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.trajectory import Trajectory
from test.motion.panda import panda

ROBOT = panda()
HOME = ROBOT.look_poses[0]


def swing(joint, by, seconds=5.0, start=HOME):
    positions = np.linspace(start, start + by * np.eye(7)[joint], 30)
    return Trajectory(np.linspace(0, seconds, 30), positions, np.zeros_like(positions))


@pytest.mark.parametrize(
    ("trajectory", "word"),
    [
        (swing(0, np.nan), "not a number"),
        (swing(0, 1, seconds=0), "times"),
        (swing(0, 1, start=HOME + 0.1), "start where"),
        (swing(6, 2.5), "panda_joint7"),
        (swing(0, 1, seconds=0.5), "speed limit"),
        (swing(1, 1.5), "workspace"),
    ],
)
def test_unsafe_trajectories_are_refused(trajectory, word):
    assert word in ROBOT.objection(trajectory, HOME)


def test_a_safe_one_passes_unless_the_users_own_limit_is_lower():
    assert ROBOT.objection(swing(0, 1), HOME) is None
    slow = panda(**{"joint_limits.panda_joint1.max_velocity": 0.1})
    assert "speed limit" in slow.objection(swing(0, 1), HOME)


def test_an_arm_outside_the_workspace_may_only_come_back():
    low = panda(**{"workspace.max": [1, 1, 0.3]})
    assert low.objection(swing(1, 0.4), HOME) is None
    assert "workspace" in low.objection(swing(1, -0.4), HOME)


@pytest.mark.parametrize(
    ("key", "value", "hint"),
    [
        ("arm.tool_frame", "panda_hnad", "panda_hand"),
        ("arm.tool_frame", "panda_link3", "last joint"),
        ("gripper.joint", "panda_finger1", "panda_finger_joint"),
        ("arm.look_poses.a_home", [0, 0], "7 values"),
    ],
)
def test_wrong_names_are_explained(key, value, hint):
    with pytest.raises(BadInput, match=hint):
        panda(**{key: value})
