"""Which parts of the desk have been seen, and which could still hide an object."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import RIM_THICKNESS_M, Area, Layout
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.camera.masks import beyond
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.shapes import Footprint, corners_of

MAX_CELLS = 150_000


class Coverage:
    """A grid over the desk region and the places."""

    def __init__(self, layout: Layout, min_size_m: float) -> None:
        self._layout = layout
        areas = (layout.desk, *layout.places.values())
        low = np.min([np.subtract(a.at, np.divide(a.size, 2)) for a in areas], axis=0)
        high = np.max([np.add(a.at, np.divide(a.size, 2)) for a in areas], axis=0)
        self._cell_m = max(min_size_m / 3, float(np.sqrt(np.prod(high - low) / MAX_CELLS)))
        self._origin = low + self._cell_m / 2
        self._block = np.ones((max(1, round(min_size_m / self._cell_m)),) * 2, np.uint8)
        x, y = np.meshgrid(
            *(np.arange(a, b, self._cell_m) for a, b in zip(self._origin, high, strict=True))
        )
        # An object of the least size would stop a ray aimed just under its top.
        z = np.full(x.size, layout.desk.z + 0.9 * min_size_m)
        self._probes = np.column_stack([x.ravel(), y.ravel(), z])
        owed = beyond(layout.desk, self._probes) < 0
        for place in layout.places.values():
            owed &= beyond(place, self._probes) > (RIM_THICKNESS_M if place.rim else 0)
        for box in layout.obstacles.values():
            if box.at[2] - box.size[2] / 2 < layout.desk.z + min_size_m:
                owed &= beyond(Area(box.at[:2], box.size[:2]), self._probes) > 0
        self._owed = owed.reshape(x.shape)
        self._recent = np.zeros_like(self._owed)
        self._once_empty = np.zeros_like(self._owed)
        self._stood: dict[str, Array] = {}
        """Where each object was last seen on the desk, less what has been seen empty since."""
        self._ever = np.zeros_like(self._owed)

    def forget(self) -> None:
        self._recent[:] = False

    def was_seen(self, xy: Array) -> bool:
        """Whether any earlier look showed what is at this spot."""
        col, row = np.rint((xy - self._origin) / self._cell_m).astype(int)
        height, width = self._ever.shape
        return bool(0 <= row < height and 0 <= col < width and self._ever[row, col])

    def update(
        self,
        cloud: Cloud,
        passing: Array,
        objects: Sequence[SeenObject],
        hulls: Sequence[Array],
        glimpsed: Sequence[Footprint],
    ) -> tuple[Area, ...]:
        """The patches still unseen.

        `passing` marks pixels of the arm, its load and intruders. `glimpsed` are things that show
        too little to be reported as objects; the desk around them stays unseen.
        """
        sight = cloud.sight(self._probes)
        empty = sight.empty.reshape(self._owed.shape)
        shadow = ((sight.screened | sight.surface) & ~passing[sight.pixels]).reshape(empty.shape)
        resting = [seen for seen in objects if seen.support]
        taken = self._fill([corners_of(seen) for seen in resting])
        plinth = self._fill([h[:, :2] for h in hulls if h[:, 2].min() < cloud.table_z + 0.002])
        # The box of something in a place can overhang its rim, where nothing stands.
        self._stood = {
            name: left for name, at in self._stood.items() if (left := at & ~empty).any()
        }
        for seen in resting:
            in_place = self._layout.place_at(*seen.center[:2])
            self._stood[seen.id] = self._fill([] if in_place else [corners_of(seen)])
        self._once_empty |= empty
        vacant = reduce(lambda free, at: free & ~at, self._stood.values(), self._once_empty)
        self._ever |= empty | taken
        # No motion of the arm reveals a standing thing's shadow, so the last sight of it counts.
        self._recent = (self._recent | empty | (shadow & vacant)) & ~taken
        for box in glimpsed:
            near = box.beyond(self._probes).reshape(empty.shape) < len(self._block) * self._cell_m
            self._recent[near] = False
        unseen = (self._owed & ~self._recent & ~taken & ~plinth).view(np.uint8)
        roomy = cv2.erode(unseen, self._block, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
        stats = cv2.connectedComponentsWithStats(cv2.dilate(roomy, self._block))[2][1:]
        sizes = stats[:, 2:4] * self._cell_m
        centers = self._origin + (stats[:, :2] - 0.5) * self._cell_m + sizes / 2
        return tuple(
            Area((x, y), (width, depth))
            for x, y, width, depth in np.hstack([centers, sizes]).round(4).tolist()
        )

    def _fill(self, outlines: Sequence[Array]) -> Array:
        image = np.zeros(self._owed.shape, np.uint8)
        for outline in outlines:
            cells = np.rint((outline - self._origin) / self._cell_m).astype(np.int32)
            cv2.fillConvexPoly(image, cv2.convexHull(cells), (1,))
        return image.view(bool)
