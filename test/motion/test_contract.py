"""One test body for every motion back end. A back end that is not installed is skipped."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from planner_loop_ros.core.declared import build
from planner_loop_ros.motion.backends import MotionSettings, start_backend
from planner_loop_ros.motion.planner import CollisionScene, Solid
from planner_loop_ros.motion.robot import JointLimit, Robot, RobotSettings
from planner_loop_ros.motion.trajectory import densified
from planner_loop_ros.sim.scenario import Scenario

TABLE = Solid("table", (0.4, 0.0, -0.028), (4.0, 4.0, 0.05))
WALL = Solid("wall", (0.55, 0.0, 0.17), (0.4, 0.02, 0.34))
CUBE = Solid("cube", (0.0, 0.0, 0.02), (0.04, 0.04, 0.08))
"""Held, it reaches 6 cm beyond the fingertips."""
OPEN = 0.08


def pointing_down(x, y, z):
    return np.array([[1.0, 0, 0, x], [0, -1, 0, y], [0, 0, -1, z], [0, 0, 0, 1]])


class Rig:
    def __init__(self, backend, name):
        if backend == "moveit":
            from planner_loop_ros.sim.gazebo.robot import load_robot
        else:
            from planner_loop_ros.sim.robots import load_robot
        model = load_robot(build(Scenario, {"task": "none", "robot": name}))
        limits = {model.arm.joints[0]: JointLimit(max_velocity=0.8, max_acceleration=1.5)}
        settings = RobotSettings(model.urdf, model.srdf, limits, model.arm, model.gripper)
        self.robot = Robot(settings)
        self.planner = start_backend(settings, MotionSettings(backend, timeout_s=120), "/contract")

    def at(self, x, y, z):
        seed = self.robot.look_poses[0].copy()
        seed[0] += np.arctan2(y, x)
        joints = self.robot.kinematics.solve(pointing_down(x, y, z), seed)
        assert joints is not None
        return joints

    def tips(self, path):
        return np.array([self.robot.kinematics.tool_pose(row)[:3, 3] for row in path])


@pytest.fixture(scope="module", params=["moveit", "roboplan"])
def backend(request):
    if not find_spec(request.param):
        pytest.skip(f"{request.param} is not installed")
    return request.param


@pytest.fixture(scope="module", params=["panda", "ur5"])
def rig(request, backend):
    rig = Rig(backend, request.param)
    yield rig
    rig.planner.close()


def test_each_request_sees_its_own_scene_and_no_other(rig):
    here = rig.at(0.5, 0.0, 0.15)[None]
    assert rig.planner.collides(CollisionScene((TABLE, WALL), OPEN), here)
    assert not rig.planner.collides(CollisionScene((TABLE,), OPEN), here)
    moved = replace(WALL, center=(0.55, 0.4, 0.17))
    assert not rig.planner.collides(CollisionScene((TABLE, moved), OPEN), here)


def test_a_solid_keeps_its_yaw_and_its_shape(rig):
    here = rig.at(0.5, 0.0, 0.02)[None]
    bar = Solid("bar", (0.5, 0.15, 0.015), (0.4, 0.02, 0.03))
    assert not rig.planner.collides(CollisionScene((bar,), 0.0), here)
    assert rig.planner.collides(CollisionScene((replace(bar, yaw=np.pi / 2),), 0.0), here)
    corner = Solid("drum", (0.6, 0.1, 0.015), (0.21, 0.21, 0.03))
    assert rig.planner.collides(CollisionScene((corner,), 0.0), here)
    assert not rig.planner.collides(CollisionScene((replace(corner, round=True),), 0.0), here)


def test_the_fingers_are_as_far_apart_as_the_scene_says(rig):
    here, block = rig.at(0.5, 0.0, 0.02)[None], Solid("block", (0.5, 0, 0.02), (0.04, 0.04, 0.04))
    assert not rig.planner.collides(CollisionScene((block,), OPEN), here)
    assert rig.planner.collides(CollisionScene((block,), 0.03), here)


def test_a_held_object_collides_with_the_world_but_not_the_hand_and_is_then_gone(rig):
    low, high = rig.at(0.5, 0.0, 0.05)[None], rig.at(0.5, 0.0, 0.07)[None]
    assert not rig.planner.collides(CollisionScene((TABLE,), 0.035, CUBE), high)
    assert rig.planner.collides(CollisionScene((TABLE,), 0.035, CUBE), low)
    assert not rig.planner.collides(CollisionScene((TABLE,), 0.035), low)


def test_the_base_may_touch_what_it_stands_on(rig):
    plinth = Solid("plinth", (0.0, 0.0, -0.02), (0.3, 0.3, 0.05))
    assert not rig.planner.collides(CollisionScene((plinth,), OPEN), rig.robot.look_poses[0][None])


def test_the_arm_collides_with_itself(rig):
    folded = {7: [0, 0.6, 0, -3.05, 0, 0.3, 0], 6: [0, -1.57, 3.1, 0, 0, 0]}
    assert rig.planner.collides(
        CollisionScene((), OPEN), np.array([folded[len(rig.robot.arm.joints)]])
    )


@pytest.mark.parametrize("held", [None, CUBE], ids=["empty", "holding"])
def test_a_free_path_goes_round_a_wall(rig, held):
    scene = CollisionScene((TABLE, WALL), 0.04, held)
    start, goal = rig.at(0.5, 0.25, 0.12), rig.at(0.5, -0.25, 0.12)
    assert rig.planner.collides(scene, densified(np.array([start, goal]), 0.02))
    path = rig.planner.free_path(scene, start, goal)
    np.testing.assert_allclose(path[[0, -1]], [start, goal], atol=1e-6)
    assert not rig.planner.collides(scene, densified(path, 0.02))
    # The back end must not be the only witness.
    for row in densified(path, 0.05):
        points = np.vstack(rig.robot.kinematics.hulls(row, 0.04))
        depth = (np.array(WALL.size) / 2 - np.abs(points - WALL.center)).min(axis=1)
        assert depth.max() < 0.005


def test_there_is_no_free_path_into_an_obstacle(rig):
    start, goal = rig.at(0.5, 0.25, 0.12), rig.at(0.5, 0.0, 0.12)
    assert rig.planner.free_path(CollisionScene((TABLE, WALL), OPEN), start, goal) is None


@pytest.mark.parametrize("end", [(0.5, 0.2, 0.05), (0.4, -0.1, 0.3), (0.5, 0.2, 0.252)])
def test_a_line_is_straight_and_ends_at_the_pose(rig, end):
    start, pose = rig.at(0.5, 0.2, 0.25), pointing_down(*end)
    path = rig.planner.line_path(CollisionScene((TABLE,), OPEN), start, pose)
    np.testing.assert_allclose(path[0], start, atol=1e-6)
    np.testing.assert_allclose(rig.robot.kinematics.tool_pose(path[-1]), pose, atol=1e-3)
    tips = rig.tips(densified(path, 0.01))
    along = (end - tips[0]) / np.linalg.norm(end - tips[0])
    assert np.linalg.norm(np.cross(tips - tips[0], along), axis=1).max() < 0.001


def test_a_line_through_an_obstacle_is_refused(rig):
    start, pose = rig.at(0.5, 0.25, 0.12), pointing_down(0.5, -0.25, 0.12)
    assert rig.planner.line_path(CollisionScene((TABLE,), OPEN), start, pose) is not None
    assert rig.planner.line_path(CollisionScene((TABLE, WALL), OPEN), start, pose) is None


def test_a_line_that_only_the_held_object_cannot_follow_is_refused(rig):
    start, pose = rig.at(0.5, 0.0, 0.2), pointing_down(0.5, 0.0, 0.03)
    assert rig.planner.line_path(CollisionScene((TABLE,), 0.04), start, pose) is not None
    assert rig.planner.line_path(CollisionScene((TABLE,), 0.04, CUBE), start, pose) is None


def test_a_line_out_of_reach_is_refused(rig):
    far = pointing_down(1.4, 0.0, 0.2)
    assert rig.planner.line_path(CollisionScene((), OPEN), rig.at(0.5, 0.0, 0.2), far) is None


@pytest.mark.parametrize("shape", ["swing", "line", "nudge"])
def test_timing_keeps_to_the_scaled_limits_and_uses_them(rig, shape):
    robot, start = rig.robot, rig.at(0.45, 0.3, 0.25)
    path = {
        "swing": lambda: np.array([start, rig.at(0.45, -0.3, 0.25)]),
        "line": lambda: rig.planner.line_path(
            CollisionScene((), OPEN), start, pointing_down(0.45, 0.3, 0)
        ),
        "nudge": lambda: np.array([start, start + 0.005]),
    }[shape]()
    trajectory = rig.planner.timed(path)
    np.testing.assert_allclose(trajectory.positions[[0, -1]], path[[0, -1]], atol=1e-3)
    speed = robot.speed_share(trajectory)
    assert speed < 1.03
    assert robot.objection(trajectory.slowed(max(1, speed)), start) is None
    change = np.diff(trajectory.velocities, axis=0) / np.diff(trajectory.times_s)[:, None]
    acceleration = (np.abs(change) / robot.max_acceleration).max()
    assert acceleration < 1.15
    assert max(speed, acceleration) > 0.8
