"""A goal given as predicates in YAML."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, replace
from typing import Literal, TypeVar

from planner_loop_ros.config.yaml_file import parse_yaml
from planner_loop_ros.core.declared import build, declare
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.claims import MAX_PREDICATES, check_goal
from planner_loop_ros.core.goals.goal import Description, Goal, Predicate, Relation
from planner_loop_ros.core.world.layout import DESK, Layout
from planner_loop_ros.planning import phrases
from planner_loop_ros.planning.grammar import clearing_place, color_holders
from planner_loop_ros.planning.words import Words

T = TypeVar("T")


@dataclass(frozen=True)
class PredicateEntry:
    object: str = declare(MISSING, "A phrase: 'red block', 'all mugs', 'everything'.")
    relation: Literal["in", "on", "out_of", "cleared", "stacked", "matched", "mismatched"] = (
        declare(MISSING, "What must hold of it.")
    )
    target: str = declare("", "A place, 'desk', or a phrase for one object.")
    within: str = declare("", "A place or 'desk': only objects seen there.")
    excepting: tuple[str, ...] = declare((), "Phrases for objects to leave alone.")
    subtask: int = declare(1, "Subtasks run in order, from 1.", 1, MAX_PREDICATES)


@dataclass(frozen=True)
class GoalFile:
    predicates: tuple[PredicateEntry, ...] = declare(MISSING, "All must hold.")


def parse_goal(text: str | bytes, layout: Layout) -> Goal:
    return goal_from(parse_yaml(text, "the goal"), layout)


def goal_from(data: object, layout: Layout) -> Goal:
    """From parsed YAML or JSON."""
    entries = build(GoalFile, _unswitched(data)).predicates
    numbers = sorted({entry.subtask for entry in entries})
    if numbers != list(range(1, len(numbers) + 1)):
        raise BadInput(f"subtasks must be numbered from 1 with no gaps, not {numbers}")
    subtasks: list[list[Predicate]] = [[] for _ in numbers]
    for index, entry in enumerate(entries):
        try:
            subtasks[entry.subtask - 1] += _predicates(entry, layout)
        except BadInput as error:
            raise BadInput(f"predicates[{index}]: {error}") from None
    return check_goal(Goal(tuple(map(tuple, subtasks))), layout)


def _unswitched(data: object) -> object:
    """YAML 1.1 reads the bare word `on` as true."""
    if not isinstance(data, dict):
        return data
    return {
        key: list(map(_spell_on, entries)) if isinstance(entries, list) else entries
        for key, entries in data.items()
    }


def _spell_on(entry: object) -> object:
    if not isinstance(entry, dict):
        return entry
    return {key: "on" if value is True else value for key, value in entry.items()}


def _predicates(entry: PredicateEntry, layout: Layout) -> list[Predicate]:
    relation, onto = Relation(entry.relation), None
    place = within = ""
    if relation in (Relation.MATCHED, Relation.MISMATCHED):
        place, onto = color_holders(
            _read(entry.target, phrases.noun_phrase) or Description(), layout
        )
    elif entry.target:
        place, onto = _read(entry.target, lambda words: phrases.target(words, layout))
    elif relation == Relation.CLEARED:
        place = clearing_place(layout)
    if entry.within:
        within = _read(entry.within, lambda words: phrases.region(words, layout))
    elif relation in (Relation.CLEARED, Relation.OUT_OF):
        within = DESK if relation == Relation.CLEARED else place
    if relation == Relation.ON and place:
        relation = Relation.IN
    excepting = tuple(each for text in entry.excepting for each in _read(text, phrases.objects))
    return [
        Predicate(relation, replace(what, within=within), place, onto, excepting)
        for what in _read(entry.object, phrases.objects)
    ]


def _read(text: str, phrase: Callable[[Words], T]) -> T:
    words = Words(text)
    value = phrase(words)
    if words.peek():
        raise BadInput(f"'{text:.80}' is not understood from '{words.peek():.40}' on")
    return value
