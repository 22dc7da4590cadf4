"""One look, indexed: what is where, and what stands on what."""

import math
from collections import defaultdict
from collections.abc import Iterable

from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.history import ObjectHistory
from planner_loop_ros.core.world.layout import DESK, Layout

_CONTACT_M = 0.012
_FALLEN_BELOW_M = 0.03


def distance_xy(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    return math.hypot(a[0] - b[0], a[1] - b[1])


def radius(seen: SeenObject) -> float:
    return math.hypot(seen.size[0], seen.size[1]) / 2


class Scene:
    def __init__(self, look: Look, layout: Layout, covered: Iterable[str] = ()) -> None:
        """The `covered` objects are taken to be where they were last seen."""
        self.look, self.layout = look, layout
        self.visible = {seen.id: seen for seen in look.objects}
        self.missing = {missing.last_seen.id: missing for missing in look.missing}
        self.covered = {name: self.missing[name].last_seen for name in covered}
        self.present = self.visible | self.covered
        self.support = {name: self._support(seen) for name, seen in self.present.items()}
        self.above: dict[str | None, list[str]] = defaultdict(list)
        for name, support in self.support.items():
            self.above[support].append(name)

    def _support(self, seen: SeenObject) -> str | None:
        if seen.support is not None:
            return seen.support
        return next((name for name, base in self.covered.items() if _rests_on(seen, base)), None)

    def is_object(self, target: str) -> bool:
        return target != DESK and target not in self.layout.places

    def beneath(self, name: str) -> list[str | None]:
        """Its supports from the top down, ending in `DESK`, a missing object's id, or None."""
        chain = [self.support[name]]
        while chain[-1] in self.support and len(chain) <= len(self.support):
            chain.append(self.support[str(chain[-1])])
        return chain

    def has_fallen(self, seen: SeenObject) -> bool:
        return seen.center[2] < self.layout.desk.z - _FALLEN_BELOW_M

    def is_at(self, name: str, target: str, nested: bool = False) -> bool:
        """By position alone. `nested` also counts being on something that is in the target."""
        x, y, _ = self.present[name].center
        if target == DESK:
            return self.support[name] in (DESK, None) and self.layout.place_at(x, y) is None
        if place := self.layout.places.get(target):
            return place.contains(x, y)
        return target in self.beneath(name) if nested else self.support[name] == target

    def whereabouts(self, name: str) -> str:
        seen, support = self.present[name], self.support[name]
        if self.has_fallen(seen):
            return "off the table"
        if support is None:
            return "not resting on anything in view"
        if support != DESK:
            return f"on {support}"
        place = self.layout.place_at(*seen.center[:2])
        return f"in the {place}" if place else "on the desk"

    def phrase(self, target: str) -> str:
        if self.is_object(target):
            return f"on {target}"
        return "on the desk" if target == DESK else f"in the {target}"


def _rests_on(seen: SeenObject, base: SeenObject) -> bool:
    return (
        seen is not base
        and abs(seen.bottom - base.top) <= _CONTACT_M
        and distance_xy(seen.center, base.center) <= radius(base)
    )


def covered_in_place(look: Look, history: ObjectHistory) -> dict[str, str]:
    """Objects last seen at rest and hidden ever since by a later arrival, with that arrival."""
    covers = {}
    for missing in look.missing:
        seen, cover = missing.last_seen, missing.covered_by
        if not (missing.hidden and cover in history.known and seen.id in history.known):
            continue
        known, on_top = history.known[seen.id], look.find(cover)
        if (
            on_top
            and known.real
            and not known.left_spot
            and history.known[cover].moved_look >= known.last_look
            and (seen.still or _rests_on(on_top, seen))
        ):
            covers[seen.id] = cover
    return covers
