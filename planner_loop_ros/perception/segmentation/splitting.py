"""Splits what stands on the table into objects, with no model of any of them."""

from collections.abc import Iterator

import cv2
import numpy as np

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.core.world import MAX_OBJECTS
from planner_loop_ros.perception.camera.cloud import SQUARE, Cloud
from planner_loop_ros.perception.camera.holes import SAME_COLOR
from planner_loop_ros.perception.geometry import Array, pixels_of
from planner_loop_ros.perception.segmentation.color_regions import PlainColor, plain_regions
from planner_loop_ros.perception.segmentation.creases import convex_parts, creases
from planner_loop_ros.perception.segmentation.joins import join
from planner_loop_ros.perception.segmentation.patch import MIN_PIXELS, Patch, pad
from planner_loop_ros.perception.segmentation.piece import Piece
from planner_loop_ros.perception.segmentation.segment import Segment, thin
from planner_loop_ros.perception.segmentation.waists import split_at_waist

MARGIN_PX = 4
MAX_PARTS = 5 * MAX_OBJECTS
WARP_PER_M2 = 0.008
"""Depth cameras bend a flat table by up to this, times the distance squared."""
MAX_TALL_SHARE, MAX_ODD_SHARE = 0.05, 0.3
"""Of a swelling's pixels, how many may be higher than a warp, or unlike the table."""
MIN_ALIKE_SHARE = 0.25
COLOR_SAMPLES = 60
WARP_PER_MIN_HEIGHT = 2
FIRM_SLOPE, FIRM_NEIGHBOURS = 2.5, 3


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
    return [half for piece in join(cloud, parts) for half in split_at_waist(piece)]


def segment_of(cloud: Cloud, rows: Array, cols: Array) -> Segment:
    """These pixels as one segment, uncut."""
    top, left = max(rows.min() - MARGIN_PX, 0), max(cols.min() - MARGIN_PX, 0)
    bottom, right = np.minimum(np.add((rows.max(), cols.max()), MARGIN_PX), cloud.valid.shape)
    mask, within = np.zeros((bottom - top, right - left), bool), (rows - top, cols - left)
    mask[within] = True
    patch = Patch(cloud, np.s_[top:bottom, left:right], mask)
    return Segment(rows, cols, patch.points[within], _firm(patch)[within])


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
    """A low swelling with the colour of the table around it, or of a good part of that."""
    heights_m = cloud.height_m[window][mask]
    bend_m = WARP_PER_M2 * cloud.depth_m[window][mask].mean() ** 2
    if np.mean(heights_m > max(bend_m, WARP_PER_MIN_HEIGHT * cloud.min_height_m)) > MAX_TALL_SHARE:
        return False
    around = cloud.valid[window] & ~cloud.raised[window]
    around &= cv2.dilate(mask.view(np.uint8), SQUARE, iterations=MARGIN_PX // 2) == 0
    if not around.any():
        return False
    color = cloud.color[window]
    own, table = (thin(color[at], COLOR_SAMPLES).astype(np.int16) for at in (mask, around))
    alike = np.abs(own[:, None] - table).sum(axis=2) <= SAME_COLOR
    return bool(np.mean(alike.mean(axis=1) < MIN_ALIKE_SHARE) < MAX_ODD_SHARE)


def _split(patch: Patch) -> Iterator[tuple[Array, PlainColor | None]]:
    cuts = creases(patch)
    if regions := plain_regions(patch, patch.mask):
        for region, plain_color in regions:
            yield from ((mask, plain_color) for mask in convex_parts(patch, region, cuts))
        return
    for mask in convex_parts(patch, patch.mask, cuts):
        if not np.array_equal(mask, patch.mask) and (regions := plain_regions(patch, mask)):
            yield from regions
        else:
            yield mask, None


def _firm(patch: Patch) -> Array:
    """Pixels with enough neighbours at nearly their own depth, or on their own slope."""
    depth_m, (height, width) = patch.depth_m, patch.mask.shape
    padded = pad(depth_m * patch.mask, 1)
    near_m = FIRM_SLOPE * patch.pixel_m + patch.cloud.noise_m / 2
    count = np.zeros(patch.mask.shape, np.uint8)
    for row, col in ((0, 0), (0, 1), (0, 2), (1, 0)):
        before = padded[row:, col:][:height, :width] - depth_m
        after = padded[2 - row :, 2 - col :][:height, :width] - depth_m
        sloping = np.abs(before + after) < near_m
        count += sloping | (np.abs(before) < near_m)
        count += sloping | (np.abs(after) < near_m)
    return count >= FIRM_NEIGHBOURS
