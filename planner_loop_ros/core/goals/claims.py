"""Where each object must end up, once later subtasks have overruled earlier ones."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from planner_loop_ros.core.declared import suggest
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.goal import Goal, Predicate, Relation
from planner_loop_ros.core.world.layout import DESK, Layout

Source = tuple[int, int]
"""A predicate: its subtask's number and its own."""

MAX_PREDICATES = 200


@dataclass(frozen=True)
class Claim:
    object: str
    relation: Relation
    targets: tuple[str, ...]
    """Any one will do, and the first is the one to aim for. For `OUT_OF`, none may hold it."""
    sources: tuple[Source, ...]
    on_object: bool = False
    roomy: bool = False
    """The target is a bowl or the like, which takes more than one thing."""

    @property
    def base(self) -> str:
        """The one object that it must stand on, if there is one."""
        stands = self.on_object and self.relation in (Relation.IN, Relation.ON)
        return self.targets[0] if stands else ""

    @property
    def in_region(self) -> bool:
        return not self.on_object and self.relation not in (Relation.OUT_OF, Relation.STACKED)


def merge(claims: Iterable[Claim]) -> dict[str, Claim]:
    """One claim for each object, or `BadInput` if a subtask contradicts itself."""
    merged: dict[str, Claim] = {}
    for subtask, group in groupby(claims, key=lambda claim: claim.sources[0][0]):
        # Regions first, since standing on something in a region satisfies that region.
        for claim in sorted(group, key=lambda claim: not claim.in_region):
            old = merged.get(claim.object)
            merged[claim.object] = _combine(old, claim, merged) if old else claim
            if claim.base:
                _make_room(claim, merged, subtask)
    return merged


def _combine(old: Claim, new: Claim, merged: dict[str, Claim]) -> Claim:
    sources = (*new.sources, *old.sources)
    together = _latest(old) == _latest(new)
    if _implies(new, old, merged):
        return replace(new, sources=sources)
    if (together or old.in_region) and _implies(old, new, merged):
        return replace(old, sources=(*old.sources, *new.sources))
    if new.relation == old.relation == Relation.OUT_OF:
        return replace(new, targets=(*new.targets, *old.targets), sources=sources)
    if new.relation == Relation.STACKED and old.in_region and not new.targets:
        return replace(new, targets=old.targets)
    if together:
        raise BadInput(f"{new.object} cannot be both {_wanted(old)} and {_wanted(new)}")
    return new


def _implies(claim: Claim, other: Claim, merged: dict[str, Claim]) -> bool:
    if Relation.STACKED in (claim.relation, other.relation):
        return claim.relation == other.relation and claim.targets == other.targets
    if claim.relation == Relation.OUT_OF:
        return other.relation == Relation.OUT_OF and set(other.targets) <= set(claim.targets)
    if other.relation == Relation.OUT_OF:
        if claim.in_region or other.on_object:
            return set(claim.targets).isdisjoint(other.targets)
    elif set(claim.targets) <= set(other.targets):
        return True
    base = merged.get(claim.base)
    if base is None or other.on_object or other.targets == (DESK,):
        return False
    return _implies(base, other, {k: v for k, v in merged.items() if k != claim.base})


def _make_room(claim: Claim, merged: dict[str, Claim], subtask: int) -> None:
    """Drop earlier claims that would share its base or close a ring with it."""
    if claim.base == claim.object:
        raise BadInput(f"{claim.object} cannot be put on itself")
    if not claim.roomy:
        for rival in [c for c in merged.values() if c.base == claim.base]:
            if rival.object != claim.object:
                why = f"{rival.object} and {claim.object} cannot both stand on {claim.base}"
                _overrule(rival, merged, subtask, why)
    below = merged.get(claim.base)
    while below and below.base != claim.object:
        below = merged.get(below.base)
    if below:
        why = f"{claim.object} cannot be both above and below {claim.base}"
        _overrule(below, merged, subtask, why)


def _overrule(claim: Claim, merged: dict[str, Claim], subtask: int, why: str) -> None:
    if _latest(claim) == subtask:
        raise BadInput(why)
    del merged[claim.object]


def _latest(claim: Claim) -> int:
    return max(claim.sources)[0]


def _wanted(claim: Claim) -> str:
    if claim.relation == Relation.STACKED:
        return "in the stack"
    target = claim.targets[0] if claim.on_object else f"the {claim.targets[0]}"
    if claim.relation == Relation.OUT_OF:
        return f"out of {target}"
    return f"{'on' if claim.on_object or claim.targets[0] == DESK else 'in'} {target}"


def colored_places(noun: str, layout: Layout) -> dict[str, list[str]]:
    """The places whose names hold `noun`, listed under each word of their names."""
    places = defaultdict(list)
    for name in layout.places:
        words = name.replace("_", " ").replace("-", " ").replace("grey", "gray").split()
        if not noun or noun in words:
            for word in words:
                places[word].append(name)
    return places


def region_targets(predicate: Predicate, layout: Layout) -> tuple[str, ...]:
    if predicate.relation == Relation.CLEARED:
        return (predicate.place, *(name for name in layout.places if name != predicate.place))
    return (predicate.place,) if predicate.place else ()


def check_goal(goal: Goal, layout: Layout) -> Goal:
    """Return `goal`, or raise `BadInput` if it can be seen to be wrong without looking."""
    predicates = list(goal.numbered())
    if not goal.subtasks or not all(goal.subtasks):
        raise BadInput("the goal, or one of its subtasks, is empty")
    if len(predicates) > MAX_PREDICATES:
        raise BadInput(f"the goal has {len(predicates)} predicates; the limit is {MAX_PREDICATES}")
    claims = []
    for subtask, number, predicate in predicates:
        _check_predicate(predicate, layout)
        if predicate.relation not in (Relation.MATCHED, Relation.MISMATCHED):
            what, onto = predicate.what, predicate.onto
            name = str(what if what.every else replace(what, within=""))
            name += "".join(f" except {spared}" for spared in predicate.excepting)
            targets = (str(onto),) if onto else region_targets(predicate, layout)
            roomy = bool(onto and onto.label)
            source = ((subtask, number),)
            claims.append(Claim(name, predicate.relation, targets, source, bool(onto), roomy))
    merge(claims)
    return goal


def _check_predicate(predicate: Predicate, layout: Layout) -> None:
    relation, what, onto = predicate.relation, predicate.what, predicate.onto
    by_color = relation in (Relation.MATCHED, Relation.MISMATCHED)
    regions = [each.within for each in predicate.descriptions]
    for name in filter(None, regions if by_color else [predicate.place, *regions]):
        if name != DESK and name not in layout.places:
            raise BadInput(f"there is no place called '{name}'; {suggest(name, layout.places)}")
    if onto and (predicate.place or relation in (Relation.CLEARED, Relation.STACKED)):
        raise BadInput(f"'{predicate}' cannot have an object as its target")
    if not (onto or predicate.place or by_color or relation == Relation.STACKED):
        raise BadInput(f"{what} has no target")
    if onto and onto.every and not by_color:
        raise BadInput(f"the target must be one object, not {onto}")
    if predicate.place == DESK and relation in (Relation.OUT_OF, Relation.CLEARED):
        raise BadInput(f"say which place {what} should go into")
    if not what.every and (predicate.excepting or relation == Relation.STACKED):
        raise BadInput(f"{what} is one object; exceptions and stacks need several")
    for spared in predicate.excepting:
        if spared.every and spared.noun in (what.noun, "object") and not spared.within:
            raise BadInput(f"{what} except {spared} leaves nothing to move")
