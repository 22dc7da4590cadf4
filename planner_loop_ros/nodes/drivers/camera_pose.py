"""Where the camera was when it captured a frame."""

import time
from collections.abc import Sequence

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.nodes.drivers.polled_topics import drain, subscribe
from planner_loop_ros.nodes.messages import seconds

_TF_TIMEOUT_S = 1.0
_TF_HISTORY_S = 1.0
_TF_DEPTH = 2000
"""Reaches back past a frame's stamp even when several drivers publish at 500 Hz."""


def pose_matrix(position: Sequence[float], quaternion: Sequence[float]) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), position
    return pose


class Transforms:
    """TF, read on demand."""

    def __init__(self, node: Node, base_frame: str) -> None:
        from tf2_msgs.msg import TFMessage
        from tf2_ros import Buffer

        self._buffer, self._base_frame = Buffer(), base_frame
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._static = subscribe(node, TFMessage, "/tf_static", latched)
        self._moving = subscribe(node, TFMessage, "/tf", QoSProfile(depth=_TF_DEPTH))

    def _take(self, frame: str, stamp: Time) -> None:
        for message in drain(self._static):
            for transform in message.transforms:
                self._buffer.set_transform_static(transform, "planner_loop")
        # Newest first, so that what is too old to matter is never decoded.
        for raw in reversed(list(drain(self._moving, raw=True))):
            transforms = deserialize_message(raw, self._moving.msg_type).transforms
            for transform in transforms:
                self._buffer.set_transform(transform, "planner_loop")
            if any(
                seconds(each.header.stamp) < stamp.nanoseconds * 1e-9 - _TF_HISTORY_S
                for each in transforms
            ) and self._buffer.can_transform(self._base_frame, frame, stamp):
                return

    def pose(self, frame: str, stamp: Time) -> Array:
        """Of `frame` in the base frame."""
        from tf2_ros import TransformException

        deadline_s = time.monotonic() + _TF_TIMEOUT_S
        while True:
            self._take(frame, stamp)
            try:
                found = self._buffer.lookup_transform(self._base_frame, frame, stamp).transform
            except TransformException as error:
                if time.monotonic() > deadline_s:
                    raise Fault(
                        f"TF has no pose of '{frame}' in '{self._base_frame}' ({error}); "
                        "publish the hand-eye calibration, or set camera.pose"
                    ) from None
                time.sleep(0.005)
            else:
                at, turn = found.translation, found.rotation
                return pose_matrix((at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w))


class CameraPose:
    """From `camera.pose`, else from the URDF if `camera.frame` is one of its links, else TF."""

    def __init__(self, node: Node, settings: Settings, robot: Robot) -> None:
        self._camera, self._kinematics = settings.camera, robot.kinematics
        known = self._camera.pose or self._kinematics.has_link(self._camera.frame)
        self._transforms = None if known else Transforms(node, settings.arm.base_frame)

    def at(self, header: Header, joints: Array) -> Array:
        camera = self._camera
        if self._transforms:
            return self._transforms.pose(
                camera.frame or header.frame_id, Time.from_msg(header.stamp)
            )
        if camera.pose:
            return pose_matrix(camera.pose[:3], camera.pose[3:])
        return self._kinematics.link_pose(camera.frame, joints)
