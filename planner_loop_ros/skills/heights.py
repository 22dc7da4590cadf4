"""A look's map as a grid of heights, for checking many points at once."""

from collections.abc import Collection, Iterator
from functools import cached_property

import cv2
import numpy as np

from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.shapes import corners_of
from planner_loop_ros.skills import obstacles

FREE = -1e3
MEASURED = "measured space"
"""How the names of solids begin that stand for no object."""
_UNMEASURED_CELL_M = 0.005
_BORDER_CELLS = 8
_SAME_TOP_M = 0.008
_TILE_CELLS, _BLOCK_CELLS = 20, 10
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_LOW_M = 0.01


class Heights:
    """How high each column is occupied, or could be."""

    def __init__(self, look: Look, table_z: float, without: Collection[str] = ()) -> None:
        """The objects named in `without` are taken off the table."""
        space, self._table_z = look.space, table_z
        things = obstacles.things(look)
        self.cell_m = space.cell_m or _UNMEASURED_CELL_M
        columns = np.vstack([space.occupied, space.unknown])[:, :2]
        xy = np.vstack([columns, *map(corners_of, things), look.tool_at[:2]])
        # On the map's own grid, so that no column is rounded twice.
        cells_before = np.ceil((xy[0] - xy.min(axis=0)) / self.cell_m) + _BORDER_CELLS
        self._origin = xy[0] - cells_before * self.cell_m
        width, depth = (xy.max(axis=0) - self._origin) / self.cell_m + _BORDER_CELLS
        self._z = np.full((int(depth) + 1, int(width) + 1), FREE, np.float32)
        self._raise(space.occupied)
        for seen in (seen for seen in things if seen.id in without):
            own = cv2.dilate(self._columns_of(seen), _NEIGHBOURS).view(bool)
            self._z[own & (self._z < seen.top + _SAME_TOP_M)] = FREE
        self._raise(space.unknown)
        self._things = [seen for seen in things if seen.id not in without]
        for seen in self._things:
            # What is known of a thing counts where this frame does not show it.
            self._raise(seen.points)
            if _is_box(seen):
                own = self._columns_of(seen).view(bool)
                self._z[own] = np.maximum(self._z[own], seen.top)
        self._grown: list[Array] = [self._z]

    @cached_property
    def highest(self) -> float:
        return float(self._z.max())

    def under(self, points: Array, margin_cells: int = 0) -> Array:
        """The height of what stands at each point's x and y, or within the margin of it."""
        while len(self._grown) <= margin_cells:
            self._grown.append(cv2.dilate(self._grown[-1], _NEIGHBOURS))
        return self._grown[margin_cells].take(self._flat(points))

    def highest_within(self, outlines: Array, margin_m: float) -> Array:
        """For each set of points, a height that nothing exceeds in or near their bounds."""
        blocks, block_m = self._blocks, _BLOCK_CELLS * self.cell_m
        xy, corner = outlines[..., :2], self._origin - self.cell_m / 2
        low = (xy.min(axis=1) - margin_m - self.cell_m - corner) // block_m
        high = (xy.max(axis=1) + margin_m + self.cell_m - corner) // block_m
        spots, tops = blocks[:, :2], blocks[:, 2]
        within = ((spots >= low[:, None]) & (spots <= high[:, None])).all(axis=2)
        return np.where(within, tops, FREE).max(axis=1, initial=FREE)

    @cached_property
    def _blocks(self) -> Array:
        """The column, row and height of each coarse block that anything stands in."""
        block = np.ones((_BLOCK_CELLS,) * 2, np.uint8)
        tops = cv2.dilate(self._z, block, anchor=(0, 0))[::_BLOCK_CELLS, ::_BLOCK_CELLS]
        rows, cols = np.nonzero(tops > FREE)
        return np.column_stack([cols, rows, tops[rows, cols]])

    def gaps_m(self, points: Array, up_to_m: float) -> Array:
        """For each set of points, about how far they are from anything; negative if they touch."""
        steps = range(int(np.ceil(up_to_m / self.cell_m)) + 1)
        clear = [(self.under(points, step) < points[..., 2]).all(axis=-1) for step in steps]
        return np.minimum((np.sum(clear, axis=0) - 0.5) * self.cell_m, up_to_m)

    def blocker(self, points: Array) -> str:
        """The object that the points run into, or whose shadow they enter; empty if none."""
        hits = points[self.under(points, 1) >= points[:, 2]]
        taller = [seen for seen in self._things if len(hits) and seen.top >= hits[:, 2].min()]

        def away_m(seen: SeenObject) -> float:
            outline = cv2.convexHull(corners_of(seen).astype(np.float32))
            return -max(cv2.pointPolygonTest(outline, at, True) for at in hits[::4, :2].tolist())

        nearest = min(taller, key=away_m, default=None)
        return nearest.id if nearest and away_m(nearest) < nearest.size[2] else ""

    def other_solids(self) -> Iterator[Solid]:
        """Boxes around all that no object's box covers: shadows, walls, things half seen."""
        rest = self._z.copy()
        for seen in self._things:
            box = cv2.dilate(self._within(corners_of(seen)), _NEIGHBOURS).view(bool)
            rest[box & (rest < seen.top + _SAME_TOP_M)] = FREE
        standing = (rest > self._table_z + _LOW_M).view(np.uint8)
        _, islands, stats, _ = cv2.connectedComponentsWithStats(standing)
        for number, (left, top, width, depth, _) in enumerate(stats[1:], 1):
            rows, cols = np.nonzero(islands[top : top + depth, left : left + width] == number)
            tiles = rows // _TILE_CELLS * width + cols // _TILE_CELLS
            for tile in np.unique(tiles):
                cells = np.column_stack([cols + left, rows + top])[tiles == tile].astype(np.int32)
                middle, sides, degrees = cv2.minAreaRect(cells)
                x, y = (self._origin + np.multiply(middle, self.cell_m)).tolist()
                height = float(rest[cells[:, 1], cells[:, 0]].max()) - self._table_z
                yield Solid(
                    f"{MEASURED} {number}.{tile}",
                    (x, y, self._table_z + height / 2),
                    ((sides[0] + 1) * self.cell_m, (sides[1] + 1) * self.cell_m, height),
                    float(np.radians(degrees)),
                )

    def _flat(self, points: Array) -> Array:
        """The grid's border is free, and stands for all that lies beyond it."""
        depth, width = self._z.shape
        left, near = (self._origin - self.cell_m / 2).tolist()
        cols = np.minimum(np.maximum((points[..., 0] - left) / self.cell_m, 0), width - 1)
        rows = np.minimum(np.maximum((points[..., 1] - near) / self.cell_m, 0), depth - 1)
        return rows.astype(np.intp) * width + cols.astype(np.intp)

    def _raise(self, points: Array) -> None:
        np.maximum.at(self._z.ravel(), self._flat(points), points[:, 2].astype(np.float32))

    def _within(self, outline: Array) -> Array:
        image = np.zeros(self._z.shape, np.uint8)
        cells = np.rint((outline - self._origin) / self.cell_m).astype(np.int32, order="C")
        return cv2.fillConvexPoly(image, cv2.convexHull(cells), (1,))

    def _columns_of(self, seen: SeenObject) -> Array:
        image = (
            self._within(corners_of(seen)) if _is_box(seen) else np.zeros_like(self._z, np.uint8)
        )
        image.ravel()[self._flat(seen.points)] = 1
        return cv2.morphologyEx(image, cv2.MORPH_CLOSE, _NEIGHBOURS)


def _is_box(seen: SeenObject) -> bool:
    return seen.shape == "block" or not len(seen.points)
