"""The robot's own word on protective and emergency stops."""

import importlib
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.nodes.pulled import sensor_qos
from planner_loop_ros.settings import SafetySettings

_LATCHED = DurabilityPolicy.TRANSIENT_LOCAL


class SafetyTopic:
    def __init__(self, node: Node, safety: SafetySettings, on_stop: Callable[[str], None]) -> None:
        self._node, self._safety, self._on_stop = node, safety, on_stop
        self.objection = ""
        """Why the arm must not move now; empty if it may."""
        self._may_be_latched = bool(safety.topic)
        if not safety.topic:
            return
        try:
            package, *_, name = safety.type.split("/")
            self._kind = getattr(importlib.import_module(f"{package}.msg"), name)
            int(getattr(self._kind(), safety.field))
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise BadInput(f"safety.type and safety.field name no number: {error}") from None
        # Deep enough that a brief stop is not overwritten by the release that follows it.
        subscription = node.create_subscription(
            self._kind, safety.topic, self._hear, sensor_qos(50)
        )
        self._topic = subscription.topic_name
        self.objection = f"{self._topic} has not said that the robot may move"

    def poll(self) -> None:
        """Some drivers send the state only when it changes, and keep it for late subscribers."""
        if self._may_be_latched:
            publishers = self._node.get_publishers_info_by_topic(self._topic)
            if any(each.qos_profile.durability == _LATCHED for each in publishers):
                self._may_be_latched = False
                qos = QoSProfile(depth=1, durability=_LATCHED)
                self._node.create_subscription(self._kind, self._topic, self._hear, qos)

    def _hear(self, message: Any) -> None:
        value = int(getattr(message, self._safety.field))
        normal = value in self._safety.normal
        self.objection = "" if normal else f"{self._topic} reports a stop ({value})"
        if self.objection:
            self._on_stop(self.objection)
