"""Fills small gaps in depth where colour shows that one surface runs across them."""

import cv2
import numpy as np

from planner_loop_ros.perception.geometry import Array

MAX_GAP_PX = 7
SAME_COLOR = 45
"""The most that the three channels may differ by, in sum."""
MAX_SLOPE = 2.5


def fill_holes(depth_m: Array, color: Array, focal_px: float) -> Array:
    """Wider gaps, and those of another colour, stay unknown: something may be in them."""
    valid = (depth_m > 0).view(np.uint8)
    if valid.all():
        return depth_m
    kernel = np.ones((MAX_GAP_PX, MAX_GAP_PX), np.uint8)
    narrow = cv2.morphologyEx(valid, cv2.MORPH_CLOSE, kernel) > valid
    narrow[:MAX_GAP_PX] = narrow[-MAX_GAP_PX:] = False
    narrow[:, :MAX_GAP_PX] = narrow[:, -MAX_GAP_PX:] = False
    holes = np.flatnonzero(narrow)
    if not len(holes):
        return depth_m
    filled, width = depth_m.flatten(), depth_m.shape[1]
    rgb = color.reshape(-1, 3)
    for step in (1, width, width + 1, width - 1):
        before, after = _next_reading(filled, holes, -step), _next_reading(filled, holes, step)
        near, far = filled[before], filled[after]
        gap_px = (after - before) // step
        own = rgb.take(holes, axis=0).astype(np.int16)
        fits = (near > 0) & (np.abs(far - near) < MAX_SLOPE * (gap_px + 2) * near / focal_px)
        for end in (before, after):
            red, green, blue = np.abs(rgb.take(end, axis=0) - own).T
            fits &= red + green + blue < SAME_COLOR
        filled[holes[fits]] = (near + (far - near) * (holes - before) / (after - before))[fits]
        holes = holes[~fits]
    return filled.reshape(depth_m.shape)


def _next_reading(depth_m: Array, holes: Array, step: int) -> Array:
    at = holes + step
    for _ in range(MAX_GAP_PX - 1):
        at += step * (depth_m.take(at) == 0)
    return at
