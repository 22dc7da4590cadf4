"""Which readings are the arm or the cell's fixtures, and so not objects."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from planner_loop_ros.core.layout import RIM_THICKNESS_M, Area, Layout
from planner_loop_ros.perception.cloud import SQUARE, Cloud
from planner_loop_ros.perception.colors import tint
from planner_loop_ros.perception.pinhole import NEAREST_M, Array, pixels_of, project

_AXES = np.array([axis for axis in itertools.product((-1, 0, 1), repeat=3) if axis > (0, 0, 0)])
_AXES = _AXES / np.linalg.norm(_AXES, axis=1, keepdims=True)
OTHER_TINT = 0.45


def beyond(area: Area, points: Array) -> Array:
    """How far outside the area each point is; negative inside."""
    return np.maximum(
        np.abs(points[:, 0] - area.at[0]) - area.size[0] / 2,
        np.abs(points[:, 1] - area.at[1]) - area.size[1] / 2,
    )


def beyond_cell(layout: Layout, points: Array) -> Array:
    """How far each point is outside the desk region and every place."""
    return np.min([beyond(area, points) for area in (layout.desk, *layout.places.values())], axis=0)


def arm_mask(cloud: Cloud, hulls: Sequence[Array], padding_m: float) -> Array:
    """Readings in a padded hull. What merely lies before or behind the arm is kept."""
    mask = np.zeros_like(cloud.raised)
    for hull in hulls:
        rows, cols = _pixels_near(cloud, hull, padding_m, mask)
        if not len(rows):
            continue
        # Slabs along 13 of the hull's own directions fit it closely, whatever its vertex count.
        axes = (_AXES @ np.linalg.eigh(np.cov(hull.T))[1].T).astype(np.float32)
        extent, along = axes @ hull.T, axes @ cloud.points(rows, cols).T
        low = extent.min(axis=1, keepdims=True) - padding_m
        high = extent.max(axis=1, keepdims=True) + padding_m
        inside = ((along >= low) & (along <= high)).all(axis=0)
        mask[rows[inside], cols[inside]] = True
    return mask


def _pixels_near(cloud: Cloud, hull: Array, padding_m: float, done: Array) -> tuple[Array, Array]:
    at, depth_m = project(hull, cloud.intrinsics, cloud.pose)
    if depth_m.max() < NEAREST_M:
        return np.empty(0, int), np.empty(0, int)
    if depth_m.min() < 3 * NEAREST_M:
        return pixels_of(cloud.raised & ~done & (cloud.depth_m < depth_m.max() + padding_m))
    padding_px = padding_m * cloud.focal_px / depth_m.min()
    corners = padding_px * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    outline = cv2.convexHull(at.astype(np.float32)) + corners
    outline = cv2.convexHull(np.rint(outline).astype(np.int32).reshape(-1, 2))[:, 0]
    left, top = np.maximum(outline.min(axis=0), 0)
    right, bottom = np.maximum(outline.max(axis=0) + 1, 0)
    window = np.s_[top:bottom, left:right]
    covered = np.zeros(done[window].shape, np.uint8)
    if covered.size:
        cv2.fillConvexPoly(covered, (outline - (left, top)).astype(np.int32), (1,))
    rows, cols = pixels_of(covered.view(bool) & cloud.raised[window] & ~done[window])
    return rows + top, cols + left


def clutter_mask(cloud: Cloud, layout: Layout, skip: Array, pad_m: float, reach_m: float) -> Array:
    """What stands above the table within `reach_m` of the cell, less `skip` and the fixtures."""
    rows, cols = pixels_of(cloud.raised & ~skip)
    points = cloud.points(rows, cols)
    keep = beyond_cell(layout, points) < reach_m
    pad_m += cloud.noise_m
    zones = [
        (np.abs(beyond(place, points) - RIM_THICKNESS_M / 2) < RIM_THICKNESS_M / 2 + pad_m)
        & (points[:, 2] < cloud.table_z + place.rim + 0.002 + cloud.min_height_m)
        for place in layout.places.values()
        if place.rim > 0
    ]
    zones += [
        (np.abs(points - box.at) < np.divide(box.size, 2) + pad_m).all(axis=1)
        for box in layout.obstacles.values()
    ]
    for zone in zones:
        if zone.any():
            keep[zone] &= _foreign(cloud, rows[zone], cols[zone])
    mask = np.zeros_like(skip)
    mask[rows[keep], cols[keep]] = True
    return mask


def _foreign(cloud: Cloud, rows: Array, cols: Array) -> Array:
    """Of the pixels at a fixture, the solid patches of another colour: things lying against it."""
    tints = tint(cloud.color[rows, cols])
    differs = np.abs(tints - complex(np.median(tints.real), np.median(tints.imag))) > OTHER_TINT
    if differs.mean() > 0.35:  # The fixture has no one colour to tell it by.
        return np.zeros_like(differs)
    rows, cols = rows - rows.min() + 1, cols - cols.min() + 1
    image = np.zeros((rows.max() + 2, cols.max() + 2), np.uint8)
    image[rows, cols] = differs
    return cv2.morphologyEx(image, cv2.MORPH_OPEN, SQUARE)[rows, cols] > 0
