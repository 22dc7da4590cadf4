"""Which of the matter that no standing object claims is which object that has moved."""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment

from planner_loop_ros.perception.naming.colors import confusable
from planner_loop_ros.perception.tracking.sightings import Sighting, joined
from planner_loop_ros.perception.tracking.track import Track

_NEVER = 1e6
_STAYED_COST, _MOVED_COST, _RECOLORED_COST = 1.0, 2.0, 3.0
_ALIKE, _REMOTELY_ALIKE = 0.5, 0.2
_SMALLEST_SHARE, _LARGEST_SHARE = 0.6, 1.5
_RELEASE_SCATTER_M = 0.05
_OVERLAPS_SHARE, _COINCIDES_SHARE, _SAME_SIZE_MISFIT = 0.1, 0.7, 0.25


def share_in_box(track: Track, sighting: Sighting) -> float:
    """The share of the sighting that lies in the track's last box."""
    if _moved_m(track, sighting) > track.seen.size[0] + sighting.footprint.length:
        return 0.0
    return float(track.encloses(sighting.piece.points).mean())


def misfit(track: Track, sighting: Sighting) -> float:
    """How far the sizes differ, as a share of the known ones."""
    return float(np.abs(track.sides - sighting.sides).sum() / track.sides.sum())


def likeness(track: Track, sighting: Sighting) -> float:
    if track.appearance is None:
        return 1.0 if sighting.color == track.seen.color else _REMOTELY_ALIKE
    return track.appearance.likeness(sighting.appearance)


def _moved_m(track: Track, sighting: Sighting) -> float:
    return math.dist(sighting.footprint.center.tolist(), track.seen.center[:2])


def _could_be(track: Track, sighting: Sighting) -> bool:
    """Whether the sizes agree, allowing for a topple, a tilt or a part out of sight."""
    known_m, box = track.sides[2], sighting.footprint
    too_small = sighting.sides[2] < _SMALLEST_SHARE * known_m and not sighting.screened
    # What it stands on may be hidden, so only the height that shows can tell against it.
    shown_m = max(box.length, box.width, box.top - box.lowest)
    too_large = shown_m > _LARGEST_SHARE * known_m + 0.005 and not track.screened
    return not (too_small or too_large)


def _where_released(track: Track, sighting: Sighting) -> bool:
    if track.released_at is None:
        return False
    return bool(sighting.footprint.beyond(track.released_at) < _RELEASE_SCATTER_M)


def _cost(track: Track, sighting: Sighting) -> float:
    same_color, alike = sighting.color == track.seen.color, likeness(track, sighting)
    released = _where_released(track, sighting)
    # A real thing can show other colours when it lies another way. A plain block cannot.
    plain = track.seen.shape != "object" and (sighting.regular or not released)
    akin = same_color or confusable(sighting.color, track.seen.color)
    if plain and not (akin or (track.mottled and alike >= _ALIKE)):
        return _NEVER
    recolored = not same_color and (plain or alike < _ALIKE)
    unlike, overlap = misfit(track, sighting), share_in_box(track, sighting)
    coincides = overlap > _COINCIDES_SHARE and unlike < _SAME_SIZE_MISFIT
    if not track.gone and overlap > _OVERLAPS_SHARE and (coincides or not recolored):
        return (1 - overlap) + min(unlike, 1) / 2 + _RECOLORED_COST * recolored
    if not _could_be(track, sighting):
        return _NEVER
    if recolored and not released:
        resembles = (track.carried and unlike < _SAME_SIZE_MISFIT) or (
            not plain and alike >= _REMOTELY_ALIKE
        )
        if not resembles:
            return _NEVER
    moved_m = _moved_m(track, sighting)
    # Where nothing could be seen before, it may be a look-alike that was there all along.
    if not (sighting.arrived or released or moved_m < track.seen.size[0]):
        return _NEVER
    unlikely = 2 * (not track.gone) + 0.5 * (not released) + _RECOLORED_COST * recolored
    reshaped = sighting.footprint.shape != track.seen.shape
    return _MOVED_COST + 3 * unlike + (1 - alike) + 0.3 * (reshaped + moved_m) + unlikely


def match(
    tracks: list[Track], sightings: list[Sighting]
) -> tuple[dict[Track, Sighting], list[Sighting]]:
    """The pairs, and the sightings left. Things that have come to rest together are parted."""
    pairs = _assign(tracks, sightings)
    for track in [track for track in tracks if track not in pairs and not track.stands]:
        for heap in [found for found in sightings if found.parts]:
            owner = next((each for each, found in pairs.items() if found is heap), None)
            own = [part for part in heap.parts if _is_likelier(track, owner, part)]
            if not 0 < len(own) < len(heap.parts):
                continue
            halves = [joined(own), joined([part for part in heap.parts if part not in own])]
            parted = [*(found for found in sightings if found is not heap), *halves]
            if len(better := _assign(tracks, parted)) > len(pairs):
                pairs, sightings = better, parted
                break
    left = [found for found in sightings if found not in pairs.values()]
    for track in [track for track in tracks if track not in pairs and track.carried]:
        if pieces := _in_pieces(track, left):
            pairs[track] = joined(pieces)
            left = [found for found in left if found not in pieces]
    return pairs, left


def _in_pieces(track: Track, sightings: list[Sighting]) -> list[Sighting]:
    """What lies where it was let go, and is it if taken together: a thin link may not show."""
    if (at := track.released_at) is None:
        return []
    length_m = track.sides[2]
    pieces = [each for each in sightings if each.arrived and each.footprint.beyond(at) < length_m]
    pieces.sort(key=lambda each: float(each.footprint.beyond(at)))
    for count in range(2, len(pieces) + 1):
        whole = joined(pieces[:count])
        if misfit(track, whole) < _SAME_SIZE_MISFIT and _cost(track, whole) < _NEVER:
            return pieces[:count]
    return []


def _is_likelier(track: Track, rival: Track | None, part: Sighting) -> bool:
    def evidence(each: Track) -> float:
        fits = part.sides[2] < _LARGEST_SHARE * each.sides[2]
        return fits * (likeness(each, part) + _REMOTELY_ALIKE * (part.color == each.seen.color))

    return evidence(track) > (evidence(rival) if rival else _ALIKE)


def _assign(tracks: list[Track], sightings: list[Sighting]) -> dict[Track, Sighting]:
    costs = np.array([[_cost(track, found) for found in sightings] for track in tracks])
    costs = costs.reshape(len(tracks), len(sightings))
    # What plainly stayed put is settled first, so that no chain of swaps can explain a loss away.
    pairs: dict[Track, Sighting] = {}
    for limit in (_STAYED_COST, _NEVER):
        allowed = np.where(costs < limit, costs, _NEVER)
        for row, col in zip(*linear_sum_assignment(allowed), strict=True):
            if allowed[row, col] < _NEVER:
                pairs[tracks[row]] = sightings[col]
                costs[row], costs[:, col] = _NEVER, _NEVER
    return pairs
