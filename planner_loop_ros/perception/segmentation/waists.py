"""Parts two rounded things that touch. Stereo depth smooths away the crease between them."""

import itertools
import math

import cv2
import numpy as np

from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.piece import Piece

MIN_AREA_M2 = 2e-3
MIN_NOTCH = 0.1
"""How deep the outline is cut in from each side, as a share of its width."""
MAX_WAIST = 0.8
MIN_SIDE_SHARE = 0.3
MAX_SADDLE = 0.8
"""The height along the waist, as a share of the lower side's."""
MIN_FULLNESS = 0.8
"""How much of its convex hull each side fills: a bent or hollow thing has notches of its own."""
TOP_PERCENTILE = 90
WAIST_PX = 1.5


def split_at_waist(piece: Piece) -> list[Piece]:
    """Two pieces, if both its outline and its height dip between two bodies of like size."""
    if piece.plain_color or piece.area_m2 < MIN_AREA_M2:
        return [piece]
    segment = piece.segment
    left, top, _, _ = segment.extent()
    cols, rows = segment.cols - left, segment.rows - top
    for start, stop in _waists(_outline(rows, cols)):
        right, down = (stop - start) / math.dist(start, stop)
        aside_px = (cols - start[0]) * down - (rows - start[1]) * right
        sides = aside_px < 0, aside_px >= 0
        if (
            min(side.mean() for side in sides) > MIN_SIDE_SHARE
            and _dips(piece, np.abs(aside_px) < WAIST_PX, sides)
            and all(_is_full(_outline(rows[side], cols[side])) for side in sides)
        ):
            return [Piece(piece.cloud, segment.only(side)) for side in sides]
    return [piece]


def _dips(piece: Piece, waist: Array, sides: tuple[Array, Array]) -> bool:
    heights_m = piece.segment.points[:, 2] - piece.cloud.table_z
    saddle_m, *tops_m = (np.percentile(heights_m[at], TOP_PERCENTILE) for at in (waist, *sides))
    return bool(saddle_m < min(MAX_SADDLE * min(tops_m), min(tops_m) - piece.cloud.noise_m))


def _is_full(outline: Array) -> bool:
    return cv2.contourArea(outline) > MIN_FULLNESS * cv2.contourArea(cv2.convexHull(outline))


def _outline(rows: Array, cols: Array) -> Array:
    mask = np.zeros((rows.max() + 1, cols.max() + 1), np.uint8)
    mask[rows, cols] = 1
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return max(outlines, key=cv2.contourArea)


def _waists(outline: Array) -> list[Array]:
    """The pairs of deep notches that are near each other, the narrowest first."""
    width_px = min(cv2.minAreaRect(outline)[1])
    points = outline.reshape(-1, 2)
    corners = np.sort(cv2.convexHull(outline, returnPoints=False).ravel())
    deepest = []
    for start, stop in itertools.pairwise([*corners, corners[0] + len(points)]):
        if stop - start < 2:
            continue
        bay = points.take(np.arange(start, stop + 1), axis=0, mode="wrap")
        (right, down), steps = bay[-1] - bay[0], bay - bay[0]
        depths = np.abs(steps[:, 0] * down - steps[:, 1] * right)
        if depths.max() > MIN_NOTCH * width_px * np.hypot(right, down):
            deepest.append(bay[depths.argmax()])
    pairs = [np.array(pair) for pair in itertools.combinations(deepest, 2)]
    waists = [pair for pair in pairs if 0 < math.dist(*pair) < MAX_WAIST * width_px]
    return sorted(waists, key=lambda pair: math.dist(*pair))
