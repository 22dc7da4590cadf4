"""When the simulated controllers were given each goal, and when it ended."""

import time
from collections import deque
from typing import Any

from planner_loop_ros.sim.cell import Cell

_MAX_LOG_ENTRIES = 50_000


class GoalLog:
    """Every goal and cancel that reached a controller, in order of receipt."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self.entries: deque[dict[str, Any]] = deque(maxlen=_MAX_LOG_ENTRIES)

    def received(self, kind: str, **details: Any) -> dict[str, Any]:
        times = {"received_steady_s": time.monotonic(), "received_sim_s": self._cell.time_s}
        unended = {"status": "running", "ended_steady_s": None, "ended_sim_s": None}
        self.entries.append({"kind": kind} | times | unended | details)
        return self.entries[-1]

    def ended(self, entry: dict[str, Any], status: str) -> None:
        if entry["status"] == "running":
            entry.update(
                status=status, ended_steady_s=time.monotonic(), ended_sim_s=self._cell.time_s
            )
