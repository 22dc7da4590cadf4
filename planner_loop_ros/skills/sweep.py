"""Checks every moving link, and the load, against the map."""

import itertools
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
        self.points = surface_points(vertices, _COARSE_M if coarse else _FINE_M)

    def depths_m(self, poses: Array, heights: Heights) -> Array:
        """How far it reaches into the map at each pose; 0 if it is clear."""
        depths_m = np.zeros(len(poses))
        lowest = (poses[:, 2, :3] @ self.vertices.T).min(axis=1) + poses[:, 2, 3]
        if (low := lowest < heights.highest).any():
            points = placed(self.points, poses[low])
            into_m = heights.under(points, self.margin_cells) - points[..., 2]
            depths_m[low] = into_m.max(axis=1).clip(0)
        return depths_m


@lru_cache(maxsize=2)
def _load_shape(held: Solid) -> _Shape:
    return _Shape((_RING if held.round else _BOX) * held.size, max(held.size) > _FINGER_SIZED_M)


def load_is_clear(heights: Heights, poses: Array, held: Solid) -> Array:
    """For each 4x4 pose of the tool."""
    return _load_shape(held).depths_m(poses @ held.pose, heights) == 0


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

    def collides(self, heights: Heights, path: Array, width_m: float, held: Solid | None) -> bool:
        """What already touches at the start, as after a stop, may only get no deeper."""
        poses = self._kinematics.shape_poses(path, width_m)
        moving = [(shape, poses[:, index]) for index, shape in enumerate(self._shapes)]
        if held:
            moving.append((_load_shape(held), poses[:, -1] @ held.pose))
        for shape, along in moving:
            depths_m = shape.depths_m(along, heights)
            least_m = np.minimum.accumulate(depths_m)
            if (depths_m > least_m + _NO_DEEPER_M * (least_m > 0)).any():
                return True
        return False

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
                points = shape.points @ pose[:3, :3].T + pose[:3, 3]
                by_margin.setdefault(shape.margin_cells, []).append(points)
            self._undersides[step] = [
                (_leading(np.vstack(points), _COARSE_M if margin else _FINE_M), margin)
                for margin, points in by_margin.items()
            ]
        return self._undersides[step]


def _leading(points: Array, spacing_m: float) -> Array:
    return _one_per_cell(points[np.argsort(-points[:, 2])], spacing_m * 0.7, 2)
