"""Splits what stands on the table into objects, with no model of any of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.core.world import MAX_OBJECTS
from planner_loop_ros.perception.cloud import SQUARE, Cloud
from planner_loop_ros.perception.creases import convex_parts, creases
from planner_loop_ros.perception.joins import join
from planner_loop_ros.perception.paint import plain_regions
from planner_loop_ros.perception.patch import MIN_PIXELS, Patch
from planner_loop_ros.perception.pinhole import Array

MARGIN_PX = 4
MAX_SEGMENTS = 3 * MAX_OBJECTS


@dataclass(frozen=True, eq=False)
class Segment:
    """The pixels of one object, and the point that each shows."""

    rows: Array
    cols: Array
    points: Array
    firm: Array
    """False at the outline where depth is doubtful; those points are not measured."""

    def only(self, chosen: Array) -> "Segment":
        return Segment(self.rows[chosen], self.cols[chosen], self.points[chosen], self.firm[chosen])

    def extent(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom in the image; the last two are just outside."""
        rows, cols = self.rows, self.cols
        return int(cols.min()), int(rows.min()), int(cols.max()) + 1, int(rows.max()) + 1

    def firm_points(self) -> Array:
        return self.points[self.firm] if self.firm.sum() >= MIN_PIXELS else self.points

    def __add__(self, other: "Segment") -> "Segment":
        return Segment(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )


def segment(cloud: Cloud, clutter: Array) -> list[Segment]:
    """One segment for each object among the `clutter` pixels."""
    _, heaps, stats, _ = cv2.connectedComponentsWithStats(clutter.view(np.uint8))
    segments = []
    for heap in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= MIN_PIXELS) + 1:
        left, top, width, height, _ = stats[heap]
        window = np.s_[
            max(top - MARGIN_PX, 0) : min(top + height + MARGIN_PX, heaps.shape[0]),
            max(left - MARGIN_PX, 0) : min(left + width + MARGIN_PX, heaps.shape[1]),
        ]
        patch = Patch(cloud, window, heaps[window] == heap)
        firm = _firm(patch)
        for mask in _split(patch):
            if (mask & firm).sum() >= patch.min_pixels:
                rows, cols = np.nonzero(mask)
                points = patch.points[rows, cols]
                segments.append(Segment(rows + patch.top, cols + patch.left, points, firm[mask]))
        if len(segments) > MAX_SEGMENTS:
            raise too_many(len(segments))
    return segments


def too_many(count: int) -> Fault:
    return Fault(f"the camera sees at least {count} objects; the limit is {MAX_OBJECTS}")


def segment_image(segments: list[Segment], shape: tuple[int, ...]) -> Array:
    """Each pixel's index in `segments` plus one, or 0."""
    image = np.zeros(shape, np.uint16)
    for index, found in enumerate(segments):
        image[found.rows, found.cols] = index + 1
    return image


def _split(patch: Patch) -> list[Array]:
    cuts = creases(patch)
    if regions := plain_regions(patch, patch.mask):
        return [
            mask
            for region in regions
            for mask in join(patch, convex_parts(patch, region, cuts), plain=True)
        ]
    return join(patch, convex_parts(patch, patch.mask, cuts), plain=False)


def _firm(patch: Patch) -> Array:
    """Pixels with at least three neighbours at nearly their own depth."""
    height, width = patch.mask.shape
    padded = np.pad(patch.depth_m * patch.mask, 1)
    near_m = 2 * patch.pixel_m + patch.cloud.noise_m / 2
    count = np.zeros(patch.mask.shape, np.uint8)
    for row, col in np.argwhere(SQUARE):
        count += cv2.absdiff(padded[row : row + height, col : col + width], patch.depth_m) < near_m
    return count > 3
