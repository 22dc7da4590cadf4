import numpy as np

from test.motion.panda import panda


def test_solving_undoes_forward_kinematics():
    robot, rng = panda(), np.random.default_rng(0)
    kinematics, home = robot.kinematics, robot.look_poses[0]
    for _ in range(50):
        pose = kinematics.tool_pose(home + rng.uniform(-0.5, 0.5, 7))
        joints = kinematics.solve(pose, home)
        assert np.allclose(kinematics.tool_pose(joints), pose, atol=1e-3)
        assert np.all((kinematics.lower < joints) & (joints < kinematics.upper))
    pose[:3, 3] = 2, 0, 0
    assert kinematics.solve(pose, home) is None
