"""What `sim --fast` has in place of the graph: tasks on an `Episode`, each with its journal."""

import logging
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from planner_loop_ros.config.parameter_files import NODES, Flat, read_parameters
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.outcome import Ending, Outcome
from planner_loop_ros.core.ports import Progress
from planner_loop_ros.journal.writer import Journal
from planner_loop_ros.planning.goal_file import parse_goal
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.sim.goal_log import GoalLog
from planner_loop_ros.sim.mujoco.arm_drive import ArmGoal
from planner_loop_ros.sim.mujoco.gripper_drive import GripperGoal
from planner_loop_ros.sim.mujoco.model import TICK_S


def shared_parameters(path: Path) -> Flat:
    """What a parameter file gives the three nodes, for the one process that stands in for them."""
    shared: Flat = {}
    for node in NODES:
        for name, value in read_parameters(path, node).items():
            if shared.setdefault(name, value) != value:
                raise BadInput(f"{path} gives two values of '{name}', and --fast has one process")
    if shared.get("motion.backend", "roboplan") != "roboplan":
        raise BadInput(f"{path} sets motion.backend, and --fast plans with roboplan alone")
    return shared


@dataclass(frozen=True)
class FinishedTask:
    ending: Ending
    journal: Path | None = None
    proposed_goal: str = ""


class FastRun:
    def __init__(self, cell: Cell, parameters: Flat, speed: float | None = None) -> None:
        """Without a `speed`, it runs as fast as the CPU allows."""
        self._cell, self._parameters, self._speed = cell, parameters, speed
        self._episode: Episode | None = None
        self._is_canceled = False
        self._log, self._due_s = GoalLog(cell), 0.0
        self._last_goals: Sequence[ArmGoal | GripperGoal] = (cell.arm.goal, cell.gripper.goal)
        self._running: list[tuple[ArmGoal | GripperGoal, dict[str, Any]]] = []
        cell.watchers += [self._log_goals, self._keep_pace]

    def cancel(self) -> None:
        """Safe in a signal handler."""
        self._is_canceled = True
        if self._episode:
            self._episode.stop.request("the task was canceled")

    def run(self, task: str, goal_yaml: str, progress: Callable[[Progress], None]) -> FinishedTask:
        self._episode = episode = Episode(self._cell, self._cell.scenario, self._parameters)
        if self._is_canceled:
            return FinishedTask(Ending(Outcome.CANCELED, "the task was not started"))
        if not (task or goal_yaml):
            return FinishedTask(Ending(Outcome.REJECTED, "there is no task"))
        memory = Memory(uuid.uuid4().hex, task or goal_yaml)
        try:
            with Journal.create(
                episode.settings.journal, memory, clock=episode.stop.clock
            ) as journal:
                ports = episode.ports(progress, journal)
                if goal_yaml:
                    ports = replace(ports, understand=partial(parse_goal, layout=episode.settings))
                ending = episode.loop(ports, memory).run()
        except Fault as error:
            return FinishedTask(Ending(Outcome.FAULT, str(error)))
        except Exception as error:  # A plugin's mistake is an outcome here, as it is in a node.
            logging.getLogger(__name__).exception("the loop failed")
            return FinishedTask(Ending(Outcome.FAULT, f"the loop failed: {error!r}"))
        return FinishedTask(
            ending, journal.path, episode.reader.proposed_goal if episode.reader else ""
        )

    def truth(self) -> dict[str, Any]:
        """As the embedded cell writes it."""
        return self._cell.truth().to_json() | {"goals": list(self._log.entries)}

    def _log_goals(self) -> None:
        goals: Sequence[ArmGoal | GripperGoal] = (self._cell.arm.goal, self._cell.gripper.goal)
        for kind, goal, last in zip(
            ("trajectory", "gripper"), goals, self._last_goals, strict=True
        ):
            if goal is not last:
                self._running.append((goal, self._log.received(kind)))
        for goal, entry in self._running:
            if goal.status != "running":
                self._log.ended(entry, goal.status)
        self._last_goals = goals
        self._running = [each for each in self._running if each[0].status == "running"]

    def _keep_pace(self) -> None:
        if self._speed:
            self._due_s = max(self._due_s + TICK_S / self._speed, time.monotonic())
            time.sleep(max(self._due_s - time.monotonic(), 0))
