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
SCRAP_M2, MAX_SCRAP_M2, SCRAP_SHARE = 3e-4, 9e-4, 0.1
SAME_TOP_M = 0.008
MAX_HIDDEN_M = 0.2
"""The longest stretch of one object that may be out of sight between two of its parts."""
MAX_UNREAD_M = 0.03
FOOT_M = 0.003
MIN_LIKENESS, MIN_LINK_LIKENESS, SAME_PRINT = 0.25, 0.4, 0.6
MIN_HOLLOW_SHARE = 0.5
SLACK_M, LEVEL_M, NEAR_M = 0.003, 0.005, 0.02
HALF_DIAGONAL = 0.71
MAX_NEIGHBOURS = 8
MIN_TEXTURED_AREA_M2 = 2 * MIN_AREA_M2

# The ring that the brims of one vessel make.
BRIM_STEP_M, IN_MOUTH_M = 0.025, 0.002
MIN_BRIM_POINTS, BRIM_SAMPLES, BRIM_FIT_SHARE = 5, 60, 0.75
MIN_MOUTH_RADIUS_M, MAX_RADIUS_PER_LENGTH = 0.015, 0.75
RING_SLACK_PER_M, MIN_RING_SHARE = 0.05, 0.65

# The most that a handle measures: in metres, or as a share of its body if that is more.
HANDLE_WIDTH_M, HANDLE_WIDTH_SHARE = 0.024, 0.2
HANDLE_LENGTH_M, HANDLE_LENGTH_SHARE = 0.05, 0.5
HANDLE_AREA_SHARE = 0.6
HANDLE_CLEARANCE_M, HANDLE_INSET_M, HANDLE_REACH_M = 0.007, 0.02, 0.04
THIN_HANDLE_M, UPRIGHT_PER_WIDTH = 0.016, 2.5

# How much of a part lies within the other's outline, seen from above.
MIN_SHADED_SHARE, MIN_FLOOR_SHARE, MIN_NECK_SHARE = 0.8, 0.6, 0.9
MIN_STACKED_HEIGHT_M, NECK_GAP_M = 0.012, 0.02
MAX_ROD_WIDTH_M, ROD_SAMPLES = 1.5 * MIN_NAMED_WIDTH_M, 100

# The lines along which a hidden link between two parts is looked for.
LINK_LINES, LINE_SAMPLES = 16, 24
_LINK_STEPS = np.linspace(0.02, 0.98, 32)
MIN_BETWEEN_SHARE, MIN_HIDDEN_SHARE, MAX_SHARE_IN_SCREEN = 0.02, 0.6, 0.4
MAX_EMPTY_SHARE, MAX_EMPTY_LINE_SHARE = 0.1, 0.15
MIN_PARALLEL, FACE_SLACK_PER_M = np.cos(np.radians(15)), 0.02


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
        starts, stops = (thin(points, LINK_LINES) for points in ends)
        starts, stops = np.resize(starts, (LINK_LINES, 3)), np.resize(stops, (LINK_LINES, 3))
        steps = _LINK_STEPS[:, None, None]
        samples = (starts * (1 - steps) + stops * steps).reshape(-1, 3)
        sight = self.cloud.sight(samples)
        met = self.image[sight.pixels]
        between = ~np.isin(met, np.concatenate([self.image[one.pixels], self.image[other.pixels]]))
        if (
            between.mean() < MIN_BETWEEN_SHARE
            or sight.empty.sum() > MAX_EMPTY_SHARE * between.sum()
        ):
            return False
        behind = between & sight.screened & (met > 0)
        if behind.sum() < MIN_HIDDEN_SHARE * between.sum():
            unread = between & ~sight.screened & ~sight.surface
            return bool(
                unread.sum() > MIN_HIDDEN_SHARE * between.sum() and one.gap_m(other) < MAX_UNREAD_M
            )
        # What hides the link must stand before it or over it, not between the two.
        screen, hidden = self.parts[np.bincount(met[behind]).argmax() - 1], samples[behind]
        return bool(
            screen.bottom > np.median(hidden[:, 2]) - SAME_TOP_M
            or screen.share_over(hidden, -SLACK_M) < MAX_SHARE_IN_SCREEN
        )


def _nearest_first(small: Piece, parts: list[Piece]) -> list[int]:
    if not parts:
        return []
    apart_m = np.hypot(*(np.array([part.middle for part in parts]) - small.middle).T)
    gaps_m = apart_m - (np.array([part.length for part in parts]) + small.length) / 2
    return [
        int(index) for index in np.argsort(apart_m)[:MAX_NEIGHBOURS] if gaps_m[index] < MAX_HIDDEN_M
    ]


def _is_speck(part: Piece) -> bool:
    firm = int(part.segment.firm.sum())
    least_m2 = MIN_AREA_M2 if part.plain_color else MIN_TEXTURED_AREA_M2
    return firm < MIN_PIXELS or firm * part.pixel_m**2 < least_m2


def _one_thing(large: Piece, small: Piece, scene: _Scene) -> bool:
    reach_m = HALF_DIAGONAL * (large.length + small.length) + NEAR_M
    near = np.hypot(*(large.middle - small.middle)) < reach_m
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
    if (
        abs(one.top - other.top) > BRIM_STEP_M
        or min(len(one.brim), len(other.brim)) < MIN_BRIM_POINTS
    ):
        return False
    if np.hypot(*(one.middle - other.middle)) > max(one.length, other.length):
        return False
    if max(one.top, other.top) - one.cloud.table_z < BRIM_STEP_M and one.gap_m(other) > NEAR_M:
        # Nothing so low hides its own middle, whatever ring two flat things happen to lie on.
        return False
    brims = [thin(part.brim, BRIM_SAMPLES) for part in (one, other)]
    both = np.concatenate(brims)
    for start in (both, *brims):
        center, radius = fit_circle(start)
        errors = np.abs(np.hypot(*(both - center).T) - radius)
        center, radius = fit_circle(
            both[errors <= np.sort(errors)[int(len(errors) * BRIM_FIT_SHARE)]]
        )
        slack_m = SLACK_M + RING_SLACK_PER_M * radius
        if MIN_MOUTH_RADIUS_M < radius < MAX_RADIUS_PER_LENGTH * max(
            one.length, other.length
        ) and all(
            np.mean(np.abs(np.hypot(*(brim - center).T) - radius) < slack_m) > MIN_RING_SHARE
            for brim in brims
        ):
            mouth = np.array([[*center, max(one.top, other.top) - IN_MOUTH_M]])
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
        large.share_over(small.points) > MIN_SHADED_SHARE
        or small.share_over(large.points) > MIN_SHADED_SHARE
    )


def _scrap(large: Piece, small: Piece) -> bool:
    """A dent, a glint or a flap of a textured thing."""
    limit_m2 = np.clip(SCRAP_SHARE * large.area_m2, SCRAP_M2, MAX_SCRAP_M2)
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
    upright = (
        small.plain_color is not None and small.top - table_z > UPRIGHT_PER_WIDTH * small.width
    )
    if not (
        small.area_m2 < HANDLE_AREA_SHARE * large.area_m2
        and small.width < max(HANDLE_WIDTH_M, HANDLE_WIDTH_SHARE * large.width)
        and small.length < max(HANDLE_LENGTH_M, HANDLE_LENGTH_SHARE * large.length)
        and (small.bottom > table_z + HANDLE_CLEARANCE_M or upright)
        and small.top < large.top + LEVEL_M
    ):
        return False
    if small.plain_color and small.width < THIN_HANDLE_M and large.gap_m(small) < TOUCH_M:
        return True
    body = large.footprint
    return body.round and -HANDLE_INSET_M < body.beyond(small.points).max() < HANDLE_REACH_M


def _feature(large: Piece, small: Piece) -> bool:
    """Whether a part of the same colour is a floor, handle, shoulder or neck of the larger."""
    if small.top < large.top + LEVEL_M and large.share_over(small.points) > MIN_FLOOR_SHARE:
        stacked = (
            small.top < large.bottom + LEVEL_M and small.top - small.bottom > MIN_STACKED_HEIGHT_M
        )
        return not (stacked and large.footprint.shape == "block" and not small.footprint.round)
    lower, upper = sorted((large, small), key=lambda part: part.bottom)
    if (
        lower.footprint.round
        and np.mean(lower.footprint.beyond(upper.points) < SLACK_M) > MIN_NECK_SHARE
    ):
        return upper.bottom < lower.top + NECK_GAP_M
    if large.gap_m(small) > TOUCH_M:
        return False
    return small.area_m2 < SCRAP_M2 or _in_line(large, small)


def _in_line(one: Piece, other: Piece) -> bool:
    """Two lengths of one pen."""
    if max(one.width, other.width) > MAX_ROD_WIDTH_M:
        return False
    xy = np.concatenate([thin(part.points[:, :2], ROD_SAMPLES) for part in (one, other)])
    across_m = np.sqrt(12 * principal_axes(xy)[1][1])
    return bool(across_m < MIN_NAMED_WIDTH_M and abs(one.top - other.top) < SAME_TOP_M)


def _continues(large: Piece, small: Piece, scene: _Scene) -> bool:
    """Whether the two look alike and share a face that runs on, out of sight, between them."""
    if large.likeness(small) < MIN_LINK_LIKENESS:
        return False
    line = np.linspace(large.points.mean(axis=0), small.points.mean(axis=0), LINE_SAMPLES)
    if large.cloud.sight(line).empty.mean() > MAX_EMPTY_LINE_SHARE:
        return False
    if _in_line(large, small):
        return scene.hides_link(large, small, (_spine(large), _spine(small)))
    return any(scene.hides_link(large, small, faces) for faces in _shared_faces(large, small))


def _shared_faces(large: Piece, small: Piece) -> Iterator[tuple[Array, Array]]:
    """The pairs of their faces that lie in one plane."""
    for normal, face in large.faces:
        for other_normal, other_face in small.faces:
            if abs(normal @ other_normal) < MIN_PARALLEL:
                continue
            step = other_face.mean(axis=0) - face.mean(axis=0)
            if abs(step @ normal) < SLACK_M + FACE_SLACK_PER_M * np.linalg.norm(step):
                yield face, other_face


def _spine(part: Piece) -> Array:
    return (part.points + part.points.mean(axis=0)) / 2
