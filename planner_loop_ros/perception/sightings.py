"""Segments as measured objects: how big, what colour, and what each rests on."""

from dataclasses import dataclass

import numpy as np

from planner_loop_ros.core.layout import DESK
from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.perception.cloud import Cloud
from planner_loop_ros.perception.colors import color_name
from planner_loop_ros.perception.pinhole import Array
from planner_loop_ros.perception.segment import Segment, thin
from planner_loop_ros.perception.shapes import Footprint, complete_under, fit_footprint

MAX_POINTS = 400
CONTACT_M = 0.008


@dataclass(eq=False)
class Sighting:
    """One object in one frame, before it has an identity."""

    segment: Segment
    footprint: Footprint
    color: str
    points: Array
    base: float
    rests_on: "Sighting | None" = None
    floating: bool = False

    def seen_as(self, object_id: str, support: str = DESK) -> SeenObject:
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


def measure(cloud: Cloud, segment: Segment) -> Sighting:
    points = segment.firm_points(700)
    rows, cols = thin(segment.rows, 500), thin(segment.cols, 500)
    pixel_m = float(cloud.depth_m[rows, cols].mean()) / cloud.focal_px
    footprint = fit_footprint(points, pixel_m, cloud.noise_m)
    color = color_name(cloud.color[rows, cols])
    return Sighting(segment, footprint, color, thin(points, MAX_POINTS), cloud.table_z)


def footprint_of(seen: SeenObject) -> Footprint:
    length, width, _ = seen.size
    center = np.array(seen.center[:2])
    return Footprint(seen.shape, center, length, width, seen.yaw, seen.top, seen.bottom)


def settle(cloud: Cloud, sightings: list[Sighting]) -> None:
    """Works out what each rests on. A base that is out of sight is taken to reach its support."""
    for upper in sorted(sightings, key=lambda sighting: -sighting.footprint.top):
        box = upper.footprint
        near = [
            other
            for other in sightings
            if other is not upper
            and np.hypot(*(other.footprint.center - box.center))
            < other.footprint.length + box.length
        ]
        carriers = [other for other in near if _carries(other.footprint, upper)]
        upper.rests_on = max(carriers, key=lambda other: other.footprint.top, default=None)
        upper.base = upper.rests_on.footprint.top if upper.rests_on else cloud.table_z
        upper.floating = _gap_under(cloud, box, upper.base)
        vessel = next((other for other in near if _contains(other.footprint, box)), None)
        if upper.floating:
            upper.rests_on, upper.base = None, box.lowest
        elif lower := upper.rests_on:
            lower.footprint = complete_under(lower.footprint, box, cloud.pose[:2, 3])
        else:
            upper.rests_on = vessel


def _carries(lower: Footprint, upper: Sighting) -> bool:
    box, height = upper.footprint, lower.top - lower.lowest
    if lower.top > min(box.lowest + CONTACT_M / 2, box.top - 0.003):
        return False
    if lower.beyond(box.center) < 0:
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


def _gap_under(cloud: Cloud, box: Footprint, base: float) -> bool:
    if box.lowest - base < 1.5 * CONTACT_M:
        return False
    heights = np.linspace(base + CONTACT_M / 2, box.lowest - CONTACT_M / 2, 8)
    column = np.column_stack([np.tile(box.center, (len(heights), 1)), heights])
    return bool(cloud.sight(column).empty.sum() >= 2)
