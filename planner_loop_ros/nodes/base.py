"""What the three nodes share: parameters, the clock, and a shutdown that stops the arm first."""

import dataclasses
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from planner_loop_ros.config.parameter_files import (
    Flat,
    build_settings,
    is_ros_own,
    read_parameters,
)
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.nodes.drivers.clock import WatchedClock

_SHUTDOWN_S = 4.0
"""Under the 5 s that launch allows before it escalates."""


def _declarations(value: Any, name: str, about: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    prefix = f"{name}." if name else ""
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from _declarations(
                getattr(value, field.name), prefix + field.name, field.metadata
            )
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _declarations(item, prefix + key, about)
    elif value not in (None, ()):
        bounds = (("at least", about["low"]), ("at most", about["high"]))
        limits = ", ".join(f"{word} {bound}" for word, bound in bounds if bound is not None)
        descriptor = ParameterDescriptor(
            description=about["description"], additional_constraints=limits, read_only=True
        )
        yield name, list(value) if isinstance(value, tuple) else value, descriptor


class CellNode(Node):
    def __init__(self, name: str, parameter_files: list[Path]) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        given: Flat = {}
        for path in parameter_files:
            given |= read_parameters(path, self.get_name(), self.get_namespace())
        if "use_sim_time" in given:
            self.set_parameters([Parameter("use_sim_time", value=bool(given["use_sim_time"]))])
        for key in self.get_parameters_by_prefix(""):
            if not is_ros_own(key):
                given[key.lower()] = self.get_parameter(key).value
                self.undeclare_parameter(key)
        self.settings = build_settings(given)
        # Read-only, so that nobody can raise a running task's budgets.
        self.declare_parameters(
            "", list(_declarations(self.settings, "", {})), ignore_override=True
        )
        self.robot = Robot(self.settings)
        self.watched_clock = WatchedClock(self, self.settings.watchdog.clock_timeout_s)
        self.busy = False
        self.closing = ""

    def every(self, period_s: float, callback: Callable[[], object]) -> None:
        """On the steady clock, so that it runs while simulated time is paused."""
        self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def begin_closing(self, why: str) -> None:
        """Stop whatever runs; the node is destroyed once it is no longer `busy`."""
        self.closing = why


def split_parameter_files(argv: list[str]) -> tuple[list[str], list[Path]]:
    """We read parameter files ourselves: ROS fails on `[0.4, 0]`, and ignores a wrong node name."""
    arguments, files = [], []
    for word in (words := iter(argv)):
        if word == "--params-file":
            files.append(Path(next(words, "")))
        else:
            arguments.append(word)
    return arguments, files


def run_node(make: Callable[[list[Path]], CellNode]) -> int:
    arguments, files = split_parameter_files(sys.argv)
    signals = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    received: list[str] = []
    for number in signals:
        signal.signal(number, lambda *_: sys.exit(0))
    # rclpy's own handlers would end the context before the arm had been told to stop.
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make(files)
    except (BadInput, Fault) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for number in signals:
        signal.signal(number, lambda number, _: received.append(signal.Signals(number).name))
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    spinner = threading.Thread(target=executor.spin, daemon=True)
    spinner.start()
    while spinner.is_alive() and not received:
        time.sleep(0.02)
    node.begin_closing(f"the {node.get_name()} node got {received[0] if received else 'an error'}")
    deadline_s = time.monotonic() + _SHUTDOWN_S
    while node.busy and spinner.is_alive() and time.monotonic() < deadline_s:
        time.sleep(0.02)
    # The last result still has to reach its client.
    time.sleep(0.1)
    executor.shutdown(timeout_sec=0.3)
    spinner.join(0.3)
    node.destroy_node()
    rclpy.shutdown()
    return 0 if received else 1
