"""Heartbeats. DDS takes 20 s to notice a killed process, and an arm moves far in that time."""

import math
import time

from rclpy.node import Node
from std_msgs.msg import String

from planner_loop_ros.nodes.drivers.polled_topics import sensor_qos

BEAT_S = 0.15


class Heartbeat:
    """Another node's, with the text of its last beat."""

    def __init__(self, node: Node, topic: str) -> None:
        self.text, self.heard_s = "", -math.inf
        node.create_subscription(String, topic, self._on_beat, sensor_qos(1))

    def _on_beat(self, message: String) -> None:
        self.text, self.heard_s = message.data, time.monotonic()

    @property
    def silent_s(self) -> float:
        return time.monotonic() - self.heard_s
