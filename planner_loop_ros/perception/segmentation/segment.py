"""The pixels of one object, or of a part of one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.patch import MIN_PIXELS


@dataclass(frozen=True, eq=False)
class Segment:
    rows: Array
    cols: Array
    points: Array
    firm: Array
    """False at the outline where depth is doubtful; those points are not measured."""

    def only(self, chosen: Array) -> "Segment":
        return Segment(self.rows[chosen], self.cols[chosen], self.points[chosen], self.firm[chosen])

    def extent(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom in the image; the last two are just outside."""
        rows, cols = self.rows, self.cols
        return int(cols.min()), int(rows.min()), int(cols.max()) + 1, int(rows.max()) + 1

    def cut_off(self, shape: tuple[int, ...]) -> bool:
        """Whether it runs into the edge of an image of this shape."""
        left, top, right, bottom = self.extent()
        return left == 0 or top == 0 or bottom == shape[0] or right == shape[1]

    def firm_points(self, count: int) -> Array:
        firm = np.flatnonzero(self.firm)
        return (
            self.points[thin(firm, count)] if len(firm) >= MIN_PIXELS else thin(self.points, count)
        )


def thin(items: Array, count: int) -> Array:
    """At most `count`, spread evenly through the list."""
    if len(items) <= count:
        return items
    return items[(np.arange(count) * ((len(items) - 1) / (count - 1))).astype(np.intp)]


def unite(segments: Sequence[Segment]) -> Segment:
    columns = zip(*((s.rows, s.cols, s.points, s.firm) for s in segments), strict=True)
    return Segment(*map(np.concatenate, columns))


def segment_image(segments: Sequence[Segment], shape: tuple[int, ...]) -> Array:
    """Each pixel's index in `segments` plus one, or 0."""
    image = np.zeros(shape, np.uint16)
    for index, found in enumerate(segments):
        image[found.rows, found.cols] = index + 1
    return image
