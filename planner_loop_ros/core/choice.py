"""What one turn comes to: call a skill, look again, or end the task."""

from dataclasses import dataclass

from planner_loop_ros.core.calls import Step
from planner_loop_ros.core.outcome import Outcome


@dataclass(frozen=True)
class Act:
    steps: tuple[Step, ...]
    """Only the first runs."""
    objective: str = ""
    attempt: int = 0
    why: str = ""
    """Set when it is the loop's own recovery."""


@dataclass(frozen=True)
class Pause:
    why: str
    kind: str = "recovery"


@dataclass(frozen=True)
class End:
    outcome: Outcome
    reason: str


Choice = Act | Pause | End
