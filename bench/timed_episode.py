"""An in-process episode in which the camera's frame rate and computing take simulated time too."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from planner_loop_ros.core.calls import PICK, Call, Result
from planner_loop_ros.core.errors import Stopped
from planner_loop_ros.core.world import Look
from planner_loop_ros.perception.eyes import Capture
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.sim.mujoco.model import TICK_S
from planner_loop_ros.sim.scenario import Scenario

# Fixed, so that a seed repeats on any machine; they add up to what `bench.graph.gaps` finds.
FRAME_S = 1 / 15
PERCEIVING_S = 0.04
PLANNING_S = 0.03


class TimedCell(Cell):
    """Books each tick as the arm moving, only the fingers moving, or waiting."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.spent_s: Counter[str] = Counter()
        self.doing = "waiting"
        self.on_tick: Callable[[], None] = lambda: None

    def advance(self, seconds: float = TICK_S) -> None:
        for _ in range(math.ceil(seconds / TICK_S - 1e-6)):
            if self.arm.goal.status == "running":
                self.spent_s[self.doing] += TICK_S
            else:
                moving = self.gripper.goal.status == "running"
                self.spent_s["fingers" if moving else "waiting"] += TICK_S
            super().advance()
            self.on_tick()


class TimedEpisode(Episode):
    cell: TimedCell

    def __init__(self, cell: TimedCell, overrides: Mapping[str, Any], max_picks: float) -> None:
        super().__init__(cell, cell.scenario, overrides)
        self._newest: Capture | None = None
        self._picks_left = max_picks

    def capture(self, not_before_s: float) -> Capture:
        """As on the graph, the planner and the checker get one frame if they ask together."""
        now_s, newest = self.cell.time_s, self._newest
        if not (newest and not_before_s < newest.frame.stamp_s == now_s):
            due_s = FRAME_S * (math.floor(max(now_s, not_before_s) / FRAME_S) + 1)
            self._newest = newest = super().capture(max(not_before_s, due_s - TICK_S))
        return newest

    def call(self, call: Call, look: Look) -> Result:
        cell = self.cell
        self._picks_left -= call.step.skill == PICK
        if self._picks_left < 0:
            raise Stopped("the protocol allows no more picks")
        cell.advance(max(0.0, look.stamp_s + PERCEIVING_S - cell.time_s) + PLANNING_S)
        cell.doing = call.step.skill
        return super().call(call, look)
