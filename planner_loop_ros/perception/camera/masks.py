"""Which readings are the arm or the cell's fixtures, and so not objects."""

import itertools
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from planner_loop_ros.core.world.layout import RIM_THICKNESS_M, Area, Layout
from planner_loop_ros.perception.camera.cloud import SQUARE, Cloud
from planner_loop_ros.perception.geometry import (
    NEAREST_M,
    Array,
    pixels_of,
    principal_axes,
    project,
)
from planner_loop_ros.perception.naming.colors import tint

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
    left = cloud.raised.copy()
    for hull in hulls:
        window = _window(cloud, hull, padding_m)
        if not left[window].any():
            continue
        rows, cols = pixels_of(left[window])
        rows, cols = rows + window[0].start, cols + window[1].start
        # Slabs along 13 of the hull's own directions fit it closely, whatever its vertex count.
        axes = (_AXES @ principal_axes(hull)[2]).astype(np.float32)
        extent = axes @ hull.T.astype(np.float32)
        low, high = extent.min(axis=1, keepdims=True), extent.max(axis=1, keepdims=True)
        away = np.abs(axes @ cloud.points(rows, cols).T - (high + low) / 2)
        inside = (away <= (high - low) / 2 + padding_m).all(axis=0)
        left[rows[inside], cols[inside]] = False
    return cloud.raised ^ left


def _window(cloud: Cloud, hull: Array, padding_m: float) -> tuple[slice, slice]:
    """The part of the image that the padded hull can reach."""
    at, depth_m = project(hull, cloud.intrinsics, cloud.pose)
    nearest_m = depth_m.min()
    if nearest_m < 3 * NEAREST_M:
        end = None if depth_m.max() > 0 else 0
        return np.s_[0:end, 0:end]
    left, top, width, height = cv2.boundingRect(at.astype(np.float32, order="C"))
    pad = round(1.5 * padding_m * cloud.focal_px / nearest_m)
    return np.s_[
        max(top - pad, 0) : max(top + height + pad, 0),
        max(left - pad, 0) : max(left + width + pad, 0),
    ]


def clutter_mask(cloud: Cloud, layout: Layout, skip: Array, pad_m: float, reach_m: float) -> Array:
    """What stands above the table within `reach_m` of the cell, less `skip` and the fixtures."""
    rows, cols = pixels_of(cloud.raised & ~skip)
    points = cloud.points(rows, cols)
    keep = beyond_cell(layout, points) < reach_m
    pad_m += cloud.noise_m
    zones: list[Any] = [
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
