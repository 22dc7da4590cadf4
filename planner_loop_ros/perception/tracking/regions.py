"""The desk, the places and the containers: whether each is there, and what it could hide."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import RIM_THICKNESS_M, Area, Layout, Place
from planner_loop_ros.core.world.space import Region
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.camera.masks import beyond
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.kinds import hollow_of
from planner_loop_ros.perception.segmentation.shapes import Footprint, corners_of
from planner_loop_ros.perception.tracking.space_map import SpaceMap

_SHOWS_SHARE = 0.9
"""An object of the least size would stop a ray aimed at this share of its height."""
_ON_TABLE_M = 0.002
_STATIONS = np.linspace(-0.4, 0.4, 9)
_ACROSS = np.linspace(-1, 1, 7)
_ABSENT_WALLS = 2
"""One wall may be left out, as a scoop's is."""


class Regions:
    def __init__(
        self, layout: Layout, space: SpaceMap, min_size_m: float, fixture_padding_m: float
    ) -> None:
        self._layout, self._space, self._min_size_m = layout, space, min_size_m
        floor, shape = space.floor, space.top_m.shape
        open_floor = np.ones(len(floor), bool)
        for box in layout.obstacles.values():
            if box.at[2] - box.size[2] / 2 < layout.desk.z + min_size_m:
                open_floor &= beyond(Area(box.at[:2], box.size[:2]), floor) > 0
        desk, self._places = open_floor & (beyond(layout.desk, floor) < 0), {}
        for name, place in layout.places.items():
            desk &= beyond(place, floor) > (RIM_THICKNESS_M if place.rim else 0)
            self._places[name] = (open_floor & (beyond(place, floor) < 0)).reshape(shape)
        self._desk = desk.reshape(shape)
        self._walls = {
            name: _wall_probes(place, layout.desk.z, fixture_padding_m)
            for name, place in layout.places.items()
            if place.rim
        }
        self._absent_walls = {name: np.zeros(4, bool) for name in self._walls}

    def survey(
        self,
        cloud: Cloud,
        since_look: int,
        objects: Sequence[SeenObject],
        hulls: Sequence[Array],
        glimpsed: Sequence[Footprint],
    ) -> tuple[tuple[Area, ...], tuple[Region, ...]]:
        """The desk's unseen patches, and the other regions. Only looks from `since_look` on count.

        `glimpsed` are things that show too little to be reported as objects.
        """
        space, table_z = self._space, self._layout.desk.z
        roomy = (space.free_above_m > _SHOWS_SHARE * self._min_size_m) & ~space.vacant
        doubtful = roomy | (space.seen_in_look < since_look)
        for box in glimpsed:
            doubtful |= (box.beyond(space.floor) < self._min_size_m).reshape(doubtful.shape)
        plinths = [hull for hull in hulls if hull[:, 2].min() < table_z + _ON_TABLE_M]
        taken = space.covered_by([*(corners_of(s) for s in objects if s.support), *plinths])
        hiding = doubtful & ~taken
        regions = [
            Region(
                name,
                Area(place.at, place.size),
                table_z,
                place.rim,
                self._is_absent(name, cloud),
                self._patches(hiding & self._places[name]),
            )
            for name, place in self._layout.places.items()
        ]
        regions += filter(None, (self._container(seen) for seen in objects))
        return self._patches(hiding & self._desk), tuple(regions)

    def _is_absent(self, name: str, cloud: Cloud) -> bool:
        """A wall that is out of sight is taken to be as it was when last seen."""
        if name not in self._walls or self._layout.places[name].rim < 3 * cloud.min_height_m:
            return False
        probes, absent = self._walls[name], self._absent_walls[name]
        sight = cloud.sight(probes.reshape(-1, 3))
        gaps = sight.empty.reshape(probes.shape[:3]).all(axis=2).mean(axis=1)
        shows = sight.surface.reshape(probes.shape[:3]).any(axis=2).mean(axis=1)
        absent[:] = np.where(gaps + shows > 0.5, gaps > shows, absent)
        return bool(absent.sum() >= _ABSENT_WALLS)

    def _container(self, seen: SeenObject) -> Region | None:
        if (hollow := hollow_of(seen)) is None:
            return None
        center, radius_m = hollow
        inside = np.hypot(*(seen.points[:, :2] - center).T) < radius_m / 2
        floor_z = float(np.median(seen.points[inside, 2])) if inside.any() else seen.bottom
        side_m = radius_m * math.sqrt(2)
        area = Area((float(center[0]), float(center[1])), (side_m, side_m))
        shadowed = (self._space.top_m == 0) & (self._space.seen_in_look > 0)
        within = (beyond(area, self._space.floor) < 0).reshape(shadowed.shape)
        return Region(
            seen.id, area, floor_z, seen.top - floor_z, unseen=self._patches(shadowed & within)
        )

    def _patches(self, hiding: Array) -> tuple[Area, ...]:
        space = self._space
        left, top, width, height = cv2.boundingRect(hiding.view(np.uint8))
        if min(width, height) < len(space.least_cube):
            return ()
        window = np.ascontiguousarray(hiding[top : top + height, left : left + width])
        roomy = cv2.erode(
            window.view(np.uint8),
            space.least_cube,
            borderType=cv2.BORDER_CONSTANT,
            borderValue=(0,),
        )
        stats = cv2.connectedComponentsWithStats(cv2.dilate(roomy, space.least_cube))[2][1:]
        sizes = stats[:, 2:4] * space.cell_m
        centers = space.origin + (stats[:, :2] + (left, top) - 0.5) * space.cell_m + sizes / 2
        return tuple(
            Area((x, y), (width, depth))
            for x, y, width, depth in np.hstack([centers, sizes]).round(4).tolist()
        )


def _wall_probes(place: Place, table_z: float, padding_m: float) -> Array:
    """Points by wall, by station along it, and across as far as it may stand from its spot."""
    probes = []
    for center, size in place.walls(table_z):
        along, across = np.eye(3)[[0, 1] if size[0] > size[1] else [1, 0]]
        stations = center + np.outer(_STATIONS * max(size[:2]), along)
        probes.append(stations[:, None] + np.outer(_ACROSS * padding_m, across))
    return np.array(probes)
