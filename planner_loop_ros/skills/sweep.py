"""Checks every moving link, and the load, against the map."""

import itertools
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial import ConvexHull

from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.skills.heights import Heights

_FINE_M, _COARSE_M = 0.004, 0.01
_FINGER_SIZED_M = 0.1
_COARSE_MARGIN_CELLS = 1
"""So that nothing narrow can pass between the sparse points of a large shape."""
_NO_DEEPER_M = 0.001
_WIDTH_STEP_M = 0.002
_BOX = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_RING = np.array(
    [(np.cos(a) / 2, np.sin(a) / 2, z) for a in np.arange(16) * np.pi / 8 for z in (-0.5, 0.5)]
)


def placed(points: Array, poses: Array) -> Array:
    """The points, once for each 4x4 pose."""
    return points @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3]


def surface_points(vertices: Array, spacing_m: float) -> Array:
    """All over the convex hull, about this far apart."""
    triangles = vertices[ConvexHull(vertices, qhull_options="QJ").simplices]
    edges_m = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2).max(axis=1)
    counts, points = np.ceil(edges_m / spacing_m).astype(int).clip(1), [vertices]
    for count in np.unique(counts):
        a, b = np.triu_indices(count + 1)
        weights = np.column_stack([a, b - a, count - b]) / count
        points.append((weights @ triangles[counts == count]).reshape(-1, 3))
    return _one_per_cell(np.vstack(points), spacing_m * 0.7, 3)


def _one_per_cell(points: Array, cell_m: float, axes: int) -> Array:
    keys = np.floor(points[:, :axes] / cell_m) @ 4096.0 ** np.arange(axes)
    return points[np.unique(keys, return_index=True)[1]]


class _Shape:
    def __init__(self, vertices: Array, coarse: bool) -> None:
        self.vertices, self.margin_cells = vertices, _COARSE_MARGIN_CELLS * coarse
        self.points = surface_points(vertices, _COARSE_M if coarse else _FINE_M).astype(np.float32)
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        self._bounds = _BOX * (high - low) + (high + low) / 2

    def lowest_z(self, poses: Array) -> Array:
        return (poses[:, 2, :3] @ self.vertices.T).min(axis=1) + poses[:, 2, 3]

    def depths_m(self, poses: Array, heights: Heights, margins_m: Array | float = 0.0) -> Array:
        """How far it reaches into the map, or the margin around that, at each pose; 0 if clear."""
        depths_m, margins_m = np.zeros(len(poses)), np.broadcast_to(margins_m, len(poses))
        lowest_z = self.lowest_z(poses) - margins_m
        if not len(near := np.flatnonzero(lowest_z < heights.highest)):
            return depths_m
        corners = placed(self._bounds, poses[near])
        reach_m = max(margins_m.max(), self.margin_cells * heights.cell_m) + heights.cell_m
        near = near[lowest_z[near] < heights.highest_within(corners, reach_m)]
        cells = np.maximum(np.rint(margins_m[near] / heights.cell_m), self.margin_cells)
        for count in np.unique(cells):
            chosen = near[cells == count]
            points = placed(self.points, poses[chosen].astype(np.float32))
            into_m = (heights.under(points, int(count)) - points[..., 2]).max(axis=1)
            depths_m[chosen] = (into_m + margins_m[chosen]).clip(0)
        return depths_m


@lru_cache(maxsize=2)
def _load_shape(held: Solid) -> _Shape:
    return _Shape((_RING if held.round else _BOX) * held.size, max(held.size) > _FINGER_SIZED_M)


def load_is_clear(heights: Heights, poses: Array, held: Solid) -> Array:
    """For each 4x4 pose of the tool."""
    return _load_shape(held).depths_m(poses @ held.pose, heights) == 0


@dataclass(frozen=True)
class Swept:
    """The arm and its load, at each waypoint of a path."""

    moving: list[tuple[_Shape, Array]]
    tool_at: Array

    @property
    def lowest_z(self) -> float:
        return min(float(shape.lowest_z(poses).min()) for shape, poses in self.moving)

    def keeps_clear(self, heights: Heights, margins_m: Array | float) -> bool:
        return not any(
            shape.depths_m(poses, heights, margins_m).any() for shape, poses in self.moving
        )

    def enters(self, heights: Heights) -> bool:
        """What already touches at the start, as after a stop, may only be lifted out."""
        moved_m = self.tool_at - self.tool_at[0]
        lifting = np.hypot(*moved_m[:, :2].T) <= moved_m[:, 2].clip(0) + _NO_DEEPER_M
        for shape, poses in self.moving:
            depths_m = shape.depths_m(poses, heights)
            least_m = np.minimum.accumulate(depths_m) * lifting
            if (depths_m > least_m + _NO_DEEPER_M * (least_m > 0)).any():
                return True
        return False


class Sweep:
    def __init__(self, robot: Robot) -> None:
        self._kinematics, self._joints = robot.kinematics, np.zeros(len(robot.arm.joints))
        shapes = robot.kinematics.moving_shapes
        self._shapes = [
            _Shape(vertices, np.ptp(vertices, axis=0).max() > _FINGER_SIZED_M)
            for vertices, _ in shapes
        ]
        self._in_hand = [index for index, (_, with_tool) in enumerate(shapes) if with_tool]
        self._undersides: dict[int, list[tuple[Array, int]]] = {}

    def along(self, path: Array, width_m: float, held: Solid | None) -> "Swept":
        poses = self._kinematics.shape_poses(path, width_m)
        moving = [(shape, poses[:, index]) for index, shape in enumerate(self._shapes)]
        if held:
            moving.append((_load_shape(held), poses[:, -1] @ held.pose))
        return Swept(moving, poses[:, -1, :3, 3])

    def hand_gaps_m(self, heights: Heights, poses: Array, width_m: float, up_to_m: float) -> Array:
        """For each 4x4 pose of the tool, about how far the hand is from anything in the map."""
        gaps_m = np.full(len(poses), up_to_m)
        for points, margin_cells in self.hand(width_m):
            lowest = (poses[:, 2, :3] @ points.T + poses[:, 2, 3:]).min(axis=0, initial=np.inf)
            points, margin_m = points[lowest < heights.highest], margin_cells * heights.cell_m
            found_m = heights.gaps_m(placed(points, poses), up_to_m + margin_m) - margin_m
            gaps_m = np.minimum(gaps_m, found_m)
        return gaps_m

    def hand(self, width_m: float) -> list[tuple[Array, int]]:
        """The hand's leading surfaces in the tool's frame, each with the margin that it needs."""
        step = round(width_m / _WIDTH_STEP_M)
        if step not in self._undersides:
            *poses, tool = self._kinematics.shape_poses(self._joints[None], step * _WIDTH_STEP_M)[0]
            by_margin: dict[int, list[Array]] = {}
            for index in self._in_hand:
                shape, pose = self._shapes[index], np.linalg.inv(tool) @ poses[index]
                points = placed(shape.points, pose[None])[0]
                by_margin.setdefault(shape.margin_cells, []).append(points)
            self._undersides[step] = [
                (_leading(np.vstack(points), _COARSE_M if margin else _FINE_M), margin)
                for margin, points in by_margin.items()
            ]
        return self._undersides[step]


def _leading(points: Array, spacing_m: float) -> Array:
    return _one_per_cell(points[np.argsort(-points[:, 2])], spacing_m * 0.7, 2)
