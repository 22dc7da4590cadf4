"""What a planner is given each turn, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from planner_loop_ros.core.calls import Step
from planner_loop_ros.core.goals.agenda import Agenda
from planner_loop_ros.core.goals.goal import Goal
from planner_loop_ros.core.goals.verdict import Verdict
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.ports import ExtraSkill
from planner_loop_ros.core.world import Look
from planner_loop_ros.core.world.scene import Scene


@dataclass(frozen=True)
class Plan:
    """No steps and no `cannot` means "done", which only leads to another goal check."""

    steps: tuple[Step, ...] = ()
    cannot: str = ""
    """Why the planner sees no way on."""


@dataclass(frozen=True)
class Situation:
    """Read it; change nothing in it."""

    scene: Scene
    goal: Goal
    verdict: Verdict
    """The goal checker's; `verdict.unmet` lists what is left. Its ids are its own."""
    agenda: Agenda
    held: str
    """The id of the object in the gripper, or empty."""
    memory: Memory
    calls_left: int
    seconds_left: float
    looks_left: int
    """How many more `look` calls may follow each other."""
    max_steps: int
    extra_skills: Mapping[str, ExtraSkill]
    frame: Callable[[], bytes]

    @property
    def look(self) -> Look:
        return self.scene.look

    @property
    def is_last_call(self) -> bool:
        """Whether no call would be left after the next, to put anything down."""
        return self.calls_left <= 1

    @property
    def last_report(self) -> str:
        """The last call with its step check, or why the last plan was refused."""
        return self.memory.last_report
