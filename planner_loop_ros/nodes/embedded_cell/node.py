"""The MuJoCo cell behind the ROS interfaces of real drivers."""

import argparse
import json
import os
import select
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.nodes.embedded_cell.controllers import (
    ArmController,
    GripperController,
)
from planner_loop_ros.nodes.embedded_cell.sensors import CameraPublisher, StatePublisher
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.driver_faults import DriverFaults
from planner_loop_ros.sim.goal_log import GoalLog
from planner_loop_ros.sim.isolation import require_private
from planner_loop_ros.sim.mujoco.model import TICK_S
from planner_loop_ros.sim.scenario import load_scenario

_MAX_BACKLOG_S = 0.05
"""Time lost beyond this is not made up, so that the arm never races after a hiccup."""
_MAX_COMMAND_BYTES = 4096


class CommandLines:
    """Lines from standard input or a FIFO, read without ever waiting."""

    def __init__(self, source: str) -> None:
        try:
            # Holding a FIFO's writing end too keeps it open between writers.
            self._sources = [0 if source == "-" else os.open(source, os.O_RDWR)]
        except OSError as error:
            raise BadInput(f"cannot open {source}: {error.strerror}; make it with mkfifo") from None
        self._unfinished = b""

    def read(self) -> list[str]:
        if not select.select(self._sources, [], [], 0)[0]:
            return []
        if not (chunk := os.read(self._sources[0], _MAX_COMMAND_BYTES)):
            self._sources, chunk = [], b"\n"
        *lines, rest = (self._unfinished + chunk).split(b"\n")
        self._unfinished = rest[:_MAX_COMMAND_BYTES]
        return [text for line in lines if (text := line.decode(errors="replace").strip())]


class EmbeddedCell:
    def __init__(self, node: Node, cell: Cell, options: argparse.Namespace) -> None:
        self._cell, self._options = cell, options
        self._faults, self._log = DriverFaults(), GoalLog(cell)
        self._commands = CommandLines(options.commands) if options.commands else None
        self._state = StatePublisher(node, cell, self._faults, options.joint_rate)
        self._camera = CameraPublisher(node, cell, self._faults, options.camera_rate)
        parallel = options.gripper == "parallel_gripper_command"
        self._arm = ArmController(node, cell, self._faults, self._log)
        self._gripper = GripperController(node, cell, self._faults, self._log, parallel)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)

    def run(self, signals: list[int]) -> None:
        """Until `signals`, which the signal handlers fill, holds anything but SIGUSR1."""
        due_s = time.monotonic()
        while True:
            while signals:
                if signals.pop(0) != signal.SIGUSR1:
                    return
                self.write_truth()
            for line in self._commands.read() if self._commands else ():
                self._obey(line)
            self._tick()
            due_s = max(due_s + TICK_S / self._options.speed, time.monotonic() - _MAX_BACKLOG_S)
            self._executor.spin_once(max(due_s - time.monotonic(), 0))
            while (wait_s := due_s - time.monotonic()) > 0:
                self._executor.spin_once(wait_s)

    def write_truth(self) -> None:
        if path := self._options.truth:
            draft = path.with_name(f".{path.name}.draft")
            truth = self._cell.truth().to_json() | {"goals": list(self._log.entries)}
            try:
                draft.write_text(json.dumps(truth))
                draft.replace(path)
            except OSError as error:
                raise BadInput(f"cannot write {path}: {error.strerror}") from None

    def _tick(self) -> None:
        # Before the step, so that a fault takes hold before a new goal moves anything.
        self._arm.update()
        if "clock pause" in self._faults:
            self._state.publish_clock()
        else:
            self._cell.advance()
            self._state.update()
        self._arm.answer()
        self._gripper.answer()
        self._camera.update()

    def _obey(self, line: str) -> None:
        plain = {
            "reset": self._cell.reset,
            "restart": self._cell.restart,
            "recover": self._faults.clear,
            "truth": self.write_truth,
        }
        try:
            if action := plain.get(line.lower()):
                action()
            else:
                self._faults.switch_on(line)
        except BadInput as error:
            print(f"error: {error}", flush=True)
        else:
            print(f"ok: {line}", flush=True)


def _between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low} to {high}")
        return float(text)

    return number


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="embedded_cell", description=__doc__)
    add = parser.add_argument
    add("scenario", type=Path)
    add("--seed", type=int, help="replaces the scenario's")
    add("--speed", type=_between(0.01, 1000), default=1.0, help="times real time, at most")
    add("--camera-rate", type=_between(0.1, 100), default=15.0, help="Hz of simulated time")
    add("--joint-rate", type=_between(1, 100), default=100.0, help="Hz, also of the clock")
    add("--gripper", choices=("gripper_command", "parallel_gripper_command"), help="action type")
    add("--truth", type=Path, metavar="FILE", help="ground truth, written on exit and SIGUSR1")
    add("--commands", metavar="FIFO", help="where to read fault commands; - is standard input")
    add("--view", action="store_true", help="open MuJoCo's viewer")
    add("--video", type=Path, metavar="FILE", help="record an .mp4 or .gif")
    return parser.parse_args(arguments)


def _serve(options: argparse.Namespace, signals: list[int]) -> None:
    require_private()
    with ExitStack() as stack:
        cell = stack.enter_context(Cell(load_scenario(options.scenario, options.seed)))
        cell.frame()  # Finds a missing GL library now, rather than at the first subscriber.
        if options.view or options.video:
            # OpenCV and GLFW would slow every other start.
            from planner_loop_ros.sim.mujoco.spectators import spectating

            stack.enter_context(spectating(cell, options.view, options.video))
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        node = Node(
            "embedded_cell",
            start_parameter_services=False,
            parameter_overrides=[Parameter("use_sim_time", value=False)],
        )
        stack.callback(node.destroy_node)
        embedded = EmbeddedCell(node, cell, options)
        embedded.write_truth()
        stack.callback(embedded.write_truth)
        print("ready", flush=True)
        embedded.run(signals)


def main() -> int:
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
        signal.signal(number, lambda received, _: signals.append(received))
    try:
        _serve(_parse(remove_ros_args(sys.argv)[1:]), signals)
    except BadInput as error:
        print(f"embedded_cell: {error}", file=sys.stderr)
        return 2
    return 0
