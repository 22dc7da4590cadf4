"""An object's footprint and shape, from the top and near sides that one view shows."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.perception.pinhole import Array

TOP_LAYER_M = 0.004
MIN_NAMED_WIDTH_M = 0.016
"""Anything thinner is too few pixels across to tell flat from round."""
_YAWS = np.radians(np.arange(0, 90, 1.5, dtype=np.float32))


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


def thin(points: Array, count: int) -> Array:
    """At most `count`, spread evenly through the list."""
    if len(points) <= count:
        return points
    return points[np.linspace(0, len(points) - 1, count).astype(np.intp)]


def fit_circle(xy: Array) -> tuple[Array, float]:
    """Taubin's fit, which unlike plain least squares does not shrink a noisy arc."""
    mean = xy.mean(axis=0, dtype=np.float64)
    local = xy - mean
    squares = (local**2).sum(axis=1)
    scale = 2 * np.sqrt(squares.mean()) + 1e-12
    design = np.column_stack([(squares - squares.mean()) / scale, local])
    bend, *linear = np.linalg.eigh(design.T @ design)[1][:, 0]
    center = -np.array(linear) * scale / (2 * bend + 1e-12)
    return center + mean, float(np.sqrt(center @ center + squares.mean()))


def fit_footprint(points: Array, pixel_m: float, noise_m: float) -> Footprint:
    points = thin(points, 700)
    heights = np.sort(points[:, 2])
    lowest, top = float(heights[len(heights) // 100]), float(heights[-1 - len(heights) // 50])
    on_top = points[:, 2] > top - TOP_LAYER_M - noise_m / 2
    top = float(np.percentile(points[on_top, 2], 60))
    xy = np.ascontiguousarray(points[:, :2])
    walls = xy[~on_top]
    # Walls stand on the outline. Seen from straight above there are none, but all of the top is.
    edge = thin(walls, 150) if len(walls) > 0.15 * len(xy) else _outline(xy)
    box = _fit_box(xy, edge, top, lowest, noise_m)
    slack_m = 0.0008 + 0.3 * pixel_m + 0.3 * noise_m
    box_error_m = np.percentile(np.abs(box.beyond(edge) + noise_m / 3), 80)
    center, radius = fit_circle(edge)
    round_error_m = np.percentile(np.abs(np.hypot(*(edge - center).T) - radius), 80)
    from_axis = np.hypot(*(xy - center).T)
    if (
        round_error_m < min(box_error_m, slack_m + 0.02 * radius)
        and MIN_NAMED_WIDTH_M < 2 * radius < 1.25 * box.length
        and np.percentile(from_axis, 98) < radius + 1.5 * slack_m
    ):
        hollow = (walls - center) @ _unit(xy[on_top].mean(axis=0) - walls.mean(axis=0))
        shape = "object" if len(walls) and np.mean(hollow > radius / 2) > 0.15 else "cylinder"
        return Footprint(shape, center, 2 * radius, 2 * radius, 0.0, top, lowest)
    slender = box.width < MIN_NAMED_WIDTH_M and top - lowest < MIN_NAMED_WIDTH_M
    is_block = box_error_m < 1.5 * slack_m + 0.02 * box.width and not slender
    grown = replace(box, length=box.length + pixel_m / 2, width=box.width + pixel_m / 2)
    return replace(grown, shape="block" if is_block else "object")


def complete_under(lower: Footprint, upper: Footprint, camera_xy: Array) -> Footprint:
    """A block that shows one face only reaches at least as far back as what it carries."""
    axis = lower.axes[1] * np.sign(lower.axes[1] @ (lower.center - camera_xy))
    if lower.shape == "cylinder" or lower.beyond(upper.center) < -0.3 * upper.width:
        return lower
    reach_m = np.abs(upper.axes @ axis) @ (upper.length / 2, upper.width / 2)
    far_m = (upper.center - lower.center) @ axis + reach_m
    width = max(lower.width, min(far_m + lower.width / 2, lower.length))
    center = lower.center + axis * (width - lower.width) / 2
    return replace(lower, center=center, width=float(width))


def _fit_box(xy: Array, edge: Array, top: float, lowest: float, noise_m: float) -> Footprint:
    """The turn at which the edge hugs the box. Least area fails on the L that two walls make."""
    turns = np.concatenate([_YAWS, _YAWS + np.float32(np.pi / 2)])
    directions = np.column_stack([np.cos(turns), np.sin(turns)])
    along = np.sort(directions @ thin(xy, 400).T, axis=1)
    trim = along.shape[1] // 100 if noise_m > 0.0005 else 0
    low, high = along[:, trim, None], along[:, -1 - trim, None]
    edge_along = directions @ edge.T
    gaps = np.abs(np.minimum(edge_along - low, high - edge_along)).reshape(2, len(_YAWS), -1)
    sides = (high - low).reshape(2, -1)
    best = np.argmin(gaps.min(axis=0).mean(axis=1) + 0.15 * np.sqrt(sides[0] * sides[1]))
    middle = ((high + low) / 2).reshape(2, -1)[:, best]
    yaw = float(_YAWS[best])
    length, width = map(float, sides[:, best])
    return Footprint("block", middle @ axes_of(yaw), length, width, yaw, top, lowest).tidy()


def _outline(xy: Array) -> Array:
    """Evenly spaced points along the convex hull."""
    hull = cv2.convexHull(xy)[:, 0]
    hull = np.vstack([hull, hull[:1]])
    walked = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(hull, axis=0).T))])
    stops = np.linspace(0, walked[-1], 60, endpoint=False)
    return np.column_stack([np.interp(stops, walked, hull[:, axis]) for axis in (0, 1)])


def _unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) + 1e-12)
