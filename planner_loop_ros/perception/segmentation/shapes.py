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


def fit_footprint(points: Array, pixel_m: float, noise_m: float) -> Footprint:
    heights = np.sort(points[:, 2])
    lowest = float(heights[len(heights) // 100])
    layer_z = heights[-1 - len(heights) // 50] - TOP_LAYER_M - noise_m / 2
    top = _quantile(heights[heights > layer_z], 0.6)
    xy, on_top = np.ascontiguousarray(points[:, :2]), points[:, 2] > layer_z
    # Walls stand on the outline. Seen from straight above there are none, but all of the top is.
    has_walls = np.mean(on_top) < 0.85
    edge = thin(xy[~on_top], 120) if has_walls else _outline(xy)
    box = _fit_box(xy, edge, top, lowest, noise_m)
    slack_m = 0.0008 + 0.3 * pixel_m + 0.3 * noise_m
    box_error_m = _quantile(np.abs(box.beyond(edge) + noise_m / 3), 0.8)
    box = replace(box, length=box.length + pixel_m / 4, width=box.width + pixel_m / 4)
    if box.width < MIN_NAMED_WIDTH_M and top - lowest < MIN_NAMED_WIDTH_M:
        return replace(box, shape="object")

    max_error_m = min(box_error_m, 1.3 * slack_m)
    circle = _circle_through(edge, max_error_m, box)
    if not circle and not has_walls:
        circle = _circle_through(_outline(xy, open_longest=True), 0.7 * max_error_m, box)
    if circle:
        center, radius = circle
        from_axis = np.hypot(*(xy - center).T)
        # A lid reaches the wall and the axis; a brim only the wall, and a neck only the axis.
        lid = from_axis[on_top] / radius
        if _quantile(from_axis, 0.99) < radius + 2 * slack_m:
            one_sided = np.hypot(*(edge.mean(axis=0) - center)) > 0.6 * radius
            solid = np.mean(lid < 0.7) > 0.15 or one_sided
            solid &= np.mean(~on_top & (from_axis < radius - 0.005 - slack_m)) < 0.05
            shape = "cylinder" if solid and lid.max() > 0.7 else "object"
            return Footprint(shape, center, 2 * radius, 2 * radius, 0.0, top, lowest, round=True)
    if box_error_m < 1.3 * slack_m + 0.01 * box.width:
        return box
    # A bottle is widest low down, and a mug or bowl shows its whole ring at the top.
    low = points[:, 2] < lowest + 0.6 * (top - lowest)
    for ring in (_outline(xy[on_top]), thin(xy[low], 120), xy[on_top]):
        if circle := _circle_through(ring, 2 * slack_m, box):
            center, radius = circle
            if np.mean(np.hypot(*(xy - center).T) < radius + 3 * slack_m) > 0.75:
                return _round_body(xy, center, radius, 3 * slack_m, box)
    return _about_ridge(xy[on_top], box)


def _about_ridge(top_xy: Array, box: Footprint) -> Footprint:
    """A tin on its side hides its far flank, which mirrors the near one about its ridge."""
    along, across = box.axes @ (top_xy - box.center).T
    offset_m = float(across.mean())
    ridge = np.ptp(along) > 0.8 * box.length and np.ptp(across) < 0.85 * box.width
    if not ridge or abs(offset_m) > 0.2 * box.width:
        return replace(box, shape="object")
    center, width = box.center + box.axes[1] * offset_m, box.width + 2 * abs(offset_m)
    return replace(box, shape="object", center=center, width=width).tidy()


def _circle_through(edge: Array, max_error_m: float, box: Footprint) -> tuple[Array, float] | None:
    if len(edge) < 8:
        return None
    center, radius = fit_circle(edge)
    errors = np.abs(np.hypot(*(edge - center).T) - radius)
    center, radius = fit_circle(edge[errors <= _quantile(errors, 0.85)])
    error_m = _quantile(np.abs(np.hypot(*(edge - center).T) - radius), 0.8)
    sized = max(MIN_NAMED_WIDTH_M, 0.5 * box.length) < 2 * radius < 1.3 * box.length
    return (center, radius) if sized and error_m < max_error_m else None


def _round_body(
    xy: Array, center: Array, radius: float, slack_m: float, box: Footprint
) -> Footprint:
    """The box around a circle and the handle, if any, that sticks out of it."""
    from_axis = np.hypot(*(xy - center).T)
    handle = xy[from_axis > radius + slack_m] - center
    yaw, reach_m = 0.0, 0.0
    if len(handle) >= 5:
        yaw = float(np.arctan2(*handle.mean(axis=0)[::-1]))
        reach_m = _quantile(np.hypot(*handle.T), 0.9) - radius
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
    along = np.sort(_DIRECTIONS @ thin(xy, 300).T, axis=1)
    trim = along.shape[1] // 100 if noise_m > 0.0005 else 0
    low, high = along[:, trim, None], along[:, -1 - trim, None]
    edge_along = _DIRECTIONS @ edge.T
    gaps = np.abs(np.minimum(edge_along - low, high - edge_along)).reshape(2, len(_YAWS), -1)
    sides = (high - low).reshape(2, -1)
    best = np.argmin(gaps.min(axis=0).mean(axis=1) + 0.15 * np.sqrt(sides[0] * sides[1]))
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
    stops = np.linspace(0, walked[-1], 60, endpoint=False)
    return np.column_stack([np.interp(stops, walked, hull[:, axis]) for axis in (0, 1)])


def _quantile(values: Array, share: float) -> float:
    """`np.quantile` takes ten times as long on so few values."""
    return float(np.sort(values)[int(share * (len(values) - 1))])
