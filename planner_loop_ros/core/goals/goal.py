"""What a task asks for. Objects are described, not named by id: each observer has its own ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from planner_loop_ros.core.world.layout import DESK

COLORS = (
    *("red", "orange", "yellow", "green", "cyan", "blue"),
    *("purple", "pink", "brown", "black", "gray", "white"),
)
SHAPES = ("block", "cylinder")


class Relation(StrEnum):
    IN = "in"
    ON = "on"
    OUT_OF = "out_of"
    CLEARED = "cleared"
    """In any place; `place` is the one to fill."""
    STACKED = "stacked"
    """In one tower, which stands in `place` if that is given."""
    MATCHED = "matched"
    """In one of the `onto` objects, or of the places named with the word `place`, of its color."""
    MISMATCHED = "mismatched"


@dataclass(frozen=True)
class Description:
    """An empty field matches anything."""

    color: str = ""
    shape: str = ""
    label: str = ""
    every: bool = False
    """All that match, as opposed to the only one."""
    within: str = ""
    """A place's name or `DESK`: only what has been seen there."""

    @property
    def noun(self) -> str:
        words = (self.color, self.label, self.shape or ("" if self.label else "object"))
        return " ".join(word for word in words if word)

    def __str__(self) -> str:
        origin = f" from the {self.within}" if self.within else ""
        return f"{'every' if self.every else 'the'} {self.noun}{origin}"


@dataclass(frozen=True)
class Predicate:
    relation: Relation
    what: Description
    place: str = ""
    """A place's name or `DESK`; empty when the target is an object."""
    onto: Description | None = None
    excepting: tuple[Description, ...] = ()

    @property
    def descriptions(self) -> tuple[Description, ...]:
        return (self.what, *self.excepting, *([self.onto] if self.onto else []))

    def __str__(self) -> str:
        target = str(self.onto) if self.onto else f"the {self.place}"
        holder = self.onto.noun if self.onto else self.place or "place"
        state = {
            Relation.IN: f"on {target}" if self.place == DESK else f"in {target}",
            Relation.ON: f"on {target}",
            Relation.OUT_OF: f"out of {target}",
            Relation.CLEARED: f"cleared into {target}",
            Relation.STACKED: f"in one stack in {target}" if self.place else "in one stack",
            Relation.MATCHED: f"in a {holder} of its own color",
            Relation.MISMATCHED: f"in a {holder} of another color",
        }[self.relation]
        spared = " and ".join(map(str, self.excepting))
        return f"{self.what}{f' except {spared}' if spared else ''} is {state}"


@dataclass(frozen=True)
class Goal:
    subtasks: tuple[tuple[Predicate, ...], ...]

    def numbered(self, through: int | None = None) -> Iterator[tuple[int, int, Predicate]]:
        """Each predicate up to subtask `through`, after its subtask's number and its own."""
        for subtask, predicates in enumerate(self.subtasks[:through], 1):
            for number, predicate in enumerate(predicates, 1):
                yield subtask, number, predicate

    @property
    def labels(self) -> tuple[str, ...]:
        """The words that only a detector can match."""
        words = {each.label for *_, predicate in self.numbered() for each in predicate.descriptions}
        return tuple(sorted(words - {""}))

    def __str__(self) -> str:
        return "; then ".join(" and ".join(map(str, subtask)) for subtask in self.subtasks)
