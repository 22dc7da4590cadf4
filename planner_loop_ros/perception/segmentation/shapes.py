"""An object's footprint and shape, from the top and near sides that one view shows."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.segment import thin

TOP_LAYER_M = 0.004
MIN_NAMED_WIDTH_M = 0.0185
"""Anything thinner is too few pixels across to tell flat from round."""
_YAWS = np.radians(np.arange(0, 90, 1.5, dtype=np.float32))
_TURNS = np.concatenate([_YAWS, _YAWS + np.float32(np.pi / 2)])
_DIRECTIONS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
ONE_LOW_OUTLIER_IN, ONE_HIGH_OUTLIER_IN = 100, 50
TOP_QUANTILE, ERROR_QUANTILE, HANDLE_QUANTILE, OUTERMOST_QUANTILE = 0.6, 0.8, 0.9, 0.99
EDGE_SAMPLES, BOX_SAMPLES, OUTLINE_SAMPLES = 120, 300, 60
MAX_TOP_SHARE = 0.85
CLEAN_NOISE_M = 0.0005

# How far a point may lie off a fitted outline, and how many such slacks each test allows.
SLACK_M, SLACK_PER_BLUR = 0.0008, 0.3
FIT_SLACKS, RING_SLACKS, BODY_SLACKS = 1.3, 2, 3
BOX_ERROR_PER_M, OPEN_ARC_ERROR = 0.01, 0.7

# Noise swells a fitted box, and pixels stop short of the true edge.
NOISE_PER_SWELL, UNSEEN_EDGE_PX = 3, 0.25
AREA_WEIGHT = 0.15

# Round things. Diameters are shares of the box's length.
MIN_CIRCLE_POINTS, MIN_HANDLE_POINTS, CIRCLE_FIT_SHARE = 8, 5, 0.85
MIN_DIAMETER, MAX_DIAMETER = 0.5, 1.3
ONE_SIDED_RADII, INNER_RADII = 0.6, 0.7
MIN_LID_SHARE, MAX_INSIDE_SHARE, WALL_M = 0.15, 0.05, 0.005
BODY_HEIGHT_SHARE, MIN_BODY_SHARE = 0.6, 0.75

# The ridge of a tin on its side, as shares of its box.
MIN_RIDGE_LENGTH, MAX_RIDGE_WIDTH, MAX_RIDGE_OFFSET = 0.8, 0.85, 0.2


@dataclass(frozen=True)
class Footprint:
    shape: str
    center: Array
    length: float
    width: float
    yaw: float
    top: float
    lowest: float
    """The height of the lowest point seen, which need not be its base."""
    round: bool = False
    """Whether its body is round from above, as a mug's is."""

    @property
    def axes(self) -> Array:
        return axes_of(self.yaw)

    def beyond(self, points: Array) -> Array:
        """How far outside the footprint each point is; negative inside."""
        local = np.abs((points[..., :2] - self.center) @ self.axes.T)
        return np.maximum(local[..., 0] - self.length / 2, local[..., 1] - self.width / 2)

    def tidy(self) -> "Footprint":
        """With the longer side as its length, and a yaw within a quarter turn of 0."""
        yaw = self.yaw + (np.pi / 2 if self.width > self.length else 0)
        width, length = sorted((self.width, self.length))
        return replace(self, length=length, width=width, yaw=(yaw + np.pi / 2) % np.pi - np.pi / 2)


def axes_of(yaw: float) -> Array:
    return np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])


def corners_of(seen: SeenObject) -> Array:
    signs = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])
    return (signs * seen.size[:2] / 2) @ axes_of(seen.yaw) + seen.center[:2]


def fit_circle(xy: Array) -> tuple[Array, float]:
    """Taubin's fit, which unlike plain least squares does not shrink a noisy arc."""
    terms = np.empty((3, len(xy)))
    terms[1:] = xy.T
    mean = terms[1:].sum(axis=1) / len(xy)
    terms[1:] -= mean[:, None]
    squares = terms[1] ** 2 + terms[2] ** 2
    spread = squares.sum() / len(xy)
    scale = 2 * math.sqrt(spread) + 1e-12
    terms[0] = (squares - spread) / scale
    least = cv2.eigen(terms @ terms.T)[2][2]
    center = least[1:] * (-scale / (2 * least[0] + 1e-12))
    return center + mean, math.sqrt(center @ center + spread)


def height_range(ordered: Array) -> tuple[float, float]:
    """The lowest and highest of sorted heights, less the outliers."""
    count = len(ordered)
    return ordered[count // ONE_LOW_OUTLIER_IN], ordered[-1 - count // ONE_HIGH_OUTLIER_IN]


def fit_footprint(points: Array, pixel_m: float, noise_m: float) -> Footprint:
    heights = np.sort(points[:, 2])
    bottom, highest = height_range(heights)
    lowest = float(bottom)
    layer_z = highest - TOP_LAYER_M - noise_m / 2
    top = _quantile(heights[heights > layer_z], TOP_QUANTILE)
    xy, on_top = np.ascontiguousarray(points[:, :2]), points[:, 2] > layer_z
    # Walls stand on the outline. Seen from straight above there are none, but all of the top is.
    has_walls = np.mean(on_top) < MAX_TOP_SHARE
    edge = thin(xy[~on_top], EDGE_SAMPLES) if has_walls else _outline(xy)
    box = _fit_box(xy, edge, top, lowest, noise_m)
    slack_m = SLACK_M + SLACK_PER_BLUR * pixel_m + SLACK_PER_BLUR * noise_m
    box_error_m = _quantile(np.abs(box.beyond(edge) + noise_m / NOISE_PER_SWELL), ERROR_QUANTILE)
    box = replace(
        box,
        length=box.length + pixel_m * UNSEEN_EDGE_PX,
        width=box.width + pixel_m * UNSEEN_EDGE_PX,
    )
    if box.width < MIN_NAMED_WIDTH_M and top - lowest < MIN_NAMED_WIDTH_M:
        return replace(box, shape="object")

    max_error_m = min(box_error_m, FIT_SLACKS * slack_m)
    circle = _circle_through(edge, max_error_m, box)
    if not circle and not has_walls:
        circle = _circle_through(_outline(xy, open_longest=True), OPEN_ARC_ERROR * max_error_m, box)
    if circle:
        center, radius = circle
        from_axis = np.hypot(*(xy - center).T)
        # A lid reaches the wall and the axis; a brim only the wall, and a neck only the axis.
        lid = from_axis[on_top] / radius
        if _quantile(from_axis, OUTERMOST_QUANTILE) < radius + RING_SLACKS * slack_m:
            one_sided = np.hypot(*(edge.mean(axis=0) - center)) > ONE_SIDED_RADII * radius
            solid = np.mean(lid < INNER_RADII) > MIN_LID_SHARE or one_sided
            solid &= np.mean(~on_top & (from_axis < radius - WALL_M - slack_m)) < MAX_INSIDE_SHARE
            shape = "cylinder" if solid and lid.max() > INNER_RADII else "object"
            return Footprint(shape, center, 2 * radius, 2 * radius, 0.0, top, lowest, round=True)
    if box_error_m < FIT_SLACKS * slack_m + BOX_ERROR_PER_M * box.width:
        return box
    # A bottle is widest low down, and a mug or bowl shows its whole ring at the top.
    low = points[:, 2] < lowest + BODY_HEIGHT_SHARE * (top - lowest)
    for ring in (_outline(xy[on_top]), thin(xy[low], EDGE_SAMPLES), xy[on_top]):
        if circle := _circle_through(ring, RING_SLACKS * slack_m, box):
            center, radius = circle
            if (
                np.mean(np.hypot(*(xy - center).T) < radius + BODY_SLACKS * slack_m)
                > MIN_BODY_SHARE
            ):
                return _round_body(xy, center, radius, BODY_SLACKS * slack_m, box)
    return _about_ridge(xy[on_top], box)


def _about_ridge(top_xy: Array, box: Footprint) -> Footprint:
    """A tin on its side hides its far flank, which mirrors the near one about its ridge."""
    along, across = box.axes @ (top_xy - box.center).T
    offset_m = float(across.mean())
    ridge = np.ptp(along) > MIN_RIDGE_LENGTH * box.length
    ridge &= np.ptp(across) < MAX_RIDGE_WIDTH * box.width
    if not ridge or abs(offset_m) > MAX_RIDGE_OFFSET * box.width:
        return replace(box, shape="object")
    center, width = box.center + box.axes[1] * offset_m, box.width + 2 * abs(offset_m)
    return replace(box, shape="object", center=center, width=width).tidy()


def _circle_through(edge: Array, max_error_m: float, box: Footprint) -> tuple[Array, float] | None:
    if len(edge) < MIN_CIRCLE_POINTS:
        return None
    center, radius = fit_circle(edge)
    errors = np.abs(np.hypot(*(edge - center).T) - radius)
    center, radius = fit_circle(edge[errors <= _quantile(errors, CIRCLE_FIT_SHARE)])
    error_m = _quantile(np.abs(np.hypot(*(edge - center).T) - radius), ERROR_QUANTILE)
    least_m = max(MIN_NAMED_WIDTH_M, MIN_DIAMETER * box.length)
    sized = least_m < 2 * radius < MAX_DIAMETER * box.length
    return (center, radius) if sized and error_m < max_error_m else None


def _round_body(
    xy: Array, center: Array, radius: float, slack_m: float, box: Footprint
) -> Footprint:
    """The box around a circle and the handle, if any, that sticks out of it."""
    from_axis = np.hypot(*(xy - center).T)
    handle = xy[from_axis > radius + slack_m] - center
    yaw, reach_m = 0.0, 0.0
    if len(handle) >= MIN_HANDLE_POINTS:
        yaw = float(np.arctan2(*handle.mean(axis=0)[::-1]))
        reach_m = _quantile(np.hypot(*handle.T), HANDLE_QUANTILE) - radius
    center = center + axes_of(yaw)[0] * reach_m / 2
    length = 2 * radius + reach_m
    return Footprint("object", center, length, 2 * radius, yaw, box.top, box.lowest, True).tidy()


def complete_under(lower: Footprint, upper: Footprint, camera_xy: Array) -> Footprint:
    """A block that shows one face only is taken to reach as far back as its load, up to square."""
    axis = _away_from(camera_xy, lower)
    reach_m = np.abs(upper.axes @ axis) @ (upper.length / 2, upper.width / 2)
    width = float((upper.center - lower.center) @ axis + reach_m + lower.width / 2)
    return deepened(lower, width, camera_xy)


def deepened(box: Footprint, width: float, camera_xy: Array) -> Footprint:
    """Widened on its far side, to `width` or until it is square."""
    extra_m = 0.0 if box.round else float(np.clip(width, box.width, box.length) - box.width)
    center = box.center + _away_from(camera_xy, box) * extra_m / 2
    return replace(box, center=center, width=box.width + extra_m)


def _away_from(camera_xy: Array, box: Footprint) -> Array:
    return box.axes[1] * np.sign(box.axes[1] @ (box.center - camera_xy))


def _fit_box(xy: Array, edge: Array, top: float, lowest: float, noise_m: float) -> Footprint:
    """The turn at which the edge hugs the box. Least area fails on the L that two walls make."""
    along = np.sort(_DIRECTIONS @ thin(xy, BOX_SAMPLES).T, axis=1)
    trim = along.shape[1] // ONE_LOW_OUTLIER_IN if noise_m > CLEAN_NOISE_M else 0
    low, high = along[:, trim, None], along[:, -1 - trim, None]
    edge_along = _DIRECTIONS @ edge.T
    gaps = np.abs(np.minimum(edge_along - low, high - edge_along)).reshape(2, len(_YAWS), -1)
    sides = (high - low).reshape(2, -1)
    best = np.argmin(gaps.min(axis=0).mean(axis=1) + AREA_WEIGHT * np.sqrt(sides[0] * sides[1]))
    middle = ((high + low) / 2).reshape(2, -1)[:, best]
    yaw = float(_YAWS[best])
    length, width = map(float, sides[:, best])
    return Footprint("block", middle @ axes_of(yaw), length, width, yaw, top, lowest).tidy()


def _outline(xy: Array, open_longest: bool = False) -> Array:
    """Evenly spaced points along the convex hull. Its longest edge may be where sight ends."""
    hull = cv2.convexHull(xy)[:, 0]
    longest = np.hypot(*(hull - np.roll(hull, 1, axis=0)).T).argmax()
    hull = np.vstack([hull[longest:], hull[: longest + (not open_longest)]])
    walked = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(hull, axis=0).T))])
    stops = np.linspace(0, walked[-1], OUTLINE_SAMPLES, endpoint=False)
    return np.column_stack([np.interp(stops, walked, hull[:, axis]) for axis in (0, 1)])


def _quantile(values: Array, share: float) -> float:
    """`np.quantile` takes ten times as long on so few values."""
    return float(np.sort(values)[int(share * (len(values) - 1))])
