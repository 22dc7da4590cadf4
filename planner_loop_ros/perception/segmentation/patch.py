"""A window of the image around one heap of touching things, and labelling within it."""

from functools import cached_property

import cv2
import numpy as np

from planner_loop_ros.perception.camera.cloud import SQUARE, Cloud
from planner_loop_ros.perception.geometry import Array, unproject
from planner_loop_ros.perception.naming.colors import tint

MIN_AREA_M2 = 1e-4
MIN_PIXELS = 14


class Patch:
    def __init__(self, cloud: Cloud, window: tuple[slice, slice], mask: Array) -> None:
        self.cloud, self.mask = cloud, mask
        self.top, self.left = window[0].start, window[1].start
        self.depth_m = np.where(cloud.valid[window], cloud.depth_m[window], np.float32(0))
        self.color = cloud.color[window]
        self.pixel_m = float(self.depth_m[mask].mean()) / cloud.focal_px
        self.min_pixels = max(MIN_PIXELS, round(MIN_AREA_M2 / self.pixel_m**2))
        rows, cols = np.ogrid[window]
        self.points = unproject(rows, cols, self.depth_m, cloud.intrinsics, cloud.pose)

    @cached_property
    def tints(self) -> Array:
        return tint(self.color)

    def spread(self, seeds: Array, within: Array, steps: int, likeness: Array) -> Array:
        """Grows labels over `within`: a pixel joins its likest neighbour on the same surface."""
        width = seeds.shape[1] + 2
        labels, depth_m, likeness = (
            pad(image, 1).ravel() for image in (seeds, self.depth_m, likeness)
        )
        around = np.array([-1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1])
        todo = np.flatnonzero(pad(within & (seeds == 0), 1))
        step_m = self.cloud.step_m(depth_m)
        for _ in range(steps if len(todo) else 0):
            labelled = (labels > 0).view(np.uint8).reshape(-1, width)
            front = todo[cv2.dilate(labelled, SQUARE).take(todo) > 0]
            near = front + around[:, None]
            joined = np.abs(depth_m.take(near) - depth_m.take(front)) < step_m.take(front)
            joined &= labelled.take(near).view(bool)
            grows = joined.any(axis=0)
            if not grows.any():
                break
            unlike = np.abs(likeness.take(near) - likeness.take(front))
            best = np.where(joined, unlike, np.inf).argmin(axis=0)
            labels[front[grows]] = labels[(front + around[best])[grows]]
            todo = todo[labels.take(todo) == 0]
        return labels.reshape(-1, width)[1:-1, 1:-1]


def pad(image: Array, border_px: int) -> Array:
    """With a border of zeros. `np.pad` takes ten times as long on windows this small."""
    padded = np.zeros(np.add(image.shape, 2 * border_px), image.dtype)
    padded[border_px:-border_px, border_px:-border_px] = image
    return padded


def interior(outline: Array, mask: Array) -> tuple[tuple[slice, slice], Array]:
    """A window with a pixel to spare around a contour of `mask`, and the pixels that it holds."""
    left, top, width, height = cv2.boundingRect(outline)
    window = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
    inside = np.zeros(mask[window].shape, np.uint8)
    cv2.fillPoly(inside, [outline], (1,), offset=(-window[1].start, -window[0].start))
    return window, (inside & mask[window]).view(bool)


def islands(mask: Array, min_pixels: int, connectivity: int = 4) -> tuple[Array, int]:
    """Numbers the connected parts of at least `min_pixels` from 1, and counts them."""
    labels: Array = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)[1]
    large = np.bincount(labels[mask], minlength=1) >= min_pixels
    return (np.cumsum(large) * large).astype(np.int32).take(labels), int(large.sum())
