"""Evidence that two beliefs are of one thing, or that one belief is of two."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.patch import MIN_PIXELS
from planner_loop_ros.perception.segmentation.segment import thin
from planner_loop_ros.perception.segmentation.shapes import fit_footprint
from planner_loop_ros.perception.tracking.grouping import one_thing, touches
from planner_loop_ros.perception.tracking.sightings import MAX_POINTS, Sighting
from planner_loop_ros.perception.tracking.track import Track

_FAR_APART_M = 0.08
_TOUCH_M = 0.003
_UNSEEN_LINK_M = 0.06
"""The longest stretch of one thing that may not show between two of its pieces."""
_SIZE_SLACK = 1.15
_SLIVER_SHARE = 0.15
_OWN_COLORS = 0.6
_ON_SURFACE_M, _UNMOVED_SHARE, _PARTED_SHARE = 0.004, 0.9, 0.25
_PIXEL_M = 0.002
_GRASPED_M = 0.02


def note_distinct(cloud: Cloud, tracks: Sequence[Track]) -> None:
    """Two things are distinct once the camera has seen through the space between them."""
    for one, other in itertools.combinations(tracks, 2):
        if other.seen.id not in one.distinct and _seen_apart(cloud, one, other):
            one.distinct.add(other.seen.id)
            other.distinct.add(one.seen.id)


def _seen_apart(cloud: Cloud, one: Track, other: Track) -> bool:
    radii_m = (math.hypot(*one.seen.size) + math.hypot(*other.seen.size)) / 2
    if math.dist(one.seen.center, other.seen.center) > radii_m + _FAR_APART_M:
        return True
    mine, theirs = one.probes(), other.probes()
    if one.volume.fit(theirs, _TOUCH_M).any() or other.volume.fit(mine, _TOUCH_M).any():
        return False
    gaps_m, nearest = cKDTree(mine).query(theirs)
    closest = gaps_m.argmin()
    return bool(cloud.sight(np.linspace(mine[nearest[closest]], theirs[closest], 9)).empty.any())


def belongs_to(track: Track, body: Sighting, piece: Sighting) -> bool:
    """Whether a piece that no other object accounts for is more of the one that shows as `body`."""
    if not touches(body, piece, _UNSEEN_LINK_M):
        return False
    if track.stands and piece.arrived and not track.behind_arm:
        # Matter does not grow: only about as much can arrive as has left.
        sliver = len(piece.segment.rows) < (2 * track.emptied + _SLIVER_SHARE) * track.pixels
        return sliver and touches(body, piece)
    if one_thing(body, piece):
        return True
    both = np.vstack([thin(each.points, 100) for each in (body, piece)])
    span_m = np.linalg.norm(both[:, None] - both, axis=2).max()
    fits = span_m < _SIZE_SLACK * _span_m(track)
    colors = piece.piece.cloud.color[piece.piece.pixels]
    alike = track.appearance is not None and track.appearance.allows(colors).mean() > _OWN_COLORS
    alike &= track.mottled or piece.color == track.seen.color
    return bool(fits and (alike or not (piece.regular or (track.stands and not track.behind_arm))))


def _span_m(track: Track) -> float:
    return float(np.linalg.norm(track.sides if track.seen.shape == "block" else track.sides[1:]))


def remainder_of(track: Track, sightings: Sequence[Sighting]) -> Sighting | None:
    """What has stayed exactly as it was, of a supposed object of which much has left."""
    if track.emptied < _PARTED_SHARE or len(track.surface) < MIN_PIXELS:
        return None
    for found in sightings:
        if not found.arrived and track.encloses(found.piece.points).mean() > _UNMOVED_SHARE:
            gaps_m = cKDTree(track.surface).query(found.piece.points)[0]
            rest = without(track, found)
            parted = len(rest) >= max(MIN_PIXELS, _PARTED_SHARE * len(track.surface))
            if parted and np.mean(gaps_m < _ON_SURFACE_M) > _UNMOVED_SHARE:
                return found
    return None


def parted_at(track: Track, shown: Sighting, tool_at: Array) -> bool:
    """Whether what still shows of it is all away from the tool, and leaves enough for a load."""
    away = np.hypot(*(shown.points[:, :2] - tool_at[:2]).T).min() > _GRASPED_M
    return bool(away and len(track.surface) and len(without(track, shown)) >= MIN_PIXELS)


def without(track: Track, part: Sighting) -> Array:
    points = track.surface
    return points[cKDTree(part.points).query(points)[0] > _ON_SURFACE_M]


def with_surface(seen: SeenObject, points: Array, bottom_z: float) -> SeenObject:
    """The same identity for other matter."""
    box = fit_footprint(thin(points, 600), _PIXEL_M, 0.0)
    return replace(
        seen,
        shape=box.shape,
        center=(float(box.center[0]), float(box.center[1]), (box.top + bottom_z) / 2),
        size=(float(box.length), float(box.width), box.top - bottom_z),
        yaw=float(box.yaw),
        points=thin(points, MAX_POINTS),
    )
