"""Puts back together the parts of one thing that creases, holes and occlusion cut apart."""

from collections.abc import Iterator

import numpy as np

from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.geometry import Array, principal_axes
from planner_loop_ros.perception.segmentation.patch import MIN_AREA_M2, MIN_PIXELS
from planner_loop_ros.perception.segmentation.piece import Piece
from planner_loop_ros.perception.segmentation.segment import segment_image, thin, unite
from planner_loop_ros.perception.segmentation.shapes import MIN_NAMED_WIDTH_M, fit_circle

TOUCH_M = 0.012
SCRAP_M2 = 3e-4
SAME_TOP_M = 0.008
MAX_HIDDEN_M = 0.2
"""The longest stretch of one object that may be out of sight between two of its parts."""
MAX_UNREAD_M = 0.03
FOOT_M = 0.003
MIN_LIKENESS, SAME_PRINT = 0.25, 0.6
MIN_HOLLOW_SHARE = 0.5


def join(cloud: Cloud, parts: list[Piece]) -> list[Piece]:
    """Larger parts take in smaller ones until none can. Specks that are left are dropped."""
    scene = _Scene(cloud, parts)
    refused: set[tuple[Piece, Piece]] = set()
    count = 0
    while len(parts) != count:
        count, waiting, parts = len(parts), sorted(parts, key=lambda part: -part.area_m2), []
        for small in waiting:
            for index in _nearest_first(small, parts):
                large = parts[index]
                if (large, small) not in refused and _one_thing(large, small, scene):
                    parts[index] = Piece(
                        cloud, unite([large.segment, small.segment]), large.plain_color
                    )
                    break
                refused.add((large, small))
            else:
                parts.append(small)
    return [part for part in parts if not _is_speck(part)]


class _Scene:
    """The parts as first cut, to say what lies between two of them."""

    def __init__(self, cloud: Cloud, parts: list[Piece]) -> None:
        self.cloud, self.parts = cloud, parts
        self.image = segment_image([part.segment for part in parts], cloud.valid.shape)

    def hides_link(self, one: Piece, other: Piece, ends: tuple[Array, Array]) -> bool:
        """Whether lines between `ends` could all run through one solid that is partly hidden."""
        starts, stops = (thin(points, 16) for points in ends)
        starts, stops = np.resize(starts, (16, 3)), np.resize(stops, (16, 3))
        steps = np.linspace(0.02, 0.98, 32)[:, None, None]
        samples = (starts * (1 - steps) + stops * steps).reshape(-1, 3)
        sight = self.cloud.sight(samples)
        met = self.image[sight.pixels]
        between = ~np.isin(met, np.concatenate([self.image[one.pixels], self.image[other.pixels]]))
        if between.mean() < 0.02 or sight.empty.sum() > 0.1 * between.sum():
            return False
        behind = between & sight.screened & (met > 0)
        if behind.sum() < 0.6 * between.sum():
            unread = between & ~sight.screened & ~sight.surface
            return bool(unread.sum() > 0.6 * between.sum() and one.gap_m(other) < MAX_UNREAD_M)
        # What hides the link must stand before it or over it, not between the two.
        screen, hidden = self.parts[np.bincount(met[behind]).argmax() - 1], samples[behind]
        return bool(
            screen.bottom > np.median(hidden[:, 2]) - SAME_TOP_M
            or screen.share_over(hidden, -0.003) < 0.4
        )


def _nearest_first(small: Piece, parts: list[Piece]) -> list[int]:
    if not parts:
        return []
    apart_m = np.hypot(*(np.array([part.middle for part in parts]) - small.middle).T)
    gaps_m = apart_m - (np.array([part.length for part in parts]) + small.length) / 2
    return [int(index) for index in np.argsort(apart_m)[:8] if gaps_m[index] < MAX_HIDDEN_M]


def _is_speck(part: Piece) -> bool:
    firm = int(part.segment.firm.sum())
    least_m2 = MIN_AREA_M2 if part.plain_color else 2 * MIN_AREA_M2
    return firm < MIN_PIXELS or firm * part.pixel_m**2 < least_m2


def _one_thing(large: Piece, small: Piece, scene: _Scene) -> bool:
    near = np.hypot(*(large.middle - small.middle)) < 0.71 * (large.length + small.length) + 0.02
    if large.plain_color and small.plain_color:
        if not large.plain_color.same_tint(small.plain_color):
            return False
        if not large.plain_color.matches(small.plain_color):
            return near and (_shaded_face(large, small) or _one_vessel(large, small))
        if near and any(rule(large, small) for rule in (_feature, _handle, _one_vessel)):
            return True
    elif near and (
        (_one_vessel(large, small) and not _side_by_side(large, small))
        or _scrap(large, small)
        or (large.likeness(small) > MIN_LIKENESS and _handle(large, small))
        or _one_body(large, small)
    ):
        return True
    return _continues(large, small, scene)


def _one_vessel(one: Piece, other: Piece) -> bool:
    """The near outside and far inside of a mug or bowl: their top edges make one ring."""
    if abs(one.top - other.top) > 0.025 or min(len(one.brim), len(other.brim)) < 5:
        return False
    if np.hypot(*(one.middle - other.middle)) > max(one.length, other.length):
        return False
    brims = [thin(part.brim, 60) for part in (one, other)]
    both = np.concatenate(brims)
    for start in (both, *brims):
        center, radius = fit_circle(start)
        errors = np.abs(np.hypot(*(both - center).T) - radius)
        center, radius = fit_circle(both[errors <= np.sort(errors)[len(errors) * 3 // 4]])
        if 0.015 < radius < 0.75 * max(one.length, other.length) and all(
            np.mean(np.abs(np.hypot(*(brim - center).T) - radius) < 0.003 + 0.05 * radius) > 0.65
            for brim in brims
        ):
            mouth = np.array([[*center, max(one.top, other.top) - 0.002]])
            return not one.cloud.sight(mouth).surface[0]
    return False


def _side_by_side(large: Piece, small: Piece) -> bool:
    """A plain thing beside one of other colours, each reaching down to the table."""
    foot_z = large.cloud.table_z + large.cloud.min_height_m + FOOT_M
    return bool(
        small.plain_color
        and max(large.bottom, small.bottom) < foot_z
        and large.likeness(small) < MIN_LIKENESS
    )


def _shaded_face(large: Piece, small: Piece) -> bool:
    """A face in shadow ends at the same top as the lit ones, within the same outline."""
    return abs(large.top - small.top) < SAME_TOP_M and (
        large.share_over(small.points) > 0.8 or small.share_over(large.points) > 0.8
    )


def _scrap(large: Piece, small: Piece) -> bool:
    """A dent, a glint or a flap of a textured thing."""
    limit_m2 = np.clip(0.1 * large.area_m2, SCRAP_M2, 3 * SCRAP_M2)
    return small.area_m2 < limit_m2 and small.plain_color is None and large.gap_m(small) < TOUCH_M


def _one_body(large: Piece, small: Piece) -> bool:
    """Two textured parts, alike and as high, that touch: around a hollow, or along one face."""
    if large.plain_color or small.plain_color or abs(large.top - small.top) > TOUCH_M:
        return False
    if large.likeness(small) < SAME_PRINT or large.gap_m(small) > TOUCH_M / 2:
        return False
    return large.share_over(small.points) > MIN_HOLLOW_SHARE or any(_shared_faces(large, small))


def _handle(large: Piece, small: Piece) -> bool:
    """A thin piece beside a body and below its top: clear of the table, or else upright."""
    table_z = large.cloud.table_z
    upright = small.plain_color is not None and small.top - table_z > 2.5 * small.width
    if not (
        small.area_m2 < 0.6 * large.area_m2
        and small.width < max(0.024, 0.2 * large.width)
        and small.length < max(0.05, 0.5 * large.length)
        and (small.bottom > table_z + 0.007 or upright)
        and small.top < large.top + 0.005
    ):
        return False
    if small.plain_color and small.width < 0.016 and large.gap_m(small) < TOUCH_M:
        return True
    return large.footprint.round and -0.02 < large.footprint.beyond(small.points).max() < 0.04


def _feature(large: Piece, small: Piece) -> bool:
    """Whether a part of the same colour is a floor, handle, shoulder or neck of the larger."""
    if small.top < large.top + 0.005 and large.share_over(small.points) > 0.6:
        stacked = small.top < large.bottom + 0.005 and small.top - small.bottom > 0.012
        return not (stacked and large.footprint.shape == "block" and not small.footprint.round)
    lower, upper = sorted((large, small), key=lambda part: part.bottom)
    if lower.footprint.round and np.mean(lower.footprint.beyond(upper.points) < 0.003) > 0.9:
        return upper.bottom < lower.top + 0.02
    if large.gap_m(small) > TOUCH_M:
        return False
    return small.area_m2 < SCRAP_M2 or _in_line(large, small)


def _in_line(one: Piece, other: Piece) -> bool:
    """Two lengths of one pen."""
    if max(one.width, other.width) > 1.5 * MIN_NAMED_WIDTH_M:
        return False
    xy = np.concatenate([thin(part.points[:, :2], 100) for part in (one, other)])
    across_m = np.sqrt(12 * principal_axes(xy)[1][1])
    return bool(across_m < MIN_NAMED_WIDTH_M and abs(one.top - other.top) < SAME_TOP_M)


def _continues(large: Piece, small: Piece, scene: _Scene) -> bool:
    """Whether the two look alike and share a face that runs on, out of sight, between them."""
    if large.likeness(small) < 0.4:
        return False
    line = np.linspace(large.points.mean(axis=0), small.points.mean(axis=0), 24)
    if large.cloud.sight(line).empty.mean() > 0.15:
        return False
    if _in_line(large, small):
        return scene.hides_link(large, small, (_spine(large), _spine(small)))
    return any(scene.hides_link(large, small, faces) for faces in _shared_faces(large, small))


def _shared_faces(large: Piece, small: Piece) -> Iterator[tuple[Array, Array]]:
    """The pairs of their faces that lie in one plane."""
    for normal, face in large.faces:
        for other_normal, other_face in small.faces:
            if abs(normal @ other_normal) < np.cos(np.radians(15)):
                continue
            step = other_face.mean(axis=0) - face.mean(axis=0)
            if abs(step @ normal) < 0.003 + 0.02 * np.linalg.norm(step):
                yield face, other_face


def _spine(part: Piece) -> Array:
    return (part.points + part.points.mean(axis=0)) / 2
