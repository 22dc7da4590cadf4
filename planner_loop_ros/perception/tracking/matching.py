"""Which sighting is which remembered object."""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment

from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.colors import confusable
from planner_loop_ros.perception.tracking.sightings import Sighting
from planner_loop_ros.perception.tracking.track import Track

NEVER = 1e6


def share_in_box(track: Track, sighting: Sighting) -> float:
    """The share of the sighting that lies in the track's last box."""
    apart_m = math.dist(sighting.footprint.center.tolist(), track.seen.center[:2])
    if apart_m > track.seen.size[0] + sighting.footprint.length:
        return 0.0
    return float(track.encloses(sighting.points).mean())


def _sides(sighting: Sighting) -> Array:
    box = sighting.footprint
    return np.sort([box.length, box.width, box.top - sighting.base])


def could_be(track: Track, sighting: Sighting) -> bool:
    """Whether the sizes agree, allowing for a topple, a tilt or a part out of sight."""
    known, box = track.sides, sighting.footprint
    too_small = _sides(sighting)[2] < 0.6 * known[2] and not sighting.screened
    # What it stands on may be hidden, so only the height that shows can tell against it.
    shown_m = max(box.length, box.width, box.top - box.lowest)
    too_large = shown_m > 1.5 * known[2] + 0.005 and not track.screened
    return not (too_small or too_large)


def misfit(track: Track, sighting: Sighting) -> float:
    """How far the sizes differ, as a share of the known ones."""
    return float(np.abs(track.sides - _sides(sighting)).sum() / track.sides.sum())


def match_cost(
    track: Track, sighting: Sighting, holds: bool, was_seen: Callable[[Array], bool]
) -> float:
    same_color = sighting.color == track.seen.color
    if not same_color and not confusable(sighting.color, track.seen.color):
        return NEVER
    unlike, overlap = misfit(track, sighting), share_in_box(track, sighting)
    if not track.gone and overlap > 0.1 and (same_color or (overlap > 0.7 and unlike < 0.3)):
        return (1 - overlap) + min(unlike, 1) / 2 + 3 * (not same_color)
    if not could_be(track, sighting) or (not same_color and (unlike > 0.2 or not track.carried)):
        return NEVER
    box = sighting.footprint
    moved_m = float(np.hypot(*(box.center - track.seen.center[:2])))
    # At a spot never seen before, it may be a look-alike that was there all along.
    arrived = was_seen(box.center) or moved_m < track.seen.size[0]
    if not arrived and not (track.carried and not holds):
        return NEVER
    unlikely = 2 * (not track.gone) + 0.5 * (track.carried == holds) + 3 * (not same_color)
    return 2 + 3 * unlike + 0.3 * (box.shape != track.seen.shape) + 0.3 * moved_m + unlikely


def match(
    tracks: list[Track], sightings: list[Sighting], cost: Callable[[Track, Sighting], float]
) -> dict[Track, Sighting]:
    costs = np.array([[cost(track, found) for found in sightings] for track in tracks])
    costs = costs.reshape(len(tracks), len(sightings))
    # What plainly stayed put is settled first, so that no chain of swaps can explain a loss away.
    pairs: dict[Track, Sighting] = {}
    for limit in (1.0, NEVER):
        allowed = np.where(costs < limit, costs, NEVER)
        for row, col in zip(*linear_sum_assignment(allowed), strict=True):
            if allowed[row, col] < NEVER:
                pairs[tracks[row]] = sightings[col]
                costs[row], costs[:, col] = NEVER, NEVER
    return pairs
