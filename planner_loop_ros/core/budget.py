"""The three caps of a task."""

from dataclasses import dataclass

from planner_loop_ros.core.declared import declare


@dataclass(frozen=True)
class Budget:
    max_consecutive_failures: int = declare(4, "Failed calls in a row on one objective.", 1, 1000)
    max_skill_calls: int = declare(50, "Calls that may move the arm, in one task.", 1, 100_000)
    max_seconds: float = declare(1800.0, "Wall-clock seconds for one task.", 0.1, 604_800)
