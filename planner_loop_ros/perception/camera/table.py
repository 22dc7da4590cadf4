"""Finds the table top in a frame, which also takes out small errors in the camera's pose."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.camera.masks import beyond_cell
from planner_loop_ros.perception.geometry import Array, pixels_of, principal_axes, unproject

SAMPLES = 3000
TRIALS, TRIAL_STRIPS, VOTERS, REFITS = 80, 4, 500, 4
ON_PLANE_M = 0.006
SLAB_SIGMAS, MIN_SLAB_M, MAX_SLAB_M = 3, 0.001, 2 * ON_PLANE_M
MIN_SHARE_OF_VIEW = 0.02
MIN_SHARE_OF_DESK = 0.15
MAX_TILT_RAD = np.radians(3)
MAX_PLANES = 3
MIN_SHARE_OF_WALL = 0.15
MAX_SKEW = np.sin(np.radians(15))
MAX_SHARE_BELOW = 0.25
MIN_UPWARD = 0.15
"""How much more than a wall's a table's normal points up the image, and toward the camera."""
MIN_TABLE_DEPTH_M = 0.15
MIN_THING_HEIGHT_M = 0.025
MAX_SHARE_AT_WALL = 0.7
MIN_VOTES = 15


@dataclass(frozen=True)
class Plane:
    point: Array
    normal: Array
    inliers: Array

    def heights_m(self, points: Array) -> Array:
        return points @ self.normal - self.point @ self.normal


def level_pose(frame: Frame, layout: Layout, tolerance_m: float) -> Array:
    """The camera's pose, corrected so that the table it sees lies level at `desk.z`."""
    points = _sample(frame, frame.camera_pose)
    points = points[beyond_cell(layout, points) < 0]
    table_z = layout.desk.z
    enough = max(MIN_SHARE_OF_VIEW * SAMPLES, MIN_SHARE_OF_DESK * len(points))
    near = points[np.abs(points[:, 2] - table_z) < tolerance_m + MAX_SLAB_M]
    plane = _largest_plane(near if len(near) >= enough else points, frame.camera_pose[:3, 3])
    if plane is None or len(plane.inliers) < enough:
        raise Fault(
            "the camera sees no table in the desk region; check that its view is free, "
            "and check its pose, the depth units and `desk`"
        )
    tilt_rad = np.arccos(np.clip(plane.normal[2], -1, 1))
    if abs(plane.point[2] - table_z) > tolerance_m or tilt_rad > MAX_TILT_RAD:
        raise Fault(
            f"the camera sees the table at z = {plane.point[2]:.3f} m, tilted by "
            f"{np.degrees(tilt_rad):.1f} degrees, but desk.z is {table_z:g} m (limits: "
            f"{tolerance_m:g} m, {np.degrees(MAX_TILT_RAD):.0f} degrees); "
            "check desk.z and the camera's calibration"
        )
    return _leveling(plane, np.array([*plane.point[:2], table_z])) @ frame.camera_pose


def pose_over_table(frame: Frame) -> Array:
    """A pose for a camera that has none: the table becomes z = 0.

    That is the largest plane in view, unless this is a wall that stands on another.
    """
    points = rest = _sample(frame, np.eye(4))
    planes: list[Plane] = []
    while len(planes) < MAX_PLANES and (plane := _largest_plane(rest, np.zeros(3))):
        if len(plane.inliers) < MIN_SHARE_OF_VIEW * SAMPLES:
            break
        if planes and len(plane.inliers) < MIN_SHARE_OF_WALL * len(planes[0].inliers):
            break
        planes.append(plane)
        rest = rest[np.abs(plane.heights_m(rest)) > MAX_SLAB_M]
    if not planes:
        raise Fault("the depth image shows no table")
    table = planes[0]
    for plane in planes[1:]:
        if _stands_on(table, plane, points):
            table = plane
    return _leveling(table, np.zeros(3))


def _stands_on(wall: Plane, table: Plane, points: Array) -> bool:
    """Whether the two make a corner in which `table` is the floor. All is in the optical frame."""
    if abs(wall.normal @ table.normal) > MAX_SKEW:
        return False
    # The top of a box has the table below it, where a table has little of a wall.
    if np.mean(table.heights_m(wall.inliers) < -MAX_SLAB_M) > MAX_SHARE_BELOW:
        return False
    if table.normal[1] > wall.normal[1] - MIN_UPWARD or table.normal[2] > -MIN_UPWARD:
        return False
    if np.ptp(table.inliers @ wall.normal) < MIN_TABLE_DEPTH_M:
        return False
    # A camera may be upside down: then it shows by which plane the things keep close to.
    from_wall_m, from_table_m = wall.heights_m(points), table.heights_m(points)
    inside = np.minimum(from_wall_m, from_table_m) > MIN_THING_HEIGHT_M
    votes = np.sum(from_wall_m[inside] < from_table_m[inside])
    return bool(votes < max(MAX_SHARE_AT_WALL * inside.sum(), MIN_VOTES))


def _sample(frame: Frame, pose: Array) -> Array:
    stride = max(1, round(np.sqrt(frame.depth_m.size / SAMPLES)))
    depth_m = frame.depth_m[::stride, ::stride]
    rows, cols = pixels_of(depth_m > 0)
    if len(rows) < MIN_SHARE_OF_VIEW * depth_m.size:
        raise Fault(
            f"the depth image has readings in only {len(rows) / depth_m.size:.1%} of its pixels; "
            "the camera is covered, too near or failing"
        )
    return unproject(rows * stride, cols * stride, depth_m[rows, cols], frame.intrinsics, pose)


def _largest_plane(points: Array, camera_at: Array) -> Plane | None:
    """RANSAC, then least squares on an ever thinner slab. The normal faces the camera."""
    if len(points) < 3:
        return None
    random = np.random.default_rng(0)
    # Samples near each other in the list are near in the image, so likelier on one surface.
    spread = random.integers(0, len(points) // TRIAL_STRIPS + 1, (3, TRIALS))
    a, b, c = points[(random.integers(0, len(points), TRIALS) + spread) % len(points)]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1)
    normals /= np.maximum(lengths, 1e-12)[:, None]
    voters = points[:: len(points) // VOTERS + 1]
    votes = (np.abs(voters @ normals.T - (a * normals).sum(axis=1)) < ON_PLANE_M).sum(axis=0)
    best = np.argmax(votes * (lengths > 1e-9))
    point, normal, slab_m = a[best], normals[best], ON_PLANE_M
    for _ in range(REFITS):
        inliers = points.compress(np.abs(points @ normal - point @ normal) < slab_m, axis=0)
        if len(inliers) < 3:
            return None
        point, variances, axes = principal_axes(inliers)
        normal = axes[2]
        slab_m = min(max(SLAB_SIGMAS * variances[2] ** 0.5, MIN_SLAB_M), MAX_SLAB_M)
    return Plane(point, normal * np.sign((camera_at - point) @ normal), inliers)


def _leveling(plane: Plane, to_point: Array) -> Array:
    """The smallest turn that makes the plane level, and the shift of its point to `to_point`."""
    axis = np.cross(plane.normal, [0, 0, 1])
    sine = np.linalg.norm(axis)
    axis = axis / sine if sine > 1e-9 else np.array([1.0, 0, 0])
    motion = np.eye(4)
    motion[:3, :3] = Rotation.from_rotvec(axis * np.arctan2(sine, plane.normal[2])).as_matrix()
    motion[:3, 3] = to_point - motion[:3, :3] @ plane.point
    return motion
