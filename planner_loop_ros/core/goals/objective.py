"""An objective is a goal predicate grounded on one object, and how it stands in one look."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

from planner_loop_ros.core.goals.claims import Claim, Source
from planner_loop_ros.core.goals.goal import Relation
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.core.world.scene import Scene, radius

_FINGER_REACH_M = 0.01


class Impediment(StrEnum):
    """Why an objective cannot be worked on as things look."""

    NONE = ""
    UNSURE = "unsure"
    """Another look from here may settle it."""
    HIDDEN = "hidden"
    GONE = "gone"
    """Its last spot is empty."""
    ABSENT = "absent"
    """Nothing of the kind has been seen, with the whole desk in view."""
    HOPELESS = "hopeless"


@dataclass(frozen=True)
class Objective:
    sources: tuple[Source, ...]
    object: str
    """Empty when it concerns something that has not been identified."""
    truth: Judgment
    why: str = ""
    impediment: Impediment = Impediment.NONE
    target: str = ""
    """Where to put the object: a place's name, `DESK` or an object's id."""
    roomy: bool = False
    at_rest: bool = True

    @property
    def key(self) -> str:
        subtask, number = self.sources[0]
        return f"{subtask}.{number} {self.object or self.why}"


def judge(claim: Claim, scene: Scene) -> Objective:
    name = claim.object
    target = DESK if claim.relation == Relation.OUT_OF else claim.targets[0]
    truth, why, impediment = _standing(claim, scene)
    if truth != Judgment.MET and name in scene.covered:
        truth, why, impediment = Judgment.UNKNOWN, *out_of_sight(name, scene)
    elif truth == Judgment.UNMET and not impediment and claim.base and target not in scene.present:
        lost, impediment = out_of_sight(target, scene)
        why = f"{why}, and {lost}"
    at_rest = name not in scene.visible or scene.visible[name].still
    return Objective(claim.sources, name, truth, why, impediment, target, claim.roomy, at_rest)


def out_of_sight(name: str, scene: Scene) -> tuple[str, Impediment]:
    missing = scene.missing.get(name)
    if missing and missing.hidden:
        cover = f" by {missing.covered_by}" if missing.covered_by else ""
        return f"{name} is hidden{cover}", Impediment.HIDDEN
    return f"{name} is missing from where it was last seen", Impediment.GONE


def _standing(claim: Claim, scene: Scene) -> tuple[Judgment, str, Impediment]:
    name = claim.object
    seen = scene.present.get(name)
    if seen is None:
        return Judgment.UNKNOWN, *out_of_sight(name, scene)
    if scene.has_fallen(seen):
        return Judgment.UNMET, f"{name} fell off the table", Impediment.HOPELESS
    for place in (*claim.targets[:1], scene.layout.place_at(*seen.center[:2])):
        if place in claim.targets and (region := scene.look.region(place)) and region.absent:
            why = f"the {place} is not seen where the cell's file says it is"
            return Judgment.UNKNOWN, why, Impediment.HOPELESS
    outside = claim.relation == Relation.OUT_OF
    nested = outside or (claim.roomy and claim.relation != Relation.ON)
    if any(scene.is_at(name, target, nested) for target in claim.targets) == outside:
        wanted = "" if outside else f", not {scene.phrase(claim.targets[0])}"
        return Judgment.UNMET, f"{name} is {scene.whereabouts(name)}{wanted}", Impediment.NONE
    footing = scene.beneath(name)[-1]
    if footing is None or footing in scene.present:
        why = f"{name} is not seen to be supported"
        return (
            (Judgment.UNMET, why, Impediment.NONE)
            if seen.still
            else (Judgment.UNKNOWN, why, Impediment.UNSURE)
        )
    if footing != DESK:
        return Judgment.UNKNOWN, *out_of_sight(footing, scene)
    look = scene.look
    if look.gripper_holds and math.dist(look.tool_at, seen.center) < radius(seen) + _FINGER_REACH_M:
        return Judgment.UNKNOWN, f"{name} may still be in the gripper", Impediment.UNSURE
    return Judgment.MET, "", Impediment.NONE


def stack_up(claims: list[Claim], scene: Scene) -> list[Claim]:
    """Turn "one tower" into what stands on what: the best tower so far stays, the rest go on it."""
    members = {claim.object for claim in claims}
    same_region = all(claim.targets == claims[0].targets for claim in claims)
    regions = claims[0].targets if same_region else ()

    def tower_from(base: str) -> list[str]:
        tower = [base]
        while upper := [name for name in scene.above.get(tower[-1], ()) if name in members]:
            tower.append(min(upper))
        return tower

    def merit(tower: list[str]) -> tuple[bool, bool, int, int]:
        base = scene.present[tower[0]]
        placed = any(scene.is_at(base.id, region) for region in regions)
        pinned = any(zone.contains(*base.center[:2]) for zone in scene.layout.no_pick.values())
        return placed, not pinned, len(tower), round(min(base.size[:2]) * 100)

    towers = [
        tower_from(name)
        for name in sorted(members)
        if name in scene.present
        and scene.support[name] not in members
        and not scene.has_fallen(scene.present[name])
    ]
    tower = max(towers, key=merit, default=[claims[0].object])
    lifted = [scene.missing[name].last_seen for name in members & scene.missing.keys()]
    if regions and lifted and scene.look.gripper_holds and not (towers and merit(tower)[0]):
        # No tower stands in the region yet, so the one in the gripper starts it.
        tower = [min(lifted, key=lambda seen: math.dist(seen.center, scene.look.tool_at)).id]
    below = dict(zip(tower[1:], tower, strict=False))
    return [
        replace(claim, relation=Relation.IN if regions else Relation.OUT_OF, targets=regions)
        if claim.object == tower[0]
        else Claim(
            claim.object, Relation.ON, (below.get(claim.object, tower[-1]),), claim.sources, True
        )
        for claim in claims
    ]
