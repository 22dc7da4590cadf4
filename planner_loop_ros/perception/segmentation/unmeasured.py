"""Finds where something shows on the table that depth does not measure.

Clear and black things leave a hole in depth, or read as the table behind them. What tells them
from a stereo shadow, a cast shadow or the table's grain is where the hole lies, and its colour.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from planner_loop_ros.perception.camera.cloud import MIN_FALL, SQUARE, UP, Cloud
from planner_loop_ros.perception.geometry import NEAREST_M, Array, pixels_of, unproject
from planner_loop_ros.perception.segmentation.creases import cut_necks
from planner_loop_ros.perception.segmentation.patch import interior, islands, pad
from planner_loop_ros.perception.segmentation.segment import thin

CELL_RAD = 0.0055
"""The image is judged in cells of about this angle: 4 mm at 0.75 m."""
BASELINE_M = 0.075
"""The widest in common use. It sets how far beside a thing its stereo shadow can reach."""
FRINGE_CELLS = 4
"""Around a thing, depth and colour disagree by up to this."""
RIM_CELLS = 8
TABLE_COLOR_CELLS, TABLE_COLOR_SPAN = 4, 15
"""The table's colour is the median of this span of blocks, each this many cells wide."""
MIN_CONTRAST = 16.0
CONTRAST_PER_GRAIN = 4.0
"""A mark differs from the table by this many times what the table's own cells commonly do."""
DARKEST_SHADOW, LIGHTEST_SHEEN = 0.3, 1.25
MIN_EDGE_STEP, MIN_SHARP_SHARE = 1.0, 0.4
MIN_SIDE_M, MIN_MARK_CELLS = 0.01, 4
MIN_PLAIN_HOLE_M, MIN_PLAIN_HOLE_CELLS = 0.025, 6
"""A narrower hole with the table's colour is a dropout, such as stereo has on any plain surface."""
NECK_CELLS, MIN_LOBE_CELLS = 8, 40
MAX_HULL_GROWTH = 1.2
MAX_SUNK_M = 0.03
MIN_BARE_CELLS, MIN_BARE_SHARE = 7, 0.05
GRAIN_SAMPLES = 1000


@dataclass(frozen=True, eq=False)
class UnmeasuredPatch:
    outline: Array
    """Its convex outline in the image, as columns and rows."""
    on_table: Array
    """Where the rays along the outline meet the table. A thing that stands covers less."""
    no_depth_share: float
    """How much of it has no usable reading; the rest reads as table."""

    def extent(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom in the image; the last two are just outside."""
        left, top, width, height = cv2.boundingRect(self.outline)
        return left, top, left + width, top + height

    @property
    def size_m(self) -> tuple[float, float]:
        """Its length and width on the table."""
        width, length = sorted(cv2.minAreaRect(self.on_table)[1])
        return length, width


class _Grid:
    """The cloud, one value a cell."""

    def __init__(self, cloud: Cloud, explained: Array) -> None:
        self.stride = stride = max(1, round(CELL_RAD * cloud.focal_px))
        self.cell_rad = stride / cloud.focal_px
        cells = np.s_[stride // 2 :: stride, stride // 2 :: stride]
        self.color = np.ascontiguousarray(cv2.blur(cloud.color, (stride, stride))[cells])
        self.valid, self.depth_m = cloud.valid[cells].copy(), cloud.depth_m[cells].copy()
        self.explained, height_m = explained[cells].copy(), cloud.height_m[cells].copy()
        self.raised = cloud.raised[cells].copy()
        self.sunk = self.valid & (height_m < -MAX_SUNK_M)
        self.bare = self.valid & (np.abs(height_m) < cloud.min_height_m) & ~self.explained
        fall = -cloud.rays_along(UP, cells)
        self.table_m = np.float32(cloud.pose[2, 3] - cloud.table_z) / np.maximum(fall, MIN_FALL)
        """The depth at which each ray meets the table's plane."""


def unmeasured_patches(cloud: Cloud, explained: Array) -> list[UnmeasuredPatch]:
    """Largest first. `explained` is the pixels of objects, walls, fixtures and the arm."""
    grid = _Grid(cloud, explained)
    table = _table(grid)
    if not table.any():
        return []
    contrast = _contrast(grid, table)
    odd = table & ~grid.explained & (contrast > 1)
    unread = table & ~grid.explained & (~grid.valid | grid.sunk | (grid.raised & odd))
    holes = unread & ~_stereo_shadows(grid)
    # A mark that runs up to a known thing or the table's edge is its rim, unless it runs well on.
    known = grid.explained | ~table
    rims = _touching(odd, known) & (_grown(grid.explained, RIM_CELLS) | _grown(known, FRINGE_CELLS))
    shown = (odd | holes) & ~(rims & _grown(known, FRINGE_CELLS))
    marked = cv2.morphologyEx(shown.view(np.uint8), cv2.MORPH_CLOSE, SQUARE)
    odd, holes = odd & ~rims, holes & ~rims
    patches = []
    for outline in cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        cell_m = float(grid.table_m[top + height // 2, left + width // 2]) * grid.cell_rad
        if width * height < max(MIN_MARK_CELLS, (MIN_SIDE_M / cell_m) ** 2):
            continue
        window, own = interior(outline, marked)
        if _holds_disc(own & holes[window], MIN_PLAIN_HOLE_M / cell_m) or _is_mark(
            own & odd[window], contrast[window], unread[window], cell_m
        ):
            for part in _parts(own):
                rows, cols = pixels_of(part)
                cells = np.column_stack([cols + window[1].start, rows + window[0].start])
                patches.append(_patch(cloud, grid, cells, float(unread[window][part].mean())))
    return _outermost(patches)


def _parts(mask: Array) -> list[Array]:
    """Cut at its narrow necks, where two things all but touch, unless the lobes are in line."""
    lobes, count = cut_necks(mask.astype(np.int32), 1, NECK_CELLS / 2, MIN_LOBE_CELLS)
    parts: list[Array] = []
    for lobe in (lobes == number for number in range(1, count + 1)):
        for part in parts:
            if _hull_area(part | lobe) < MAX_HULL_GROWTH * (_hull_area(part) + _hull_area(lobe)):
                part |= lobe
                break
        else:
            parts.append(lobe)
    return parts


def _hull_area(mask: Array) -> float:
    return cv2.contourArea(cv2.convexHull(np.column_stack(pixels_of(mask)).astype(np.int32)))


def _outermost(patches: list[UnmeasuredPatch]) -> list[UnmeasuredPatch]:
    """Largest first, less the glints that lie within a larger one."""
    kept: list[UnmeasuredPatch] = []
    for patch in sorted(patches, key=lambda patch: -cv2.contourArea(patch.outline)):
        middle = patch.outline.mean(axis=0).tolist()
        if all(cv2.pointPolygonTest(other.outline, middle, False) < 0 for other in kept):
            kept.append(patch)
    return kept


def _table(grid: _Grid) -> Array:
    """The cells within the outline of the bare table, clear of its edges."""
    # Where the table's plane cuts a wall or a chair it leaves only a line.
    bare = cv2.morphologyEx(grid.bare.view(np.uint8), cv2.MORPH_OPEN, _disc(MIN_BARE_CELLS))
    outlines = cv2.findContours(bare, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    least = MIN_BARE_SHARE * np.count_nonzero(bare)
    table = np.zeros_like(bare)
    if large := [outline for outline in outlines if cv2.contourArea(outline) > least]:
        cv2.fillConvexPoly(table, cv2.convexHull(np.concatenate(large)), (1,))
    # Glass can read as a pit in the table. The floor is told from that by reaching the outline.
    return ~_grown((table == 0) | _touching(grid.sunk, table == 0), FRINGE_CELLS)


def _contrast(grid: _Grid, table: Array) -> Array:
    """How far each cell's colour is from the table's in any light; above 1 is a mark."""
    color = grid.color.astype(np.float32)
    usual = _table_color(grid, table).astype(np.float32) + 1
    total = np.ones((1, 3), np.float32)
    light = cv2.transform(color * usual, total) / cv2.transform(usual * usual, total)
    # Shade and sheen scale the table's colour. What is left over is not theirs.
    lit = usual * cv2.merge([np.clip(light, DARKEST_SHADOW, LIGHTEST_SHEEN)] * 3)
    away: Array = np.sqrt(cv2.transform(np.square(color - lit), total))
    grain = float(np.median(thin(away[grid.bare], GRAIN_SAMPLES)))
    return away / np.float32(max(MIN_CONTRAST, CONTRAST_PER_GRAIN * grain))


def _table_color(grid: _Grid, table: Array) -> Array:
    blocks = np.s_[::TABLE_COLOR_CELLS, ::TABLE_COLOR_CELLS]
    color, known = grid.color[blocks].copy(), (grid.bare & table)[blocks]
    if known.any():
        weights = np.dstack([known] * 3).astype(np.float32)
        span = (2 * TABLE_COLOR_SPAN + 1,) * 2
        sums, counts = (cv2.GaussianBlur(image, span, 0) for image in (color * weights, weights))
        nearby = np.where(counts > 0, sums / np.maximum(counts, 1e-12), color[known].mean(axis=0))
        color[~known] = nearby[~known]
    return cv2.resize(cv2.medianBlur(color, TABLE_COLOR_SPAN), table.shape[::-1])


def _stereo_shadows(grid: _Grid) -> Array:
    """The cells beside a raised thing that a second lens, to the left or right, may not see."""
    near = grid.explained & grid.raised
    disparity = np.where(near, 1 / np.maximum(grid.depth_m, NEAREST_M) - 1 / grid.table_m, 0)
    reach = np.where(near, disparity * (BASELINE_M / grid.cell_rad), -np.inf).astype(np.float32)
    cols = np.arange(near.shape[1], dtype=np.float32)
    to_right = np.maximum.accumulate(cols + reach, axis=1) >= cols
    to_left = np.minimum.accumulate((cols - reach)[:, ::-1], axis=1)[:, ::-1] <= cols
    return _grown(to_right | to_left, FRINGE_CELLS)


def _is_mark(odd: Array, contrast: Array, unread: Array, cell_m: float) -> bool:
    """Large enough, and either without depth or sharp-edged, which stains and sheen are not."""
    least = max(MIN_MARK_CELLS, (MIN_SIDE_M / cell_m) ** 2)
    if np.count_nonzero(odd) < least:
        return False
    if np.count_nonzero(odd & unread) >= least:
        return True
    edge = odd & _grown(~odd, 1)
    steps = cv2.morphologyEx(contrast, cv2.MORPH_GRADIENT, SQUARE)
    return bool(edge.any() and np.mean(steps[edge] > MIN_EDGE_STEP) > MIN_SHARP_SHARE)


def _patch(cloud: Cloud, grid: _Grid, cells: Array, no_depth_share: float) -> UnmeasuredPatch:
    cells = cv2.convexHull(cells.astype(np.int32)).reshape(-1, 1, 2)
    corners = cells * grid.stride + (grid.stride - 1) * np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    corners = np.minimum(corners.reshape(-1, 2), np.subtract(cloud.valid.shape[::-1], 1))
    hull = cv2.convexHull(corners.astype(np.int32)).reshape(-1, 2)
    cols, rows = hull.T
    rays = unproject(rows, cols, np.ones(len(hull)), cloud.intrinsics, cloud.pose)
    rays -= cloud.pose[:3, 3]
    depth_m = (cloud.pose[2, 3] - cloud.table_z) / np.maximum(-rays[:, 2:], MIN_FALL)
    on_table = cloud.pose[:2, 3] + rays[:, :2] * depth_m
    return UnmeasuredPatch(hull, on_table.astype(np.float32), no_depth_share)


def _holds_disc(mask: Array, width_cells: float) -> bool:
    inset = cv2.distanceTransform(pad(mask.view(np.uint8), 1), cv2.DIST_L2, 3)
    return bool(2 * inset.max() - 1 >= max(width_cells, MIN_PLAIN_HOLE_CELLS))


def _touching(mask: Array, other: Array) -> Array:
    """The connected parts of `mask` that reach `other`."""
    met = mask & _grown(other, 1)
    if not met.any():
        return met
    labels, count = islands(mask, 1, connectivity=8)
    return (np.bincount(labels[met], minlength=count + 1) > 0).take(labels)


def _grown(mask: Array, cells: int) -> Array:
    return cv2.dilate(mask.view(np.uint8), SQUARE, iterations=cells).view(bool)


def _disc(width_cells: int) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width_cells, width_cells))
