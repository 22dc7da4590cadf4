"""Fresh RGB-D frames, judged by capture stamp. Frames that go unused are never decoded."""

import struct
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.core.goals.checker import AGREEMENT_GAP_S
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.nodes.drivers.camera_pose import CameraPose
from planner_loop_ros.nodes.drivers.joint_feed import JointFeed
from planner_loop_ros.nodes.drivers.polled_topics import drain, sensor_qos, subscribe
from planner_loop_ros.perception.camera.images import MAX_SKEW_S, to_frame
from planner_loop_ros.perception.eyes import Capture, arm_view
from planner_loop_ros.perception.naming.labels import LabeledBox

_AHEAD_S = 0.1
_MOVED_RAD = 0.005
_CLOCK_POLL_S = 0.01
_QUEUED_FRAMES, _KEPT_FRAMES = 2, 8


def decoder(name: str) -> Callable[[Any], Any]:
    if name == "rosbags":
        from rosbags.image import image_to_cvimage

        return image_to_cvimage
    from cv_bridge import CvBridge

    return CvBridge().imgmsg_to_cv2


def _box_source(node: Node, settings: Settings) -> Callable[[float], list[LabeledBox]]:
    if not settings.perception.detections_topic:
        return lambda stamp_s: []
    try:
        from planner_loop_ros.nodes.drivers.detections import DetectionFeed
    except ImportError as error:
        raise BadInput(f"perception.detections_topic needs a ROS installation: {error}") from None
    return DetectionFeed(node, settings).boxes


class _Stream:
    def __init__(self, node: Node, topic: str, max_age_s: float) -> None:
        self._kind = CompressedImage if topic.endswith("/compressed") else Image
        self._subscription = subscribe(node, self._kind, topic, sensor_qos(_QUEUED_FRAMES))
        self._max_age_s = max_age_s
        self.frames: deque[tuple[float, bytes]] = deque(maxlen=_KEPT_FRAMES)
        self.trouble = ""
        self._previous_s: float | None = None

    def restart(self) -> None:
        """Whatever arrived before the request is too old, whatever its stamp says."""
        deque(drain(self._subscription, raw=True), maxlen=0)
        self.frames.clear()
        self._previous_s = None
        self.trouble = f"{self._subscription.topic_name} is silent"

    def take(self, now_s: Callable[[], float], after_s: float) -> None:
        for raw in drain(self._subscription, raw=True):
            # The stamp follows the four bytes that say how the message is serialised.
            whole, nano = struct.unpack_from("<iI" if raw[1] & 1 else ">iI", raw, 4)
            stamp_s = whole + nano * 1e-9
            age_s, topic = now_s() - stamp_s, self._subscription.topic_name
            if stamp_s == self._previous_s:
                self.trouble = f"{topic} is frozen: it repeats a frame that is {age_s:.1f} s old"
            elif age_s < -_AHEAD_S:
                self.trouble = f"{topic} is stamped {-age_s:.1f} s ahead; its clock is skewed"
            elif age_s > self._max_age_s or stamp_s <= after_s:
                self.trouble = f"{topic} lags by {age_s:.1f} s, or its clock is skewed"
            else:
                self.frames.append((stamp_s, raw))
                self.trouble = ""
            self._previous_s = stamp_s

    def message(self, raw: bytes) -> Any:
        return deserialize_message(raw, self._kind)


class CameraFeed:
    def __init__(self, node: Node, settings: Settings, robot: Robot, joints: JointFeed) -> None:
        self._camera = camera = settings.camera
        self._robot, self._joints = robot, joints
        self._color = _Stream(node, camera.color_topic, camera.max_age_s)
        self._depth = _Stream(node, camera.depth_topic, camera.max_age_s)
        self._info_subscription = subscribe(node, CameraInfo, camera.info_topic, sensor_qos(1))
        self._info: CameraInfo | None = None
        self._pose = CameraPose(node, settings, robot)
        self._decode = decoder(settings.decoder)
        self._boxes = _box_source(node, settings)

    def wait_s(self, not_before_s: float) -> float:
        """The time until that stamp; `Fault` if no rate limit or goal check explains it."""
        wait_s, camera = not_before_s - self._joints.now_s(), self._camera
        if not wait_s <= max(1 / camera.max_rate_hz, AGREEMENT_GAP_S) + camera.timeout_s:
            raise Fault(
                f"a frame is wanted from {wait_s:.1f} s ahead of this node's clock; "
                "the hosts' clocks are skewed, or the clock was set back"
            )
        return wait_s

    def capture(
        self, not_before_s: float, check_stop: Callable[[], None] = lambda: None
    ) -> Capture:
        joints, streams = self._joints, (self._color, self._depth)
        while self.wait_s(not_before_s) > _AHEAD_S:
            check_stop()
            joints.read()
            time.sleep(_CLOCK_POLL_S)
        for stream in streams:
            stream.restart()
        deadline_s = time.monotonic() + self._camera.timeout_s
        anchor, after_s, moved = joints.read(), max(not_before_s, joints.now_s()), False
        while time.monotonic() < deadline_s:
            check_stop()
            for stream in streams:
                stream.take(joints.now_s, after_s)
            for info in drain(self._info_subscription):
                self._info = info
            reading = joints.read()
            # Only a frame taken with the arm at rest can have the arm masked out of it.
            if np.abs(reading.joints - anchor.joints).max() > _MOVED_RAD:
                anchor, after_s, moved = reading, max(after_s, joints.now_s()), True
            if self._info and (pair := self._pair(after_s)):
                color, depth = self._color.message(pair[0]), self._depth.message(pair[1])
                pose = self._pose.at(color.header, reading.joints)
                arm = arm_view(self._robot, reading.joints, reading.gripper_width_m)
                frame = to_frame(color, depth, self._info, pose, self._decode)
                return Capture(frame, arm, self._boxes(frame.stamp_s))
            joints.pause()
        raise Fault(f"no fresh frame in {self._camera.timeout_s:g} s: {self._trouble(moved)}")

    def _pair(self, after_s: float) -> tuple[bytes, bytes] | None:
        pairs = [
            (abs(color_s - depth_s), color, depth)
            for color_s, color in reversed(self._color.frames)
            for depth_s, depth in reversed(self._depth.frames)
            if min(color_s, depth_s) > after_s and abs(color_s - depth_s) < MAX_SKEW_S
        ]
        return min(pairs, key=lambda pair: pair[0])[1:] if pairs else None

    def _trouble(self, moved: bool) -> str:
        if troubles := [stream.trouble for stream in (self._color, self._depth) if stream.trouble]:
            return ", and ".join(troubles)
        if self._info is None:
            return f"{self._info_subscription.topic_name} is silent, so there is no camera_info"
        if moved:
            return "something else keeps moving the arm"
        topics = f"{self._camera.color_topic} and {self._camera.depth_topic}"
        return f"the stamps of {topics} are always more than {MAX_SKEW_S} s apart"
