"""Segments as measured objects: how big, what colour, and what each rests on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.core.world.space import no_points
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.appearance import Appearance
from planner_loop_ros.perception.naming.colors import color_name
from planner_loop_ros.perception.segmentation.piece import Piece
from planner_loop_ros.perception.segmentation.segment import Segment, segment_image, thin, unite
from planner_loop_ros.perception.segmentation.shapes import Footprint, complete_under, deepened

MAX_POINTS = 1200
CONTACT_M = 0.008
MIN_GAP_M = 0.018
ALOFT_M = 0.03
_SCREENED_SHARE = 0.03
_STICKS_OUT_M, _STRAY_SHARE = 0.004, 0.01
_BULK_POINTS, _BULK_M = 150, 0.025
_FAR_POINTS, _UPRIGHT_ASPECT = 500, 1.3
_UNDER_TOP_M, _COVERS_M = 0.005, 0.005
_OVER_BOX = np.mgrid[-0.4:0.4:4j, -0.4:0.4:4j].reshape(2, -1).T
_AROUND = np.array([[-3], [3], [0], [0]])


@dataclass(eq=False)
class Sighting:
    """One object in one frame, before it has an identity."""

    piece: Piece
    footprint: Footprint
    color: str
    points: Array
    base: float
    screened: bool
    """Something nearer borders it, so there may be more of it than shows."""
    rests_on: "Sighting | None" = None
    floating: bool = False
    behind_arm: bool = False
    """The arm hides a part of it, which another pose would show."""
    remembered: bool = False
    """Its footprint is from an earlier and fuller view."""
    arrived: bool = False
    """It is where there was nothing before, as opposed to having come into view."""
    far_side: Array = no_points()
    """Where its surface probably runs on, out of sight."""
    parts: tuple["Sighting", ...] = ()
    """The pieces that it was joined from, if several."""

    @property
    def segment(self) -> Segment:
        return self.piece.segment

    @property
    def appearance(self) -> Appearance:
        return self.piece.appearance

    @property
    def sides(self) -> Array:
        box = self.footprint
        return np.sort([box.length, box.width, box.top - self.base])

    @property
    def regular(self) -> bool:
        return self.footprint.shape != "object"

    @property
    def aloft(self) -> bool:
        """Nothing of it is seen near its support, whether or not the gap is."""
        return self.floating or self.footprint.lowest > self.base + ALOFT_M

    def seen_as(self, object_id: str, support: str | None = DESK) -> SeenObject:
        box = self.footprint
        height = max(box.top - self.base, 0.001)
        return SeenObject(
            object_id,
            self.color,
            box.shape,
            (float(box.center[0]), float(box.center[1]), float(box.top - height / 2)),
            (float(box.length), float(box.width), float(height)),
            float(box.yaw),
            support=None if self.floating else support,
            points=np.vstack([self.points, self.far_side]),
        )


def measure(piece: Piece, known: Footprint | None = None) -> Sighting:
    """A `known` footprint is not fitted again."""
    cloud, segment, colors = piece.cloud, piece.segment, piece.cloud.color[piece.pixels]
    screened = share_screened(cloud, segment, cloud.raised) > _SCREENED_SHARE
    return Sighting(
        *(piece, known or piece.footprint, color_name(colors)),
        *(segment.firm_points(MAX_POINTS), cloud.table_z),
        screened or segment.cut_off(cloud.valid.shape),
        remembered=known is not None,
    )


def joined(sightings: Sequence[Sighting]) -> Sighting:
    if len(sightings) == 1:
        return sightings[0]
    whole = measure(Piece(sightings[0].piece.cloud, unite([s.segment for s in sightings])))
    whole.parts = tuple(part for each in sightings for part in each.parts or (each,))
    whole.behind_arm = any(each.behind_arm for each in sightings)
    whole.screened |= whole.behind_arm
    whole.arrived = any(each.arrived for each in sightings)
    return whole


def completed(cloud: Cloud, box: Footprint, width: float) -> Footprint:
    """Widened to what is known of it, on the side where the camera has seen least empty space."""
    camera = cloud.pose[:2, 3]
    options = [deepened(box, width, away) for away in (camera, 2 * box.center - camera)]

    def seen_empty(option: Footprint) -> float:
        xy = (_OVER_BOX * (option.length, option.width)) @ option.axes + option.center
        under_top = np.full(len(xy), box.top - _UNDER_TOP_M)
        return cloud.sight(np.column_stack([xy, under_top])).empty.mean()

    return min(options, key=seen_empty)


def add_far_side(cloud: Cloud, sighting: Sighting) -> None:
    """Completes an irregular thing where it hides itself, and grows its box around all of it.

    The far side is taken to mirror the near one about its top.
    """
    box, points = sighting.footprint, sighting.piece.points
    top = points[points[:, 2] > box.top - CONTACT_M, :2]
    to_top = (top.min(axis=0) + top.max(axis=0)) / 2 - points[:, :2]
    away = box.center - cloud.pose[:2, 3]
    along_sight = np.outer(to_top @ away / (away @ away + 1e-9), away)
    # What lies on its side can have its top anywhere along it.
    lying = box.top - sighting.base < _UPRIGHT_ASPECT * box.length
    ways = (to_top, along_sight) if lying else (to_top,)
    mirrored = np.vstack(
        [np.column_stack([points[:, :2] + 2 * way, points[:, 2]]) for way in ways]
    ).astype(np.float32)
    sight, own = cloud.sight(mirrored), segment_image([sighting.segment], cloud.valid.shape) > 0
    hidden = mirrored[sight.screened & own[sight.pixels]]
    sighting.far_side = thin(hidden, _FAR_POINTS)
    xy = np.ascontiguousarray(np.vstack([points, hidden])[:, :2], np.float32)
    if np.mean(box.beyond(xy) > _STICKS_OUT_M) >= _STRAY_SHARE:
        middle, (length, width), degrees = cv2.minAreaRect(xy)
        yaw = math.radians(degrees)
        box = replace(box, center=np.array(middle), length=length, width=width, yaw=yaw)
        sighting.footprint = box.tidy()


def share_screened(cloud: Cloud, segment: Segment, screens: Array) -> float:
    """How much of the segment lies next to a nearer pixel of `screens`."""
    rows, cols = thin(segment.rows, 200), thin(segment.cols, 200)
    height, width = cloud.valid.shape

    def around(reach: int | Array) -> tuple[Array, Array]:
        rows_by, cols_by = rows + reach * _AROUND, cols + reach * _AROUND[::-1]
        return rows_by.clip(0, height - 1), cols_by.clip(0, width - 1)

    # A face seen edge-on gives no depth, so look past it for the thing that it belongs to.
    beside = around(np.where(cloud.valid[around(1)], 1, 2))
    depth_m = cloud.depth_m[rows, cols]
    nearer = screens[beside] & (cloud.depth_m[beside] < depth_m - cloud.step_m(depth_m))
    own = np.zeros_like(cloud.valid)
    own[segment.rows, segment.cols] = True
    nearer &= ~own[beside]
    return float(nearer.any(axis=0).mean())


def footprint_of(seen: SeenObject) -> Footprint:
    length, width, _ = seen.size
    center = np.array(seen.center[:2])
    return Footprint(seen.shape, center, length, width, seen.yaw, seen.top, seen.bottom)


def settle(cloud: Cloud, sightings: list[Sighting]) -> None:
    """Works out what each rests on. A base that is out of sight is taken to reach its support."""
    for upper in sorted(sightings, key=lambda sighting: -sighting.footprint.top):
        box, at = upper.footprint, upper.footprint.center.tolist()
        near = [
            other
            for other in sightings
            if other is not upper
            and math.dist(other.footprint.center.tolist(), at) < other.footprint.length + box.length
        ]
        carriers = [other for other in near if carries(other.footprint, upper)]
        upper.rests_on = max(carriers, key=lambda other: other.footprint.top, default=None)
        upper.base = upper.rests_on.footprint.top if upper.rests_on else cloud.table_z
        upper.floating = _gap_under(cloud, upper)
        vessel = next((other for other in near if _contains(other.footprint, box)), None)
        if upper.floating:
            # It may lie across something that is not under its middle.
            props = (other for other in near if _props_up(other, upper))
            upper.rests_on, upper.base = next(props, None), box.lowest
            upper.floating = upper.rests_on is None
        elif lower := upper.rests_on:
            if not lower.remembered:
                lower.footprint = complete_under(lower.footprint, box, cloud.pose[:2, 3])
        else:
            upper.rests_on = vessel


def carries(lower: Footprint, upper: Sighting) -> bool:
    box, height = upper.footprint, lower.top - lower.lowest
    under_middle = lower.beyond(box.center) < 0
    # Where two faces are flush, the edge between their colours is seen a little too high.
    blur_m = 1.5 * CONTACT_M if under_middle and not _contains(lower, box) else CONTACT_M / 2
    if lower.top > min(box.lowest + blur_m, box.top - 0.003):
        return False
    if under_middle:
        return True
    # Of a covered block only the near faces show, right under those of the block on top.
    only_faces = lower.width < 0.7 * height or lower.beyond(box.center) < 0.2 * box.width
    touching = box.lowest - lower.top < 1.5 * CONTACT_M
    return bool(only_faces and touching and np.mean(lower.beyond(upper.points) < CONTACT_M) > 0.1)


def _props_up(lower: Sighting, upper: Sighting) -> bool:
    grounded = lower.footprint.lowest < upper.footprint.lowest - CONTACT_M
    return grounded and not lower.aloft and lower.piece.gap_m(upper.piece) < CONTACT_M


def _contains(vessel: Footprint, box: Footprint) -> bool:
    return bool(
        vessel.shape == "object"
        and vessel.width > max(1.2 * box.width, 0.04)
        and vessel.beyond(box.center) < -0.2 * vessel.width
        and vessel.lowest < box.lowest + CONTACT_M
    )


def _under_bulk(points: Array) -> Array:
    """The x and y of the point that has most of the others near it, seen from above."""
    xy = thin(points[:, :2], _BULK_POINTS)
    return xy[(np.linalg.norm(xy[:, None] - xy, axis=2) < _BULK_M).sum(axis=1).argmax()]


def _gap_under(cloud: Cloud, sighting: Sighting) -> bool:
    """Whether the camera sees under its middle, or under most of its lowest edge."""
    box = sighting.footprint
    if box.lowest - sighting.base < MIN_GAP_M:
        return False
    edge = thin(sighting.points[np.argsort(sighting.points[:, 2])[:24], :2], 8)
    # The middle of a bent thing's box can lie beside it, where the table shows anyway.
    covers = np.hypot(*(sighting.points[:, :2] - box.center).T).min() < _COVERS_M
    middle = box.center if covers or box.round else _under_bulk(sighting.points)
    spots = np.vstack([middle, edge])
    heights = np.linspace(sighting.base + CONTACT_M / 2, box.lowest - CONTACT_M / 2, 8)
    columns = np.column_stack([spots.repeat(len(heights), axis=0), np.tile(heights, len(spots))])
    clear = cloud.sight(columns).empty.reshape(len(spots), -1).sum(axis=1)
    # The lowest that shows may be a mug's handle, or the bulge of a tin on its side.
    overhang = box.round or box.lowest - sighting.base < 0.55 * (box.top - sighting.base)
    return bool(clear[0] >= 2 or (not overhang and np.mean(clear[1:] >= 6) > 0.7))
