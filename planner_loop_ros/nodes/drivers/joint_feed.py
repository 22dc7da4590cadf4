"""Joint states, merged by name from however many publishers, with an age for each joint."""

import math
import time
from collections.abc import Callable

import numpy as np
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.nodes.drivers.clock import WatchedClock
from planner_loop_ros.nodes.drivers.polled_topics import drain, sensor_qos, subscribe
from planner_loop_ros.nodes.messages import seconds
from planner_loop_ros.skills.drivers import JointReading

POLL_S = 0.005


class JointFeed:
    """Read from one thread at a time."""

    def __init__(self, node: Node, settings: Settings, clock: WatchedClock) -> None:
        self._settings, self._clock = settings, clock
        arm, gripper = settings.arm, settings.gripper
        topics = dict.fromkeys(arm.joints, arm.joint_states_topic)
        topics[gripper.joint] = gripper.joint_states_topic or arm.joint_states_topic
        self._topics = {name: node.resolve_topic_name(topic) for name, topic in topics.items()}
        self._subscriptions = [
            subscribe(node, JointState, topic, sensor_qos(8)) for topic in {*self._topics.values()}
        ]
        self._patient_until_s = time.monotonic() + settings.watchdog.startup_s
        self._latest: dict[str, tuple[float, float]] = {}

    def now_s(self) -> float:
        return self._clock.now_s()

    def steady_s(self) -> float:
        return time.monotonic()

    def pause(self) -> None:
        time.sleep(POLL_S)

    def _take(self) -> None:
        wanted = set(self._topics)
        for subscription in self._subscriptions:
            for raw in reversed(list(drain(subscription, raw=True))):
                if not wanted:
                    return
                state = deserialize_message(raw, JointState)
                stamp_s = seconds(state.header.stamp)
                for name, position in zip(state.name, state.position, strict=False):
                    if name in wanted and math.isfinite(position):
                        wanted.remove(name)
                        self._latest[name] = stamp_s, position

    def _trouble(self) -> str:
        now_s, max_age_s = self.now_s(), self._settings.watchdog.joints_max_age_s
        for name, topic in self._topics.items():
            if name not in self._latest:
                return f"{topic} has not given a position for {name}"
            if abs(age_s := now_s - self._latest[name][0]) > max_age_s:
                when = "old" if age_s > 0 else "ahead of the clock"
                return f"{topic} is stale: its position for {name} is {abs(age_s):.1f} s {when}"
        return ""

    def begin(self, check_stop: Callable[[], None]) -> None:
        """Before each piece of work. A node that has just started may not have met the drivers."""
        while time.monotonic() < self._patient_until_s:
            self._take()
            if not self._trouble():
                self._patient_until_s = 0.0
            check_stop()
            self.pause()
        self._clock.forgive()

    def read(self) -> JointReading:
        deadline_s = self.steady_s() + self._settings.watchdog.joints_timeout_s
        while True:
            self._clock.check()
            self._take()
            if not (trouble := self._trouble()):
                break
            if self.steady_s() > deadline_s:
                raise Fault(trouble)
            self.pause()
        stamps, joints = zip(
            *(self._latest[name] for name in self._settings.arm.joints), strict=True
        )
        gripper = self._settings.gripper
        finger_stamp_s, finger = self._latest[gripper.joint]
        return JointReading(min(stamps), np.array(joints), finger_stamp_s, gripper.width_m(finger))
