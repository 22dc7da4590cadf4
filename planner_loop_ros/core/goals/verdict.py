"""What the goal checker is asked, and what it answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from planner_loop_ros.core.goals.goal import Goal


class Judgment(StrEnum):
    MET = "met"
    UNMET = "unmet"
    UNKNOWN = "unknown"


def all_of(truths: Iterable[Judgment]) -> Judgment:
    found = set(truths)
    return next(
        (truth for truth in (Judgment.UNMET, Judgment.UNKNOWN) if truth in found), Judgment.MET
    )


@dataclass(frozen=True)
class Question:
    task_id: str
    goal: Goal
    subtask: int
    """The answer covers subtasks 1 to this one."""


@dataclass(frozen=True)
class Finding:
    subtask: int
    predicate: str
    """In plain words."""
    truth: Judgment
    why: str = ""


@dataclass(frozen=True)
class Verdict:
    findings: tuple[Finding, ...]
    """One for each predicate. All are met only when two frames agreed."""

    @property
    def truth(self) -> Judgment:
        return all_of(each.truth for each in self.findings) if self.findings else Judgment.UNKNOWN

    @property
    def unmet(self) -> tuple[Finding, ...]:
        return tuple(each for each in self.findings if each.truth != Judgment.MET)

    def __str__(self) -> str:
        whys = "; ".join(dict.fromkeys(each.why for each in self.unmet))
        return f"{self.truth}: {whys}" if whys else str(self.truth)
