"""Segments as measured objects: how big, what colour, and what each rests on."""

import math
from dataclasses import dataclass

import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.colors import color_name
from planner_loop_ros.perception.segmentation.piece import Piece
from planner_loop_ros.perception.segmentation.segment import Segment, thin
from planner_loop_ros.perception.segmentation.shapes import Footprint, complete_under

MAX_POINTS = 400
CONTACT_M = 0.008
MIN_GAP_M = 0.018
ALOFT_M = 0.03
_AROUND = np.array([[-3], [3], [0], [0]])


@dataclass(eq=False)
class Sighting:
    """One object in one frame, before it has an identity."""

    segment: Segment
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
            points=self.points,
        )


def measure(part: Piece) -> Sighting:
    color, points = color_name(part.cloud.color[part.pixels]), thin(part.points, MAX_POINTS)
    screened = share_screened(part.cloud, part.segment, part.cloud.raised) > 0.03
    screened |= part.segment.cut_off(part.cloud.valid.shape)
    return Sighting(part.segment, part.footprint, color, points, part.cloud.table_z, screened)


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
            upper.rests_on, upper.base = None, box.lowest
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


def _contains(vessel: Footprint, box: Footprint) -> bool:
    return bool(
        vessel.shape == "object"
        and vessel.width > max(1.2 * box.width, 0.04)
        and vessel.beyond(box.center) < -0.2 * vessel.width
        and vessel.lowest < box.lowest + CONTACT_M
    )


def _gap_under(cloud: Cloud, sighting: Sighting) -> bool:
    """Whether the camera sees under its middle, or under most of its lowest edge."""
    box = sighting.footprint
    if box.lowest - sighting.base < MIN_GAP_M:
        return False
    edge = thin(sighting.points[np.argsort(sighting.points[:, 2])[:24], :2], 8)
    spots = np.vstack([box.center, edge])
    heights = np.linspace(sighting.base + CONTACT_M / 2, box.lowest - CONTACT_M / 2, 8)
    columns = np.column_stack([spots.repeat(len(heights), axis=0), np.tile(heights, len(spots))])
    clear = cloud.sight(columns).empty.reshape(len(spots), -1).sum(axis=1)
    # The lowest that shows may be a mug's handle, or the bulge of a tin on its side.
    overhang = box.round or box.lowest - sighting.base < 0.55 * (box.top - sighting.base)
    return bool(clear[0] >= 2 or (not overhang and np.mean(clear[1:] >= 6) > 0.7))
