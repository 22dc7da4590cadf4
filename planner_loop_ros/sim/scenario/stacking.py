"""How convex parts lie above or in one another, measured along vertical lines."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import ConvexHull

from planner_loop_ros.motion.trajectory import Array

_LINE_SPACING_M = 0.002
_MAX_LINES_A_SIDE = 40
_UPRIGHT = 1e-9


def rise_m(upper: Sequence[Array], lower: Sequence[Array]) -> float:
    """How far `upper` must go up to be wholly above `lower`. Each array is a part's vertices."""
    rises = (top - bottom for (bottom, _), (_, top) in _shared_lines(upper, lower, 0.0))
    return max((float(rise.max(initial=0.0)) for rise in rises), default=0.0)


def overlap(one: Sequence[Array], other: Sequence[Array], tolerance_m: float) -> bool:
    return any(
        (np.minimum(first[1], second[1]) > np.maximum(first[0], second[0])).any()
        for first, second in _shared_lines(one, other, tolerance_m / 2)
    )


def _shared_lines(
    one: Sequence[Array], other: Sequence[Array], shrink_m: float
) -> Iterator[tuple[Array, Array]]:
    """For each pair of parts, where the lines through both enter and leave each."""
    others = [(part, ConvexHull(part).equations) for part in other]
    for part in one:
        planes = ConvexHull(part).equations
        for other_part, other_planes in others:
            low = np.maximum(part.min(axis=0), other_part.min(axis=0))[:2]
            high = np.minimum(part.max(axis=0), other_part.max(axis=0))[:2]
            if (low >= high).any():
                continue
            counts = np.minimum((high - low) // _LINE_SPACING_M + 3, _MAX_LINES_A_SIDE).astype(int)
            grid = np.stack(np.meshgrid(*map(np.linspace, low, high, counts)), axis=-1)
            lines = np.vstack([grid.reshape(-1, 2), part[:, :2], other_part[:, :2]])
            lines = lines[((low <= lines) & (lines <= high)).all(axis=1)]
            first, second = _spans(planes, lines, shrink_m), _spans(other_planes, lines, shrink_m)
            through_both = (first[0] <= first[1]) & (second[0] <= second[1])
            yield first[:, through_both], second[:, through_both]


def _spans(planes: Array, lines: Array, shrink_m: float) -> Array:
    """The bottom and top of a part on each line; the wrong way round where the line misses it."""
    room = -(lines @ planes[:, :2].T + planes[:, 3] + shrink_m)
    slope = planes[:, 2]
    is_floor = slope < -_UPRIGHT
    heights = room / np.where(is_floor, slope, np.maximum(slope, _UPRIGHT))
    return np.array([heights[:, is_floor].max(axis=1), heights[:, ~is_floor].min(axis=1)])
