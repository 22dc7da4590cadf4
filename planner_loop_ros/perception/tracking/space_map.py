"""One observer's map: for each column on the table, how high it is occupied or could be."""

from collections.abc import Sequence

import cv2
import numpy as np

from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.core.world.space import MAX_COLUMNS, Space
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.camera.masks import beyond_cell
from planner_loop_ros.perception.geometry import Array, pixels_of

CELL_M = 0.005
_FLOOR_M = 0.002
"""A column is free once the camera has seen through it this low."""
_LEVELS_M = np.concatenate(
    [np.arange(0.005, 0.06, 0.005), np.arange(0.06, 0.2, 0.01), np.arange(0.2, 0.5, 0.03)]
).astype(np.float32)
_LEVELS_AT_ONCE = 8
_ARRIVED_M = 0.004
_BULGE_PER_HEIGHT = 0.25
_CLEAR_OF_ARM_M = 0.03
"""Where the arm is, nothing else can be: the map ends this far short of it."""


class SpaceMap:
    """Heights are above the table, in grids with a row for each y and a column for each x."""

    def __init__(self, layout: Layout, reach_m: float, min_size_m: float) -> None:
        areas = (layout.desk, *layout.places.values())
        low = np.min([np.subtract(a.at, np.divide(a.size, 2)) for a in areas], axis=0) - reach_m
        high = np.max([np.add(a.at, np.divide(a.size, 2)) for a in areas], axis=0) + reach_m
        self.cell_m = max(CELL_M, float(np.sqrt(np.prod(high - low) / MAX_COLUMNS)))
        self.origin = low + self.cell_m / 2
        x, y = np.meshgrid(
            *(np.arange(a, b, self.cell_m) for a, b in zip(self.origin, high, strict=True))
        )
        self._table_z = layout.desk.z
        floor_z = np.full(x.size, self._table_z + _FLOOR_M)
        self.floor = np.column_stack([x.ravel(), y.ravel(), floor_z]).astype(np.float32)
        self.least_cube = np.ones((max(1, round(min_size_m / self.cell_m)),) * 2, np.uint8)
        self._in_cell = (beyond_cell(layout, self.floor) < 0).reshape(x.shape)
        self.top_m = np.zeros(x.shape, np.float32)
        """The highest surface seen in each column; 0 if none."""
        self.free_above_m = np.full(x.shape, np.inf, np.float32)
        """From where up it has been seen free; infinite while no camera has covered it."""
        self.vacant = np.zeros(x.shape, bool)
        """In doubt only for being close behind a known object: no other can be there."""
        self.looks = 0
        self.seen_in_look = np.zeros(x.shape, np.int32)
        """Which look last showed it, or the standing thing whose shadow it is in."""
        self._floor_seen = np.zeros(x.shape, bool)
        self._behind_arm_m = np.zeros(x.shape, np.float32)

    def cells(self, points: Array) -> tuple[Array, Array]:
        """The rows and columns that points stand in; those outside the map are at its edge."""
        cols, rows = np.rint((points[:, :2] - self.origin) / self.cell_m).astype(np.intp).T
        return rows.clip(0, self.top_m.shape[0] - 1), cols.clip(0, self.top_m.shape[1] - 1)

    def covered_by(self, outlines: Sequence[Array]) -> Array:
        """The columns within the convex hull of any of these sets of points."""
        image = np.zeros(self.top_m.shape, np.uint8)
        for outline in outlines:
            self._fill(image, outline, 1)
        return image.view(bool)

    def share_arrived(self, points: Array) -> float:
        """How much of a surface lies where earlier frames showed free space."""
        heights_m, cells = points[:, 2] - self._table_z, self.cells(points)
        return float(
            np.mean((heights_m > self.free_above_m[cells] + _ARRIVED_M) | self.vacant[cells])
        )

    def vacate(self, points: Array) -> None:
        """The thing with this surface is elsewhere now, whether or not its spot shows."""
        spot = self.covered_by([points])
        spot = cv2.dilate(spot.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        self.top_m[spot] = self.free_above_m[spot] = 0

    def doubt_behind(self, points: Array) -> None:
        """A thing has been put down, whose far side may fill space that used to be free."""
        reach = round(_BULGE_PER_HEIGHT * (points[:, 2].max() - self._table_z) / self.cell_m)
        around = np.ones((2 * max(reach, 0) + 1,) * 2, np.uint8)
        near = cv2.dilate(self.covered_by([points]).view(np.uint8), around).view(bool)
        self.vacant |= near & (self.free_above_m == 0)
        self.free_above_m[near & self.vacant] = np.inf

    def update(self, cloud: Cloud, standing: Array, passing: Array) -> None:
        """The pixels `standing` go into the map; those `passing`, such as the arm's, only hide."""
        self.looks += 1
        rows, cols = pixels_of(self.top_m > 0)
        tops = self._points(rows, cols, self.top_m[rows, cols] - _FLOOR_M)
        gone = cloud.sight(tops).empty
        self.top_m[rows[gone], cols[gone]] = 0
        points = cloud.points(*pixels_of(standing))
        shown_m = np.zeros_like(self.top_m)
        np.maximum.at(shown_m, self.cells(points), points[:, 2] - np.float32(self._table_z))
        # Noise must not ratchet a surface up, and a side that shows says nothing of a hidden top.
        renewed = (shown_m > 0) & (shown_m > self.top_m - 2 * _ARRIVED_M)
        self.top_m[renewed] = shown_m[renewed]

        floor = cloud.sight(self.floor)
        self._floor_seen = floor.empty.reshape(shown_m.shape)
        self.free_above_m[self._floor_seen] = 0
        self.top_m[self._floor_seen & (shown_m == 0) & (self.top_m < 2 * _ARRIVED_M)] = 0
        behind_arm = passing[floor.pixels].reshape(shown_m.shape)
        in_shadow = (floor.screened | floor.surface).reshape(shown_m.shape) & ~behind_arm
        self.seen_in_look[self._floor_seen | in_shadow] = self.looks
        doubtful = floor.in_view.reshape(shown_m.shape) & (self.free_above_m > 0)
        self._measure_shadows(
            cloud, doubtful & (self.top_m == 0) & (self._in_cell | ~behind_arm), in_shadow, passing
        )
        self.seen_in_look[doubtful & ~behind_arm & np.isfinite(self.free_above_m)] = self.looks
        occupied = self.top_m > 0
        self.free_above_m[occupied] = self.top_m[occupied]
        self.vacant &= ~occupied & ~self._floor_seen

    def _measure_shadows(
        self, cloud: Cloud, columns: Array, in_shadow: Array, passing: Array
    ) -> None:
        """Climbs each column to where nothing that stands, nor a hole in depth, hides it."""
        self._behind_arm_m[:] = 0
        rows, cols = pixels_of(columns)
        for start in range(0, len(_LEVELS_M), _LEVELS_AT_ONCE):
            levels_m = _LEVELS_M[start : start + _LEVELS_AT_ONCE]
            shape = len(rows), len(levels_m)
            spots = self._points(
                rows.repeat(shape[1]), cols.repeat(shape[1]), np.tile(levels_m, shape[0])
            )
            sight = cloud.sight(spots)
            clear = (sight.empty | ~sight.in_view).reshape(shape)
            ends = clear | passing[sight.pixels].reshape(shape)
            first, ended = ends.argmax(axis=1), ends.any(axis=1)
            freed = clear[np.arange(len(rows)), first]
            at = rows[freed], cols[freed]
            self.free_above_m[at] = np.minimum(self.free_above_m[at], levels_m[first[freed]])
            self._behind_arm_m[rows[ended & ~freed], cols[ended & ~freed]] = _LEVELS_M[-1]
            rows, cols = rows[~ended], cols[~ended]
        # Beyond the table's edge the readings just end, which is no shadow.
        known = in_shadow[rows, cols] | self._in_cell[rows, cols]
        at = rows[known], cols[known]
        self.free_above_m[at] = np.minimum(self.free_above_m[at], _LEVELS_M[-1])

    def space(self, arm: Sequence[Array], hand_z: float, released: Sequence[Array]) -> Space:
        """The map as motions must respect it.

        `arm` are the robot's hulls. What only they hide is taken to end below `hand_z`, or the arm
        could not move aside to see it. `released` outline where loads may lie that none has seen.
        """
        behind_arm_m = np.minimum(self._behind_arm_m, hand_z - self._table_z - _CLEAR_OF_ARM_M)
        unknown_m = np.where(
            np.isfinite(self.free_above_m), self.free_above_m, behind_arm_m * self._in_cell
        )
        unknown_m[self.top_m > 0] = 0
        # Only a shadow with room for the least object could hold one.
        unknown_m = cv2.morphologyEx(unknown_m, cv2.MORPH_OPEN, self._standing_room)
        for outline in released:
            spot = self.covered_by([outline]) & ~self._floor_seen
            unknown_m[spot] = np.maximum(unknown_m[spot], outline[:, 2].max() - self._table_z)
        limit_m = self._under(arm)
        occupied_m = np.where(self._in_cell, self.top_m, np.minimum(self.top_m, limit_m))
        unknown_m = np.minimum(unknown_m, limit_m)
        return Space(
            self.cell_m,
            self._columns(occupied_m, occupied_m > 0),
            self._columns(unknown_m, unknown_m > np.maximum(occupied_m, _LEVELS_M[0])),
        )

    @property
    def _standing_room(self) -> Array:
        """OpenCV shifts what it opens with a kernel of even size."""
        return np.ones((len(self.least_cube) | 1,) * 2, np.uint8)

    def _under(self, hulls: Sequence[Array]) -> Array:
        limit_m = np.full(self.top_m.shape, _LEVELS_M[-1] * 10)
        for lowest_z, index in sorted(((h[:, 2].min(), i) for i, h in enumerate(hulls)))[::-1]:
            self._fill(limit_m, hulls[index], float(lowest_z) - self._table_z - _CLEAR_OF_ARM_M)
        reach = 2 * round(_CLEAR_OF_ARM_M / self.cell_m) + 1
        return cv2.erode(limit_m, np.ones((reach, reach), np.uint8))

    def _fill(self, image: Array, outline: Array, value: float) -> None:
        corners = np.rint((outline[:, :2] - self.origin) / self.cell_m).astype(np.int32, order="C")
        cv2.fillConvexPoly(image, cv2.convexHull(corners), (value,))

    def _columns(self, heights_m: Array, chosen: Array) -> Array:
        rows, cols = pixels_of(chosen)
        return self._points(rows, cols, heights_m[rows, cols])

    def _points(self, rows: Array, cols: Array, heights_m: Array) -> Array:
        points = self.floor.take(rows * self.top_m.shape[1] + cols, axis=0)
        points[:, 2] = self._table_z + heights_m
        return points
