"""Which of the objects that have left the desk the gripper holds."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import cKDTree

from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.tracking.track import Track

_FINGER_REACH_M = 0.045
"""A lift goes straight up, so what it took had a part this near the tool's axis."""
_LIFTED_STRAIGHT_M, _SHOWN_SHARE = 0.012, 0.3
_PART_SHARE = 0.25


def lifted(tracks: Sequence[Track], tool_at: Array, in_hand: Array) -> list[Track]:
    """Of the tracks that have just gone out of view, those that rose as one; the largest first."""

    def from_tool_m(track: Track) -> float:
        return float(np.hypot(*(track.probes()[:, :2] - tool_at[:2]).T).min())

    under_tool = [track for track in tracks if from_tool_m(track) < _FINGER_REACH_M]
    if not under_tool:
        return []
    grasped = min(under_tool, key=lambda track: (not track.gone, from_tool_m(track)))
    body = [grasped]
    for track in tracks:
        if track is grasped or not track.gone or _squeezed_together(track, grasped):
            continue
        if grasped.seen.id in track.distinct:
            # A gap that the camera saw through can be a handle's, or a neck's.
            alike = track.seen.color == grasped.seen.color or track.seen.shape == "object"
            attached = alike and _shows_in_hand(track, in_hand)
        else:
            attached = track in under_tool or _shows_in_hand(track, in_hand)
        if attached:
            body.append(track)
    return sorted(body, key=lambda track: -track.sides.prod())


def came_along(part: Track, load: Track) -> bool:
    """Whether a small thing that was never seen clear of the load has left while that was held."""
    small = part.sides.prod() < _PART_SHARE * load.sides.prod()
    together = part.carried and part.gone and load.seen.id not in part.distinct
    return bool(together and small and not _squeezed_together(part, load))


def _squeezed_together(one: Track, other: Track) -> bool:
    """Plain blocks of two colours that come up side by side are still two."""
    regular = "object" not in (one.seen.shape, other.seen.shape)
    return regular and one.seen.color != other.seen.color and one.seen.support == other.seen.support


def _shows_in_hand(track: Track, in_hand: Array) -> bool:
    if not len(in_hand):
        return False
    gaps_m = cKDTree(in_hand[:, :2]).query(track.probes()[:, :2])[0]
    return bool(np.mean(gaps_m < _LIFTED_STRAIGHT_M) > _SHOWN_SHARE)
