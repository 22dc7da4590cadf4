"""Starts the controllers that its arguments name, and exits once they are active.

ros2_control's spawner gives up after 5 s, and without a GPU Gazebo's first frame takes longer.
"""

import sys
from contextlib import suppress
from typing import Any

import rclpy
from builtin_interfaces.msg import Duration
from controller_manager_msgs.srv import ConfigureController, LoadController, SwitchController
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.utilities import remove_ros_args

_TIMEOUT_S = 180


def _call(node: Node, kind: Any, service: str, **fields: Any) -> None:
    client = node.create_client(kind, f"controller_manager/{service}")
    if client.wait_for_service(_TIMEOUT_S):
        reply = client.call_async(kind.Request(**fields))
        rclpy.spin_until_future_complete(node, reply, timeout_sec=_TIMEOUT_S)
        if reply.done() and reply.result().ok:
            return
    if rclpy.ok():
        sys.exit(f"error: {client.srv_name} failed for {fields}")
    raise ExternalShutdownException


def main() -> None:
    rclpy.init()
    node, names = rclpy.create_node("start_controllers"), remove_ros_args()[1:]
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        for name in names:
            _call(node, LoadController, "load_controller", name=name)
            _call(node, ConfigureController, "configure_controller", name=name)
        _call(
            node,
            SwitchController,
            "switch_controller",
            activate_controllers=names,
            strictness=SwitchController.Request.STRICT,
            timeout=Duration(sec=_TIMEOUT_S),
        )
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
