"""Cuts a heap where its surface steps back or folds inward: single things are mostly convex."""

import cv2
import numpy as np

from planner_loop_ros.perception.patch import Patch, islands, pad
from planner_loop_ros.perception.pinhole import Array

SPAN_M = 0.006
MIN_FOLD_RAD = np.radians(35)


def span_px(patch: Patch) -> int:
    return int(np.clip(round(SPAN_M / patch.pixel_m), 3, 8))


def creases(patch: Patch) -> Array:
    """Pixels that lie behind the line between their neighbours, in any of four directions.

    That is true in a concave fold and on the far side of a depth step, but on no plane, however
    steeply it is seen.
    """
    span = span_px(patch)
    depth_m = patch.depth_m
    height, width = depth_m.shape
    padded = pad(depth_m, span)
    slant = round(span * 0.75)
    found = np.zeros(depth_m.shape, bool)
    for down, right in ((0, span), (span, 0), (slant, slant), (slant, -slant)):
        before = padded[span - down :, span - right :][:height, :width]
        after = padded[span + down :, span + right :][:height, :width]
        run_m = np.float32(np.hypot(down, right) * patch.pixel_m)
        into, out = depth_m - before, after - depth_m
        fold = np.arctan(into / run_m) - np.arctan(out / run_m)
        deep = into - out > patch.cloud.noise_m
        found |= (fold > MIN_FOLD_RAD) & deep & (before > 0) & (after > 0)
    return found


def convex_parts(patch: Patch, mask: Array, cuts: Array) -> list[Array]:
    """The parts of `mask` that `cuts` separate, grown back over the cuts."""
    cores = cv2.morphologyEx((mask & ~cuts).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    seeds, count = islands(cores.view(bool), patch.min_pixels)
    labels = patch.spread(seeds, mask, 3 * span_px(patch), patch.depth_m)
    rest, extra = islands(mask & (labels == 0), patch.min_pixels, connectivity=8)
    return [labels == n + 1 for n in range(count)] + [rest == n + 1 for n in range(extra)]
