"""The space that one object is believed to fill."""

import cv2
import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.perception.camera.cloud import SQUARE
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.shapes import corners_of

_CELL_M = 0.003
_BORDER_CELLS = 4
_HEIGHT_SLACK_M = 0.003
_EMPTY = np.float32(-1e3)


class Volume:
    """Columns from its base up to its surface; all of its box, if it is a block."""

    def __init__(self, seen: SeenObject, surface: Array) -> None:
        corners = corners_of(seen)
        xy = np.vstack([corners, surface[:, :2]])
        self._low = xy.min(axis=0) - _BORDER_CELLS * _CELL_M
        self._high = xy.max(axis=0) + _BORDER_CELLS * _CELL_M
        self._bottom = seen.bottom
        tops = np.full(tuple(self._cells(self._high[None])[0, ::-1] + 1), _EMPTY)
        cols, rows = self._cells(surface).T
        np.maximum.at(tops, (rows, cols), surface[:, 2].astype(np.float32))
        if seen.shape == "block" or not len(surface):
            cv2.fillConvexPoly(tops, self._cells(corners), (seen.top,))
        self._tops = cv2.morphologyEx(tops, cv2.MORPH_CLOSE, SQUARE, iterations=2)
        self._near_tops = cv2.dilate(self._tops, SQUARE)

    def _cells(self, points: Array) -> Array:
        return ((points[:, :2] - self._low) / _CELL_M).astype(np.int32, order="C")

    def fit(self, points: Array, noise_m: float = 0.0) -> Array:
        """For each point: 2 if it is inside, 1 if it is within noise of that, and 0 if not."""
        x, y, z = points.T
        (left, near), (right, far) = self._low, self._high
        close = np.flatnonzero((x > left) & (x < right) & (y > near) & (y < far))
        cols, rows = self._cells(points[close]).T
        z, slack_m = z[close], _HEIGHT_SLACK_M + noise_m
        fits = np.zeros(len(points), np.int8)
        fits[close] = (z < self._near_tops[rows, cols] + slack_m) & (z > self._bottom - slack_m)
        fits[close] += (z < self._tops[rows, cols] + noise_m) & (z > self._bottom)
        return fits
