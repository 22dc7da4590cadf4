"""The camera's pose from real TF publishers."""

import time
from types import SimpleNamespace

import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import TransformStamped
from rclpy.time import Time
from std_msgs.msg import Header
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from planner_loop_ros.config.parameter_files import build_settings
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.nodes.drivers.camera_pose import CameraPose

QUARTER_TURN = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])


@pytest.fixture
def node():
    rclpy.init()
    node = rclpy.create_node("camera_pose_test")
    yield node
    node.destroy_node()
    rclpy.shutdown()


def camera(node, **parameters):
    settings = build_settings({"arm.base_frame": "base"} | parameters)
    robot = SimpleNamespace(kinematics=SimpleNamespace(has_link=lambda name: False))
    return CameraPose(node, settings, robot)


def header(frame, stamp_s):
    return Header(frame_id=frame, stamp=Time(seconds=stamp_s).to_msg())


def link(parent, child, x, stamp_s=0.0, turned=False):
    message = TransformStamped(header=header(parent, stamp_s), child_frame_id=child)
    message.transform.translation.x = x
    if turned:
        message.transform.rotation.z = message.transform.rotation.w = 0.5**0.5
    return message


def swing_wrist(node, rate_hz, seconds):
    """From time 100, the hand moves along x at 0.1 m/s."""
    moving = TransformBroadcaster(node)
    while not moving.pub_tf.get_subscription_count():
        time.sleep(0.01)
    for step in range(rate_hz * seconds + 1):
        moving.sendTransform(link("base", "hand", 0.1 * step / rate_hz, 100 + step / rate_hz, True))


def test_a_fixed_camera_calibrated_before_the_node_started(node):
    static = StaticTransformBroadcaster(node)
    static.sendTransform([link("world", "base", 0.2), link("world", "optical", 1.0, turned=True)])
    pose = camera(node).at(header("optical", 500.0), np.zeros(6))
    np.testing.assert_allclose(pose[:3, 3], [0.8, 0, 0], atol=1e-9)
    np.testing.assert_allclose(pose[:3, :3], QUARTER_TURN, atol=1e-9)


@pytest.mark.parametrize("rate_hz", [1, 20, 500])
def test_a_wrist_camera_is_where_it_was_at_the_frames_stamp(node, rate_hz):
    source = camera(node)
    StaticTransformBroadcaster(node).sendTransform(link("hand", "optical", 0.05))
    swing_wrist(node, rate_hz, seconds=3)
    for stamp_s, x in ((102.05, 0.205), (102.9, 0.29)):
        pose = source.at(header("optical", stamp_s), np.zeros(6))
        np.testing.assert_allclose(pose[:3, 3], [x, 0.05, 0], atol=1e-6)


def test_tf_that_stopped_before_the_frame_is_a_fault_and_not_the_last_pose(node):
    source = camera(node)
    swing_wrist(node, 20, seconds=1)
    with pytest.raises(Fault, match="TF has no pose of 'hand' in 'base'"):
        source.at(header("hand", 105.0), np.zeros(6))


def test_camera_frame_replaces_the_frame_in_the_header(node):
    StaticTransformBroadcaster(node).sendTransform(link("base", "optical", 0.7))
    pose = camera(node, **{"camera.frame": "optical"}).at(header("wrong", 1.0), np.zeros(6))
    assert pose[0, 3] == pytest.approx(0.7)


def test_a_missing_calibration_is_named(node):
    with pytest.raises(Fault, match=r"'optical'.*hand-eye calibration"):
        camera(node).at(header("optical", 1.0), np.zeros(6))
