"""The embedded cell's publishers: clock, joint states and camera."""

import array
import math
from collections import deque

import numpy as np
from builtin_interfaces.msg import Time
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState

from planner_loop_ros.perception.camera.settings import CameraSettings
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.driver_faults import DriverFaults
from planner_loop_ros.sim.robots import IMAGE_SIZE, OPTICAL_FRAME

_CAMERA_QOS = QoSProfile(depth=2, reliability=ReliabilityPolicy.BEST_EFFORT)


class _Every:
    """Says when the next message of a given rate is due."""

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz, self._count = rate_hz, -1

    def is_due(self, now_s: float) -> bool:
        last, self._count = self._count, math.floor(now_s * self._rate_hz + 1e-6)
        return self._count > last


def _stamp(seconds: float) -> Time:
    sec, nanosec = divmod(max(round(seconds * 1e6), 0) * 1000, 10**9)
    return Time(sec=sec, nanosec=nanosec)


class StatePublisher:
    """The clock and the joint states."""

    def __init__(self, node: Node, cell: Cell, faults: DriverFaults, rate_hz: float) -> None:
        self._cell, self._faults, self._every = cell, faults, _Every(rate_hz)
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self._joints = node.create_publisher(JointState, cell.robot.arm.joint_states_topic, 5)
        self._messages: list[JointState] = []

    def update(self) -> None:
        if not self._every.is_due(self._cell.time_s):
            return
        stamp = self.publish_clock()
        if "joints stale" not in self._faults:
            self._messages = [self._message(stamp, rows) for rows in self._rows()]
        if "joints silent" not in self._faults:
            for message in self._messages:
                self._joints.publish(message)

    def publish_clock(self) -> Time:
        stamp = _stamp(self._cell.time_s + self._faults.amount("clock jump"))
        self._clock.publish(Clock(clock=stamp))
        return stamp

    def _rows(self) -> list[slice]:
        if "joints partial" in self._faults:
            return [slice(1, None)]
        if "joints split" in self._faults:
            return [slice(3), slice(3, None)]
        return [slice(None)]

    def _message(self, stamp: Time, rows: slice) -> JointState:
        state, message = self._cell.joint_state(), JointState()
        unsorted = "joints unsorted" in self._faults
        order = slice(None, None, -1 if unsorted else 1)
        velocities = state.velocities * (math.nan if unsorted else 1)
        message.header.stamp = stamp
        message.name = list(state.names[rows][order])
        message.position = array.array("d", state.positions[rows][order].tobytes())
        message.velocity = array.array("d", velocities[rows][order].tobytes())
        return message


class CameraPublisher:
    """`rgb8` colour and `16UC1` depth, best effort, as a RealSense driver sends them."""

    def __init__(self, node: Node, cell: Cell, faults: DriverFaults, rate_hz: float) -> None:
        self._cell, self._faults, self._every = cell, faults, _Every(rate_hz)
        topics = CameraSettings()
        self._publishers = (
            node.create_publisher(CameraInfo, topics.info_topic, _CAMERA_QOS),
            node.create_publisher(Image, topics.color_topic, _CAMERA_QOS),
            node.create_publisher(Image, topics.depth_topic, _CAMERA_QOS),
        )
        self._last: tuple[CameraInfo, Image, Image] | None = None
        self._on_the_way: deque[tuple[float, tuple[CameraInfo, Image, Image]]] = deque()

    def update(self) -> None:
        now_s = self._cell.time_s
        if not self._every.is_due(now_s):
            return
        listening = any(publisher.get_subscription_count() for publisher in self._publishers)
        if not listening or "camera silent" in self._faults:
            self._on_the_way.clear()
            return
        if not (self._last and "camera frozen" in self._faults):
            self._last = self._capture()
        self._on_the_way.append((now_s, self._last))
        due, due_s = None, now_s - self._faults.amount("camera lagging")
        while self._on_the_way and self._on_the_way[0][0] <= due_s:
            _, due = self._on_the_way.popleft()
        for publisher, message in zip(self._publishers, due or (), strict=False):
            publisher.publish(message)

    def _capture(self) -> tuple[CameraInfo, Image, Image]:
        frame, (width, height) = self._cell.frame(), IMAGE_SIZE
        info = CameraInfo(width=width, height=height, distortion_model="plumb_bob", d=[0.0] * 5)
        info.k, info.r = frame.intrinsics.ravel(), np.eye(3).ravel()
        info.p = np.column_stack([frame.intrinsics, np.zeros(3)]).ravel()
        depth_mm = (frame.depth_m * np.float32(1000) + np.float32(0.5)).astype("<u2")
        messages = (info, _image(frame.color, "rgb8"), _image(depth_mm, "16UC1"))
        offset_s = self._faults.amount("clock jump") + self._faults.amount("camera skewed")
        for message in messages:
            message.header.stamp = _stamp(frame.stamp_s + offset_s)
            message.header.frame_id = OPTICAL_FRAME
        return messages


def _image(pixels: NDArray[np.generic], encoding: str) -> Image:
    # An array.array is the one type that the setter takes without checking byte by byte.
    data = array.array("B")
    data.frombytes(pixels.data.cast("B"))
    height, width = pixels.shape[:2]
    image = Image(height=height, width=width, encoding=encoding, step=pixels.strides[0])
    image.data = data
    return image
