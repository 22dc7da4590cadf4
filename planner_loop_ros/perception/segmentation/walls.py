"""Tells walls and partitions from the things that stand on the desk.

A wall is an upright plane that is larger than anything on a desk, or one that runs out of the
view with no desk behind it. A box or a book has desk behind it, or a top, or ends within the view.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.camera.holes import SAME_COLOR
from planner_loop_ros.perception.geometry import Array, pixels_of, principal_axes
from planner_loop_ros.perception.segmentation.patch import interior
from planner_loop_ros.perception.segmentation.segment import thin

GRID_SAMPLES = 3000
MAX_VOTERS = 300
TRIALS = 40
MAX_PLANES = 5
MIN_SAMPLES = 12
MIN_HEIGHT_M = 0.025
"""Lower down, depth cameras round a wall into the table."""
MAX_NORMAL_Z = 0.5
MIN_FACING = 0.75
"""The cosine between a sample's own normal and its wall's."""
MAX_LEAN = np.sin(np.radians(12))
ON_PLANE_M = 0.006
ROUGHNESS_SIGMAS = 3.0
MAX_ROUGHNESS_M = 0.02
MIN_LENGTH_M = 0.2
LONG_M, LONG_MIN_HEIGHT_M, TALL_M = 0.7, 0.12, 0.55
"""A face this long and at least that high, or one this tall, is a wall wherever it stands."""
THICKNESS_M = 0.04
LID_M, LID_DEPTH_M, MIN_LID_SHARE = 0.015, 0.3, 0.15
MAX_DESK_BEHIND_SHARE = 0.02
BORDER_SAMPLES = 2
STRETCH_M = 0.02
BULGE = 2.5
"""A patch of the wall's colour is wall, unless it stands out by this many times its roughness."""


@dataclass(frozen=True)
class _Wall:
    point: Array
    normal: Array
    """Toward the camera."""
    roughness_m: float
    ends_m: tuple[float, float] | None = None
    """Measured along it from `point`; none if the desk ends at it."""

    @property
    def along(self) -> Array:
        return np.array([-self.normal[1], self.normal[0], 0]) / np.hypot(*self.normal[:2])


class _Samples:
    """The readings on a coarse grid."""

    def __init__(self, cloud: Cloud, stride: int) -> None:
        rows, cols = pixels_of(cloud.valid[::stride, ::stride])
        self.points = cloud.points(rows * stride, cols * stride)
        self.heights_m = self.points[:, 2] - cloud.table_z
        # Readings often stop short of the image's own edge.
        inset = np.minimum(np.minimum(cols - cols.min(), cols.max() - cols), rows - rows.min())
        self.at_border = np.minimum(inset, rows.max() - rows) <= BORDER_SAMPLES


def wall_mask(cloud: Cloud, candidates: Array) -> Array:
    """Those of the `candidates` pixels that show a wall, a partition or a corner."""
    mask = np.zeros(candidates.shape, bool)
    stride = max(1, round(np.sqrt(candidates.size / GRID_SAMPLES)))
    points, normals = _upright(cloud, candidates, stride)
    samples = None
    for _ in range(MAX_PLANES):
        on = _commonest_plane(points, normals, ON_PLANE_M + 2 * cloud.noise_m)
        if on.sum() < MIN_SAMPLES:
            break
        if plane := _fit(cloud, points[on]):
            samples = samples or _Samples(cloud, stride)
            if wall := _as_wall(cloud, plane, samples):
                rest = candidates ^ mask
                left, top, width, height = cv2.boundingRect(rest.view(np.uint8))
                view = np.s_[top : top + height, left : left + width]
                if width:
                    mask[view] |= _pixels(cloud, wall, view, rest[view])
                on |= np.abs((points - wall.point) @ wall.normal) < wall.roughness_m
        points, normals = points[~on], normals[~on]
    return mask


def _upright(cloud: Cloud, candidates: Array, stride: int) -> tuple[Array, Array]:
    """Samples of the steep surfaces, and which way each faces: both as seen in the base frame."""
    grid = np.s_[stride:-stride:stride, stride:-stride:stride]
    rows, cols = pixels_of(candidates[grid] & (cloud.height_m[grid] > MIN_HEIGHT_M))
    rows, cols = ((thin(index, 2 * MAX_VOTERS) + 1) * stride for index in (rows, cols))
    reach = (stride + 1) // 2
    steps = np.array([[0], [-reach], [reach], [0], [0]])
    around = rows + steps, cols + steps[[0, 3, 4, 1, 2]]
    middle, above, below, left, right = cloud.points(*around)
    normals = np.cross(below - above, right - left)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    steep = cloud.valid[around].all(axis=0) & (np.abs(normals[:, 2]) < MAX_NORMAL_Z)
    return thin(middle[steep], MAX_VOTERS), thin(normals[steep], MAX_VOTERS)


def _commonest_plane(points: Array, normals: Array, slack_m: float) -> Array:
    """Which samples lie on the upright plane that holds most of those long enough for a wall."""
    if len(points) < MIN_SAMPLES:
        return np.zeros(len(points), bool)
    xy, facing = points[:, :2], normals[:, :2]
    starts = thin(np.arange(len(xy)), TRIALS)
    # Each is paired with the farthest sample that roughly shares its plane.
    steps = xy - xy[starts, None]
    apart_m = np.hypot(steps[..., 0], steps[..., 1])
    off_m = np.abs(facing[starts] @ xy.T - (facing * xy)[starts].sum(axis=1, keepdims=True))
    alike = (facing[starts] @ facing.T > MIN_FACING) & (off_m < MAX_LEAN * apart_m)
    chords = steps[np.arange(len(starts)), (apart_m * alike).argmax(axis=1)]
    lengths_m = np.hypot(*chords.T)
    across = chords[:, ::-1] * np.array([1, -1], np.float32) / (lengths_m[:, None] + 1e-9)
    on = np.abs(across @ xy.T - (across * xy[starts]).sum(axis=1, keepdims=True)) < slack_m
    on &= (np.abs(across @ facing.T) > MIN_FACING) & (lengths_m > MIN_LENGTH_M / 2)[:, None]
    return on[on.sum(axis=1).argmax()]


def _fit(cloud: Cloud, points: Array) -> _Wall | None:
    point, variances, axes = principal_axes(points)
    normal = axes[2]
    if variances[1] < MIN_HEIGHT_M**2:  # A strip this low says nothing of how it leans.
        normal = principal_axes(points * (1, 1, 0))[2][1]
    if abs(normal[2]) > MAX_LEAN:
        return None
    normal = normal * np.sign((cloud.pose[:3, 3] - point) @ normal)
    spread_m = float(np.std(points @ normal))
    roughness_m = np.clip(ROUGHNESS_SIGMAS * spread_m, ON_PLANE_M, MAX_ROUGHNESS_M)
    return _Wall(point, normal, float(roughness_m))


def _as_wall(cloud: Cloud, plane: _Wall, samples: _Samples) -> _Wall | None:
    points, heights_m = samples.points - plane.point, samples.heights_m
    before_m, along_m = points @ plane.normal, points @ plane.along
    face = (np.abs(before_m) < plane.roughness_m) & (heights_m > MIN_HEIGHT_M)
    behind = before_m < -THICKNESS_M
    if face.sum() < MIN_SAMPLES:
        return None
    camera = cloud.pose[:3, 3] - plane.point
    camera_m = camera @ plane.normal
    crossings = (
        camera + (points[behind] - camera) * (camera_m / (camera_m - before_m[behind]))[:, None]
    )
    crossing_m = crossings[:, 2] + plane.point[2] - cloud.table_z
    through = (crossing_m > MIN_HEIGHT_M) & (crossing_m < np.median(heights_m[face]))
    face[face] = _unbroken(along_m[face], crossings[through] @ plane.along)
    start_m, stop_m, top_m = along_m[face].min(), along_m[face].max(), heights_m[face].max()
    length_m = len(np.unique(along_m[face] // STRETCH_M)) * STRETCH_M

    lid = behind & (before_m > -LID_DEPTH_M) & (np.abs(heights_m - top_m) < LID_M)
    lid &= (along_m > start_m) & (along_m < stop_m)
    if length_m < MIN_LENGTH_M or lid.sum() > MIN_LID_SHARE * face.sum():
        return None
    desk_behind = behind & (np.abs(heights_m) < cloud.min_height_m)
    if desk_behind.sum() <= MAX_DESK_BEHIND_SHARE * face.sum() and samples.at_border[face].any():
        return plane
    if top_m > TALL_M or (length_m > LONG_M and top_m > LONG_MIN_HEIGHT_M):
        ends_m = float(start_m - THICKNESS_M), float(stop_m + THICKNESS_M)
        return _Wall(plane.point, plane.normal, plane.roughness_m, ends_m)
    return None


def _unbroken(face_m: Array, gaps_m: Array) -> Array:
    """The largest stretch of a face with no gap to see through: boxes in a row are no wall."""
    stretches = np.searchsorted(np.sort(gaps_m), face_m)
    return stretches == np.bincount(stretches).argmax()


def _pixels(cloud: Cloud, wall: _Wall, view: tuple[slice, slice], candidates: Array) -> Array:
    before_m = cloud.distance_m(wall.point, wall.normal, view)
    within = candidates & (before_m > -THICKNESS_M - wall.roughness_m)
    if wall.ends_m:
        along_m = cloud.distance_m(wall.point, wall.along, view)
        within &= (along_m > wall.ends_m[0]) & (along_m < wall.ends_m[1])
    flush = within & (before_m < wall.roughness_m)
    proud = (within ^ flush).view(np.uint8)
    for outline in cv2.findContours(proud, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cols, rows = outline[:, 0].T.astype(np.intp)
        if before_m[rows, cols].max() > BULGE * wall.roughness_m:
            continue
        window, bulge = interior(outline, proud)
        low = before_m[window][bulge].max() < BULGE * wall.roughness_m
        if low and _same_color(cloud.color[view][window], bulge, flush[window]):
            flush[window] |= bulge
    return flush


def _same_color(color: Array, one: Array, other: Array) -> bool:
    """Also true of a speck that holes cut off from the `other`."""
    own, around = (cv2.mean(color, mask.view(np.uint8)) for mask in (one, other))
    return bool(np.abs(np.subtract(own, around)).sum() < SAME_COLOR or not other.any())
