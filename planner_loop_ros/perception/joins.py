"""Puts back together the parts of one thing that creases and occlusion cut apart."""

import itertools
from functools import cached_property

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from planner_loop_ros.perception.patch import Patch
from planner_loop_ros.perception.pinhole import Array
from planner_loop_ros.perception.shapes import fit_circle, thin

TOUCH_M = 0.012


class Part:
    def __init__(self, patch: Patch, mask: Array) -> None:
        self.mask = mask
        self.points = thin(patch.points[mask], 600)
        self.area_m2 = mask.sum() * patch.pixel_m**2
        heights = np.sort(self.points[:, 2]) - patch.cloud.table_z
        self.bottom, self.top = heights[len(heights) // 100], heights[-1 - len(heights) // 50]
        self.brim = self.points[self.points[:, 2] - patch.cloud.table_z > self.top - 0.008, :2]
        self.outline = cv2.convexHull(np.ascontiguousarray(self.points[:, :2]))
        self.middle, sides, _ = cv2.minAreaRect(self.outline)
        self.width, self.length = sorted(sides)

    @cached_property
    def tree(self) -> cKDTree:
        return cKDTree(self.points)

    def touches(self, other: "Part") -> bool:
        return bool(self.tree.query(other.points, distance_upper_bound=TOUCH_M)[0].min() < np.inf)

    def share_over(self, other: "Part") -> float:
        """How much of this part lies within the other's footprint."""
        spots = thin(self.points[:, :2], 30).tolist()
        return float(
            np.mean([cv2.pointPolygonTest(other.outline, spot, True) > -0.002 for spot in spots])
        )


def join(patch: Patch, masks: list[Array], plain: bool) -> list[Array]:
    """`plain` says that all the parts have one colour, which makes one object likelier."""
    while len(masks) > 1:
        parts = sorted((Part(patch, mask) for mask in masks), key=lambda part: -part.area_m2)
        links = np.zeros((len(parts), len(parts)), bool)
        for (i, large), (j, small) in itertools.combinations(enumerate(parts), 2):
            if np.hypot(*np.subtract(large.middle, small.middle)) > large.length + small.length:
                continue
            links[i, j] = _one_vessel(large, small) or (
                plain and not links[:, j].any() and _belongs(small, large)
            )
        if not links.any():
            break
        count, groups = connected_components(links, directed=False)
        masks = [
            np.any([parts[i].mask for i in np.flatnonzero(groups == group)], axis=0)
            for group in range(count)
        ]
    return masks


def _one_vessel(one: Part, other: Part) -> bool:
    """The near outside and far inside of a mug or bowl: their top edges make one ring."""
    if abs(one.top - other.top) > 0.01 or min(len(one.brim), len(other.brim)) < 5:
        return False
    center, radius = fit_circle(np.concatenate([one.brim, other.brim]))
    return 0.015 < radius < 0.75 * max(one.length, other.length) and all(
        np.percentile(np.abs(np.hypot(*(part.brim - center).T) - radius), 75) < 0.004
        for part in (one, other)
    )


def _belongs(small: Part, large: Part) -> bool:
    """Whether a part is a scrap, floor, handle or neck of the larger one, not a thing itself."""
    inside = small.share_over(large) > 0.6
    if inside and small.top < large.top + 0.005:
        return True
    if not large.touches(small):
        return False
    if small.area_m2 < 3e-4 or (small.width < 0.016 and large.width < 0.016):
        return True
    lower, upper = sorted((small, large), key=lambda part: part.top)
    if upper.bottom > lower.top - 0.01:
        off_axis_m = np.hypot(*np.subtract(upper.middle, lower.middle))
        return bool(upper.length < 0.7 * lower.width and off_axis_m < 0.01)
    return bool(small.bottom > large.bottom + 0.006 and small.width < 0.016)
