"""Cuts a heap where its surface steps back or folds inward: single things are mostly convex."""

import math

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from planner_loop_ros.perception.camera.cloud import SQUARE
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.patch import Patch, islands, pad

SPAN_M, MIN_SPAN_PX, MAX_SPAN_PX = 0.008, 3, 8
DIAGONAL_SPAN = 0.75
REGROW_SPANS = 3
NECK_M = 0.018
MIN_SMOOTH_SHARE = 0.5
MIN_FOLD_RAD = np.radians(35)
MIN_NEAR_FOLD_RAD = np.radians(55)


def span_px(patch: Patch) -> int:
    return int(np.clip(round(SPAN_M / patch.pixel_m), MIN_SPAN_PX, MAX_SPAN_PX))


def creases(patch: Patch) -> Array:
    """Pixels that lie behind the line between their neighbours, in any of four directions.

    That is true in a concave fold and on the far side of a depth step, but on no plane, however
    steeply it is seen.
    """
    span = span_px(patch)
    depth_m = patch.depth_m
    height, width = depth_m.shape
    # No reading compares as false, so that a hole makes no crease.
    padded = pad(depth_m, span)
    padded[padded == 0] = np.nan
    slant = round(span * DIAGONAL_SPAN)
    found = np.zeros(depth_m.shape, bool)
    lines = [(0, span), (span, 0), (slant, slant), (slant, -slant)]
    # A ledge narrower than the span shows only to nearer neighbours.
    near = max(2, span // 2)
    for down, right in (*lines, (0, near), (near, 0)):
        fold_rad = MIN_FOLD_RAD if (down, right) in lines else MIN_NEAR_FOLD_RAD
        into = depth_m - padded[span - down :, span - right :][:height, :width]
        out = padded[span + down :, span + right :][:height, :width] - depth_m
        run_m = math.hypot(down, right) * patch.pixel_m
        # The tangent of the angle between two slopes, without the arctangents.
        least_m = (into * out + run_m**2) * (math.tan(fold_rad) / run_m)
        found |= into - out > np.maximum(least_m, patch.cloud.noise_m)
    return found


def convex_parts(patch: Patch, mask: Array, cuts: Array) -> list[Array]:
    """The parts of `mask` that `cuts` separate, grown back over the cuts."""
    opened = cv2.morphologyEx((mask & ~cuts).view(np.uint8), cv2.MORPH_OPEN, SQUARE)
    cores, count = islands(opened.view(bool), patch.min_pixels)
    lobes, lobe_count = cut_necks(cores, count, NECK_M / 2 / patch.pixel_m, patch.min_pixels)
    labels = patch.spread(lobes, mask, REGROW_SPANS * span_px(patch), patch.depth_m)
    if lobe_count > count:
        labels, count = _rejoin(labels, lobe_count, cores > 0)
    rest, extra = islands(mask & (labels == 0), patch.min_pixels // 2, connectivity=8)
    return [labels == n + 1 for n in range(count)] + [rest == n + 1 for n in range(extra)]


def cut_necks(cores: Array, count: int, radius_px: float, min_pixels: int) -> tuple[Array, int]:
    """Cuts each core at its narrow necks: a crease fades out where two edges cross."""
    inside = (cores > 0).view(np.uint8)
    thick, thick_count = islands(
        cv2.distanceTransform(inside, cv2.DIST_L2, 3) > radius_px, min_pixels
    )
    if thick_count < 2:
        return cores, count
    core_of = np.zeros(thick_count + 1, int)
    core_of[thick[thick > 0]] = cores[thick > 0]
    lobes = cores.copy()
    for core in np.flatnonzero(np.bincount(core_of) > 1):
        left, top, width, height = cv2.boundingRect((cores == core).view(np.uint8))
        window = np.s_[top : top + height, left : left + width]
        own = cores[window] == core
        elsewhere = (~own | (thick[window] == 0)).view(np.uint8)
        nearest = cv2.distanceTransformWithLabels(elsewhere, cv2.DIST_L2, 3)[1][own]
        lobes[window][own] = np.where(nearest == 1, core, count + nearest - 1)
        count += int(nearest.max()) - 1
    return lobes, count


def _rejoin(labels: Array, count: int, smooth: Array) -> tuple[Array, int]:
    """Undoes the cuts between parts whose common border is largely free of creases."""
    border, uncut = np.zeros((2, count + 1, count + 1))
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        meet = labels[here] != labels[there]
        pair = labels[here][meet], labels[there][meet]
        np.add.at(border, pair, 1)
        np.add.at(uncut, pair, smooth[here][meet] & smooth[there][meet])
    links = (uncut + uncut.T > MIN_SMOOTH_SHARE * (border + border.T))[1:, 1:]
    count, groups = connected_components(links, directed=False)
    return np.concatenate([[0], groups + 1]).astype(np.int32).take(labels), count
