"""Cuts a heap by colour, where it is made of a few plain colours: flush blocks have no crease."""

import cv2
import numpy as np

from planner_loop_ros.perception.cloud import SQUARE
from planner_loop_ros.perception.colors import SAME_TINT, commonest_tint
from planner_loop_ros.perception.patch import Patch, islands
from planner_loop_ros.perception.pinhole import Array

MAX_COLORS = 10
MIN_PLAIN_SHARE = 0.9
MAX_TINT_SPREAD = 0.03
_PAIR = np.ones((2, 2), np.uint8)


def plain_regions(patch: Patch, mask: Array) -> list[Array]:
    """`mask` as one region for each colour, or nothing if it is textured."""
    inner = cv2.erode(mask.view(np.uint8), SQUARE).view(bool)
    left = inner.copy()
    seeds = np.zeros(mask.shape, np.int32)
    count, needed = 0, MIN_PLAIN_SHARE * inner.sum()
    for _ in range(MAX_COLORS):
        tints = patch.tints[left]
        if len(tints) < patch.min_pixels / 2:
            break
        away = np.abs(patch.tints - commonest_tint(tints[:: len(tints) // 2000 + 1]))
        alike = mask & (away < SAME_TINT) & (seeds == 0)
        if np.median(away[alike]) > MAX_TINT_SPREAD and alike.sum() > 0.2 * needed:
            return []
        left &= ~alike
        # Colours blend along a border, into lines too thin to outlast this.
        solid = cv2.dilate(cv2.erode(alike.view(np.uint8), _PAIR), _PAIR, anchor=(0, 0))
        region = islands(solid.view(bool), patch.min_pixels)[0] > 0
        if (region & inner).sum() >= patch.min_pixels / 4:
            count += 1
            seeds[region] = count
    if not count or (cv2.dilate((seeds > 0).view(np.uint8), SQUARE)[inner]).sum() < needed:
        return []
    labels = patch.spread(seeds, mask, 4, patch.tints)
    return [labels == n + 1 for n in range(count)]
