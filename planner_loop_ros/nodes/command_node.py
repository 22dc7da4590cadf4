"""A command's short visit to a graph: a node that spins only while the command waits."""

import time
import uuid
from collections.abc import Callable
from typing import Self

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from planner_loop_ros.core.errors import BadInput


class CommandNode:
    def __init__(self, name: str, namespace: str, domain: int | None = None) -> None:
        self.context = rclpy.Context()
        rclpy.init(
            args=[],
            context=self.context,
            domain_id=domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        try:
            self.node = rclpy.create_node(
                f"{name}_{uuid.uuid4().hex[:8]}",
                context=self.context,
                namespace=namespace,
                start_parameter_services=False,
                enable_rosout=False,
            )
        except InvalidNamespaceException as error:
            raise BadInput(str(error)) from None
        self._executor = SingleThreadedExecutor(context=self.context)
        self._executor.add_node(self.node)
        self.check: Callable[[], None] = lambda: None
        """Called during every wait; it may raise to end it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()

    def spin_until(self, condition: Callable[[], object], timeout_s: float) -> bool:
        deadline_s = time.monotonic() + timeout_s
        while not condition():
            self.check()
            if time.monotonic() > deadline_s:
                return False
            self._executor.spin_once(0.02)
        return True
