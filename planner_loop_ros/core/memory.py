"""Everything seen, done and tried in one task. It is history, and enough to resume from."""

import math
from dataclasses import dataclass, field, replace

from planner_loop_ros.core.budget import Budget
from planner_loop_ros.core.calls import Reason, Result, Step
from planner_loop_ros.core.codec import STORED_AS
from planner_loop_ros.core.goals.goal import Goal
from planner_loop_ros.core.guard import Guard
from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.history import ObjectHistory
from planner_loop_ros.core.world.layout import Vec3

HISTORY_LINES = 12
MOVED_M = 0.03


@dataclass
class OpenCall:
    """A call that no look has settled yet."""

    call_id: str
    step: Step
    objective: str
    """The key of the objective that it serves; empty for the loop's own recovery."""
    result: Result | None = None
    origin: Vec3 | None = None
    """Where the object was picked from."""
    origin_spot: str = ""

    @property
    def reason(self) -> Reason:
        """`UNKNOWN` if the call was cut off."""
        return self.result.reason if self.result else Reason.UNKNOWN


@dataclass(frozen=True)
class Hindrance:
    """Something that stays true until the object `until_moved` leaves `at`."""

    why: str
    until_moved: str = ""
    at: Vec3 = (0.0, 0.0, 0.0)


@dataclass
class Tries:
    """What has gone wrong on one objective since it was last achieved."""

    failures: int = 0
    last_failure: str = ""
    last_skill: str = ""
    failed_steps: dict[str, int] = field(default_factory=dict)
    full_spots: int = 0
    obstacles: int = 0


@dataclass
class Stall:
    """The recovery used since the last call."""

    looks_again: int = 0
    waits: int = 0
    refusals: int = 0


@dataclass
class Memory:
    task_id: str
    text: str
    goal: Goal | None = None
    budget: Budget | None = None
    dry_run: bool = False
    subtask: int = 1
    calls: int = 0
    seconds: float = 0.0
    objects: ObjectHistory = field(default_factory=ObjectHistory, metadata={STORED_AS: "roster"})
    guard: Guard = field(default_factory=Guard)
    history: list[str] = field(default_factory=list)
    """The latest calls and refusals, each with what came of it."""
    pending: OpenCall | None = None
    unverified: dict[str, OpenCall] = field(default_factory=dict)
    """Placements whose object has not been seen since."""
    settled: list[str] = field(default_factory=list)
    """Back in view in the last look, where they were left before the last call."""
    grasped: SeenObject | None = None
    carrying: bool = False
    serving: str = ""
    """The key of the objective that the last pick was for."""
    tries: dict[str, Tries] = field(default_factory=dict)
    unpickable: dict[str, Hindrance] = field(default_factory=dict)
    blockers: dict[str, Hindrance] = field(default_factory=dict)
    """By the object that they keep from being picked or placed."""
    dead_ends: dict[str, Hindrance] = field(default_factory=dict)
    """By objective: its target cannot be reached or has no room."""
    stall: Stall = field(default_factory=Stall)
    viewpoints: int = 0
    """`look` calls in a row."""
    put_downs: int = 0
    """Tries at emptying the gripper since the last pick."""
    call_seconds: dict[str, float] = field(default_factory=dict)
    """How long each skill's last successful call took."""

    @property
    def last_report(self) -> str:
        return self.history[-1] if self.history else ""

    def note(self, line: str) -> None:
        self.history = [*self.history[1 - HISTORY_LINES :], line]

    def failures(self, objective: str) -> int:
        return self.tries[objective].failures if objective in self.tries else 0

    def attempt(self, objective: str, step: Step) -> int:
        tries = self.tries.get(objective)
        return tries.failed_steps.get(words(step), 0) if tries else 0

    def tries_on(self, objective: str) -> Tries:
        return self.tries.setdefault(objective, Tries())

    def fail(self, objective: str, step: Step, why: str) -> None:
        if objective:
            tries = self.tries_on(objective)
            tries.failures += 1
            tries.last_failure, tries.last_skill = why, step.skill
            tries.failed_steps[words(step)] = tries.failed_steps.get(words(step), 0) + 1

    def follow_merges(self, merged: dict[str, str]) -> None:
        """What was being done to a part is being done to the whole."""
        for part, whole in merged.items():
            self.unverified.pop(part, None)
            if self.grasped and self.grasped.id == part:
                self.grasped = replace(self.grasped, id=whole)
            if self.serving.endswith(f" {part}"):
                self.serving = self.serving.removesuffix(part) + whole
            if self.pending and self.pending.step.object == part:
                self.pending.step = replace(self.pending.step, object=whole)

    def forget_moved(self, visible: dict[str, SeenObject]) -> None:
        for hindrances in (self.unpickable, self.blockers, self.dead_ends):
            for key, hindrance in list(hindrances.items()):
                seen = visible.get(hindrance.until_moved)
                if seen and math.dist(seen.center, hindrance.at) > MOVED_M:
                    del hindrances[key]


def words(step: Step) -> str:
    return " ".join(filter(None, (step.skill, step.object, step.target and f"-> {step.target}")))
