"""A frame's depth, cleaned and measured against the table, and what it says about any point."""

from dataclasses import dataclass

import cv2
import numpy as np

from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.camera.holes import fill_holes
from planner_loop_ros.perception.geometry import NEAREST_M, Array, project, unproject

MIN_HEIGHT_M, ALWAYS_RAISED_M, RAISED_SIGMAS = 0.0025, 0.01, 4
MAX_TABLE_ROUGHNESS_M = 0.012
NOISE_STRIDE, NOISE_SIGMAS, SIGMA_PER_MEDIAN = 9, 2, 1.48
SMOOTHING_PX, SMOOTHING_SIGMA_PX = 5, 2.0
SMOOTHED_SIGMAS, MIN_SMOOTHED_M = 2.5, 0.0005
"""Smoothing evens out steps in depth up to this many times the noise, or this small."""
MAX_SLOPE = 4
SIGHT_SLACK_M = 0.005
MIN_FALL = 0.05
"""Rays nearer the horizon than this never meet the table in range."""
UP = np.array([0.0, 0.0, 1.0])
SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Sight:
    """For each of some points, what the camera's ray toward it met."""

    empty: Array
    """The ray went through the point and met something behind it."""
    surface: Array
    """The ray ended at the point."""
    screened: Array
    """The ray ended before the point. With none of the three, there is no reading."""
    pixels: tuple[Array, Array]
    in_view: Array


class Cloud:
    def __init__(self, frame: Frame, pose: Array, table_z: float) -> None:
        """`pose` must put the table at `table_z`."""
        self.color, self.intrinsics = frame.color, frame.intrinsics
        self.pose, self.table_z = pose, table_z
        self.focal_px = float(frame.intrinsics[0, 0])
        raw_m = fill_holes(frame.depth_m, frame.color, self.focal_px)
        rise = self.rays_along(UP)
        camera_height_m = np.float32(pose[2, 3] - table_z)

        coarse = np.s_[::NOISE_STRIDE, ::NOISE_STRIDE]
        heights = raw_m[coarse] * rise[coarse] + camera_height_m
        on_table = np.abs(heights) < MAX_TABLE_ROUGHNESS_M
        self.noise_m = _sigma((heights / np.minimum(rise[coarse], -MIN_FALL))[on_table])
        smoothed_m = max(SMOOTHED_SIGMAS * self.noise_m, MIN_SMOOTHED_M)
        self.depth_m = cv2.bilateralFilter(raw_m, SMOOTHING_PX, smoothed_m, SMOOTHING_SIGMA_PX)
        self.height_m = np.multiply(self.depth_m, rise, out=rise)
        self.height_m += camera_height_m
        rough_m = RAISED_SIGMAS * _sigma(self.height_m[coarse][on_table])
        self.min_height_m = float(np.clip(rough_m, MIN_HEIGHT_M, ALWAYS_RAISED_M))
        self.valid = (raw_m > 0) & ~self._flying()
        self.raised = self.valid & (self.height_m > self.min_height_m)

    def step_m(self, depth_m: Array) -> Array:
        """The largest change of depth between neighbouring pixels of one surface."""
        step_m = depth_m * np.float32(MAX_SLOPE / self.focal_px)
        step_m += np.float32(NOISE_SIGMAS * self.noise_m)
        return step_m

    def points(self, rows: Array, cols: Array) -> Array:
        return unproject(rows, cols, self.depth_m[rows, cols], self.intrinsics, self.pose)

    def distance_m(self, point: Array, normal: Array, pixels: tuple[slice, slice]) -> Array:
        """For each pixel, how far its reading lies from a plane, on the side of the normal."""
        offset_m = np.float32((self.pose[:3, 3] - point) @ normal)
        distance_m = self.rays_along(normal, pixels)
        distance_m *= self.depth_m[pixels]
        distance_m += offset_m
        return distance_m

    def rays_along(self, direction: Array, pixels: tuple[slice, slice] = np.s_[:, :]) -> Array:
        """For each pixel, how far its ray goes in a direction for each metre of depth."""
        rows = np.arange(self.color.shape[0], dtype=np.float32)[pixels[0]]
        cols = np.arange(self.color.shape[1], dtype=np.float32)[pixels[1]]
        to_ray = self.pose[:3, :3] @ np.linalg.inv(self.intrinsics)
        per_col, per_row, offset = (direction @ to_ray).astype(np.float32)
        return cols * per_col + (rows * per_row + offset)[:, None]

    def sight(self, points: Array) -> Sight:
        at, depth_m = project(points, self.intrinsics, self.pose)
        height, width = self.depth_m.shape
        cols, rows = np.rint(at).astype(np.intp).T
        in_view = (depth_m > NEAREST_M) & (cols >= 0) & (cols < width)
        in_view &= (rows >= 0) & (rows < height)
        pixels = rows * in_view, cols * in_view
        flat = pixels[0] * width + pixels[1]
        read = in_view & self.valid.take(flat)
        beyond_m = self.depth_m.take(flat) - depth_m
        slack_m = SIGHT_SLACK_M + NOISE_SIGMAS * self.noise_m
        # Bare table rules out even a point too low for depth alone to tell.
        empty = read & ((beyond_m > slack_m) | (~self.raised.take(flat) & (beyond_m > 0)))
        screened = read & (beyond_m < -slack_m)
        return Sight(empty, read & ~empty & ~screened, screened, pixels, in_view)

    def _flying(self) -> Array:
        """Pixels that hang between a near and a far surface, as depth cameras make at edges."""
        depth_m = self.depth_m
        step_m = self.step_m(depth_m)
        flying = np.zeros(depth_m.shape, bool)
        across = cv2.absdiff(depth_m[:, 1:], depth_m[:, :-1]) > step_m[:, 1:]
        flying[:, 1:-1] = across[:, 1:] & across[:, :-1]
        down = cv2.absdiff(depth_m[1:], depth_m[:-1]) > step_m[1:]
        flying[1:-1] |= down[1:] & down[:-1]
        return flying


def _sigma(errors: Array) -> float:
    return SIGMA_PER_MEDIAN * float(np.median(np.abs(errors))) if errors.size else 0.0
