"""What the loop needs from outside. Any port may raise `Fault`, and any wait `Stopped`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from planner_loop_ros.core.calls import Call, Result, Step
from planner_loop_ros.core.goals.goal import Goal
from planner_loop_ros.core.goals.verdict import Question, Verdict
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.core.world import Look

if TYPE_CHECKING:
    from planner_loop_ros.core.memory import Memory
    from planner_loop_ros.core.situation import Plan, Situation


class Eyes(Protocol):
    def begin(self, labels: tuple[str, ...], previous: Look | None) -> None:
        """Start a task whose goal needs a detector for `labels`; `previous` keeps ids on resume."""

    def look(self) -> Look:
        """From a new frame, captured after the last motion ended."""

    def frame(self) -> bytes:
        """The last look's frame, encoded; empty if there is none."""


class Skills(Protocol):
    def call(self, call: Call, look: Look) -> Result:
        """Return once the arm stands still."""


class Checker(Protocol):
    """Split in two, so that the checker perceives while the planner does."""

    def ask(self, question: Question) -> None: ...

    def answer(self) -> Verdict: ...


class Planner(Protocol):
    def plan(self, situation: Situation) -> Plan: ...


class Recorder(Protocol):
    def record(self, kind: str, data: object, frame: bytes = b"") -> None:
        """Add a dataclass or JSON-like value; it is stored by the next `commit`."""

    def commit(self, memory: Memory) -> None:
        """Store the new records together with `memory`, or raise `Fault`."""


class ExtraSkill(Protocol):
    """What the loop must know of a skill beyond pick, place and look."""

    def refusal(self, step: Step, look: Look) -> str:
        """Why `step` must not run now; empty if it may."""

    def failure(self, step: Step, before: Look, after: Look) -> str:
        """How the next look contradicts the postcondition; empty if it holds."""


@dataclass(frozen=True)
class Progress:
    kind: str
    """goal, look, check, verdict, plan, refusal, recovery, call, result, subtask or ending."""
    text: str
    subtask: int
    subtasks: int
    calls_left: int
    seconds_left: float


@dataclass(frozen=True)
class Ports:
    understand: Callable[[str], Goal]
    """Task text to goal; `BadInput` rejects the task."""
    eyes: Eyes
    skills: Skills
    checker: Checker
    planner: Planner
    recorder: Recorder
    stop: Stop = field(default_factory=Stop)
    progress: Callable[[Progress], None] = lambda progress: None
    extra_skills: Mapping[str, ExtraSkill] = field(default_factory=dict)
