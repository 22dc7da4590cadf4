"""Waits for the URDF that a driver publishes, which holds the arm's own calibration."""

import sys
from contextlib import suppress
from pathlib import Path

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from std_msgs.msg import String


def main() -> None:
    """Writes it to the file that the first argument names."""
    rclpy.init()
    node, received = rclpy.create_node("await_description"), Future()
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    topic = node.create_subscription(String, "robot_description", received.set_result, latched)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        while rclpy.ok() and not received.done():
            node.get_logger().info(f"waiting for a driver to publish {topic.topic_name}")
            rclpy.spin_until_future_complete(node, received, timeout_sec=10.0)
    if received.done():
        Path(sys.argv[1]).write_text(received.result().data)
    rclpy.try_shutdown()
