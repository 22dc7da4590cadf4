"""The robot's own word on protective and emergency stops."""

import importlib
import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription

from planner_loop_ros.config.settings import SafetySettings
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.nodes.drivers.polled_topics import drain, sensor_qos, subscribe

_LATCHED = DurabilityPolicy.TRANSIENT_LOCAL
_SAMPLE_S = 0.02
_DEPTH = 2
"""So that a brief stop is not overwritten by the release that follows it."""


class SafetyTopic:
    def __init__(self, node: Node, safety: SafetySettings, on_stop: Callable[[str], None]) -> None:
        self._node, self._safety, self._on_stop = node, safety, on_stop
        self.objection = ""
        """Why the arm must not move now; empty if it may."""
        self._subscriptions: list[Subscription] = []
        self._lock, self._polled_s = threading.Lock(), 0.0
        if not safety.topic:
            return
        try:
            package, *_, name = safety.type.split("/")
            self._kind = getattr(importlib.import_module(f"{package}.msg"), name)
            int(getattr(self._kind(), safety.field))
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise BadInput(f"safety.type and safety.field name no number: {error}") from None
        self._subscriptions = [subscribe(node, self._kind, safety.topic, sensor_qos(_DEPTH))]
        self._topic = self._subscriptions[0].topic_name
        self.objection = f"{self._topic} has not said that the robot may move"

    def find_latching_publisher(self) -> None:
        """Some drivers send the state only when it changes, and keep it for late subscribers."""
        if len(self._subscriptions) == 1:
            publishers = self._node.get_publishers_info_by_topic(self._topic)
            if any(each.qos_profile.durability == _LATCHED for each in publishers):
                qos = QoSProfile(depth=_DEPTH, durability=_LATCHED)
                self._subscriptions.append(subscribe(self._node, self._kind, self._topic, qos))

    def poll(self) -> None:
        """From any thread. Others send a large state at 1 kHz, so it is sampled, not followed."""
        with self._lock:
            if time.monotonic() - self._polled_s < _SAMPLE_S:
                return
            self._polled_s = time.monotonic()
            # The latched copy comes last: it is reliable, so it never ends on an older state.
            for subscription in self._subscriptions:
                for raw in list(drain(subscription, raw=True))[-_DEPTH:]:
                    self._hear(deserialize_message(raw, self._kind))

    def _hear(self, message: Any) -> None:
        value = int(getattr(message, self._safety.field))
        normal = value in self._safety.normal
        self.objection = "" if normal else f"{self._topic} reports a stop ({value})"
        if self.objection:
            self._on_stop(self.objection)
