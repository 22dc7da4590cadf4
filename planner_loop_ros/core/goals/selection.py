"""Which of one observer's objects a description stands for."""

from dataclasses import dataclass, replace

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.goal import Description
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.world.history import Known, ObjectHistory


@dataclass(frozen=True)
class Selection:
    sure: tuple[str, ...] = ()
    maybe: tuple[str, ...] = ()
    glimpsed: bool = False
    """Whether anything has ever looked like it."""


def select(
    description: Description, subtask: int, history: ObjectHistory, all_seen: bool
) -> Selection:
    """A singular description keeps its object for the task; `BadInput` if it fits several."""
    if description.every:
        return _scan(description, subtask, history)
    key = f"{description} in subtask {subtask}" if description.within else str(description)
    bound = history.bound.get(key, "")
    if bound and history.known[bound].fits(description) != Judgment.UNMET:
        return Selection((bound,), glimpsed=True)
    found = _scan(description, subtask, history)
    if description.within and all_seen and not (found.sure or found.maybe):
        # It may have left that place already.
        found = _scan(replace(description, within=""), subtask, history)
    if len(found.sure) > 1:
        raise BadInput(f"'{description}' is ambiguous: it could be {' or '.join(found.sure[:5])}")
    rivals = [name for name in found.maybe if history.known[name].glimpsed_as(description)]
    if found.sure and not rivals:
        history.bound[key] = found.sure[0]
        return Selection(found.sure, glimpsed=True)
    if rivals:
        history.bound[key] = ""
    return Selection((), found.maybe, key in history.bound)


def unrecognized(description: Description, subtask: int, history: ObjectHistory) -> list[str]:
    """What fails to fit only for want of a shape or a label, and so may be one all the same."""
    if not (description.shape or description.label):
        return []
    return [
        name
        for name, known in history.known.items()
        if known.real
        and _was_within(known, description.within, subtask)
        and known.fits(description) == Judgment.UNMET
        and not known.differs_from(description)
    ]


def _scan(description: Description, subtask: int, history: ObjectHistory) -> Selection:
    fits: dict[Judgment, list[str]] = {truth: [] for truth in Judgment}
    for name, known in history.known.items():
        if _was_within(known, description.within, subtask):
            fits[known.fits(description)].append(name)
    return Selection(
        tuple(fits[Judgment.MET]), tuple(fits[Judgment.UNKNOWN]), bool(fits[Judgment.MET])
    )


def _was_within(known: Known, region: str, subtask: int) -> bool:
    return not region or known.seen_in.get(region, 0) >= subtask
