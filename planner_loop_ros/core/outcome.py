"""How a task ends."""

from dataclasses import dataclass
from enum import StrEnum

from planner_loop_ros.core.calls import Step
from planner_loop_ros.core.goals.goal import Goal


class Outcome(StrEnum):
    DONE = "done"
    BLOCKED = "blocked"
    GAVE_UP = "gave_up"
    REPEAT = "repeat"
    NO_PROGRESS = "no_progress"
    OUT_OF_CALLS = "out_of_calls"
    OUT_OF_TIME = "out_of_time"
    CANCELED = "canceled"
    FAULT = "fault"
    REJECTED = "rejected"
    DRY_RUN = "dry_run"


RESUMABLE = (Outcome.CANCELED, Outcome.FAULT)


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    reason: str
    skill_calls: int = 0
    seconds: float = 0.0
    goal: Goal | None = None
    steps: tuple[Step, ...] = ()
    """After a dry run, what would have been done first."""
