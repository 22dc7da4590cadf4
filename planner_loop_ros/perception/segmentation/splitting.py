"""Splits what stands on the table into objects, with no model of any of them."""

from collections.abc import Iterator

import cv2
import numpy as np

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.core.world import MAX_OBJECTS
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.camera.holes import SAME_COLOR
from planner_loop_ros.perception.geometry import Array, pixels_of
from planner_loop_ros.perception.segmentation.color_regions import PlainColor, plain_regions
from planner_loop_ros.perception.segmentation.creases import convex_parts, creases
from planner_loop_ros.perception.segmentation.joins import join
from planner_loop_ros.perception.segmentation.patch import MIN_PIXELS, Patch, pad
from planner_loop_ros.perception.segmentation.piece import Piece
from planner_loop_ros.perception.segmentation.segment import Segment

MARGIN_PX = 4
MAX_PARTS = 5 * MAX_OBJECTS
WARP_PER_M2 = 0.008
"""Depth cameras bend a flat table by up to this, times the distance squared."""


def find_objects(cloud: Cloud, clutter: Array) -> list[Piece]:
    """One part for each object among the `clutter` pixels."""
    parts = []
    for patch in _heaps(cloud, clutter):
        firm = _firm(patch)
        for mask, plain_color in _split(patch):
            rows, cols = pixels_of(mask)
            found = Segment(
                rows + patch.top, cols + patch.left, patch.points[rows, cols], firm[mask]
            )
            parts.append(Piece(cloud, found, plain_color))
        if len(parts) > MAX_PARTS:
            raise Fault(f"the desk is too cluttered; the limit is {MAX_OBJECTS} objects")
    return join(cloud, parts)


def check_count(count: int) -> None:
    if count > MAX_OBJECTS:
        raise Fault(f"the camera sees {count} objects; the limit is {MAX_OBJECTS}")


def _heaps(cloud: Cloud, clutter: Array) -> Iterator[Patch]:
    """The groups of pixels that touch in the image."""
    outlines, nesting = cv2.findContours(
        clutter.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
    )
    for index, outline in enumerate(outlines):
        left, top, width, height = cv2.boundingRect(outline)
        if width * height < MIN_PIXELS or nesting[0, index, 3] >= 0:
            continue
        window = np.s_[
            max(top - MARGIN_PX, 0) : min(top + height + MARGIN_PX, clutter.shape[0]),
            max(left - MARGIN_PX, 0) : min(left + width + MARGIN_PX, clutter.shape[1]),
        ]
        labels = cv2.connectedComponents(clutter[window].astype(np.uint8))[1]
        col, row = outline[0, 0] - (window[1].start, window[0].start)
        mask = labels == labels[row, col]
        if mask.sum() >= MIN_PIXELS and not _is_warp(cloud, window, mask):
            yield Patch(cloud, window, mask)


def _is_warp(cloud: Cloud, window: tuple[slice, slice], mask: Array) -> bool:
    """A low swelling with the colour of the table around it."""
    limit_m = max(WARP_PER_M2 * cloud.depth_m[window][mask].mean() ** 2, 2 * cloud.min_height_m)
    around = cloud.valid[window] & ~cloud.raised[window]
    if np.mean(cloud.height_m[window][mask] > limit_m) > 0.05 or not around.any():
        return False
    color = cloud.color[window]
    contrast = np.abs(color[mask] - np.median(color[around], axis=0)).sum(axis=1)
    return bool(np.mean(contrast > SAME_COLOR) < 0.3)


def _split(patch: Patch) -> Iterator[tuple[Array, PlainColor | None]]:
    cuts = creases(patch)
    if regions := plain_regions(patch, patch.mask):
        for region, plain_color in regions:
            yield from ((mask, plain_color) for mask in convex_parts(patch, region, cuts))
        return
    for mask in convex_parts(patch, patch.mask, cuts):
        if regions := plain_regions(patch, mask):
            yield from regions
        else:
            yield mask, None


def _firm(patch: Patch) -> Array:
    """Pixels with at least three neighbours at nearly their own depth, or on their own slope."""
    depth_m, (height, width) = patch.depth_m, patch.mask.shape
    padded = pad(depth_m * patch.mask, 1)
    near_m = 2.5 * patch.pixel_m + patch.cloud.noise_m / 2
    count = np.zeros(patch.mask.shape, np.uint8)
    for row, col in ((0, 0), (0, 1), (0, 2), (1, 0)):
        before = padded[row:, col:][:height, :width] - depth_m
        after = padded[2 - row :, 2 - col :][:height, :width] - depth_m
        sloping = np.abs(before + after) < near_m
        count += sloping | (np.abs(before) < near_m)
        count += sloping | (np.abs(after) < near_m)
    return count >= 3
