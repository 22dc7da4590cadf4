"""Cuts a heap by colour, where it is made of a few plain colours: flush blocks have no crease."""

from dataclasses import dataclass

import cv2
import numpy as np

from planner_loop_ros.perception.camera.cloud import SQUARE
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.colors import SAME_TINT, commonest_tint, lightness, tint
from planner_loop_ros.perception.segmentation.patch import Patch, islands
from planner_loop_ros.perception.segmentation.segment import thin

MAX_TINTS = 10
MIN_PLAIN_SHARE = 0.9
MAX_TINT_SPREAD = 0.03
MAX_SHADING = np.log(1.8)
"""The most that light alone is taken to change lightness by, over one object."""
PATTERN_M, PATTERN_CONTRAST, MAX_PATTERN_SHARE = 0.003, 12, 0.35
MIN_PATTERN_M2 = 0.01
"""On anything smaller, the edges of faces change lightness as often as a pattern does."""
TINT_SAMPLES, SHADE_SAMPLES, SHADE_LEVELS = 1500, 500, 21
RARE_TINT_SHARE, COMMON_TINT_SHARE, MAX_OFF_TINT_SHARE = 0.005, 0.15, 0.5
SHADE_GAP, MAX_SHARE_IN_GAP = 0.04, 0.02
"""Two shades are apart if next to no pixel has a lightness this near a level between them."""
BLEND_PX = 4
ONE_OUTLIER_IN = 40
_PAIR = np.ones((2, 2), np.uint8)


@dataclass(frozen=True)
class PlainColor:
    tint: complex
    darkest: float
    lightest: float

    def same_tint(self, other: "PlainColor") -> bool:
        return abs(self.tint - other.tint) < SAME_TINT

    def matches(self, other: "PlainColor") -> bool:
        span = max(self.lightest, other.lightest) - min(self.darkest, other.darkest)
        return self.same_tint(other) and (self == other or span < MAX_SHADING)


def plain_regions(patch: Patch, mask: Array) -> list[tuple[Array, PlainColor]]:
    """`mask` as one region for each colour, or nothing if it is textured."""
    inner = cv2.erode(mask.view(np.uint8), SQUARE).view(bool)
    rows, cols = np.divmod(
        thin(np.flatnonzero(inner if inner.any() else mask), TINT_SAMPLES), mask.shape[1]
    )
    centers = _main_tints(tint(patch.color[rows, cols]))
    if not centers:
        return []
    if _is_patterned(patch, rows, cols, mask):
        return []
    seeds = np.zeros(mask.shape, np.int32)
    plain_colors = []
    light = lightness(patch.color)
    for center in centers:
        alike = mask & (np.abs(patch.tints - center) < SAME_TINT) & (seeds == 0)
        for shade in _shades(light, alike, inner, patch.min_pixels):
            # Colours blend along a border, into lines too thin to outlast this.
            solid = cv2.dilate(cv2.erode(shade.view(np.uint8), _PAIR), _PAIR, anchor=(0, 0))
            region = islands(solid.view(bool), patch.min_pixels // 2)[0] > 0
            if region.sum() >= patch.min_pixels:
                plain_colors.append(PlainColor(center, *_range(light[region])))
                seeds[region] = len(plain_colors)
    explained = cv2.dilate((seeds > 0).view(np.uint8), SQUARE)[inner].sum()
    if not plain_colors or explained < MIN_PLAIN_SHARE * inner.sum():
        return []
    if len(plain_colors) == 1:
        return [(mask, plain_colors[0])]
    labels = patch.spread(seeds, mask, BLEND_PX, patch.tints + light)
    return [(labels == number, plain_color) for number, plain_color in enumerate(plain_colors, 1)]


def _is_patterned(patch: Patch, rows: Array, cols: Array, mask: Array) -> bool:
    """Whether lightness changes all over it, as under print or glitter of one tint."""
    if mask.sum() * patch.pixel_m**2 < MIN_PATTERN_M2:
        return False
    step = max(2, round(PATTERN_M / patch.pixel_m))
    beside = np.minimum(cols + step, mask.shape[1] - 1)
    one, other = (patch.color[rows, at].max(axis=1).astype(np.int16) for at in (cols, beside))
    changes = (np.abs(one - other) > PATTERN_CONTRAST)[mask[rows, beside]]
    return bool(changes.sum() > MAX_PATTERN_SHARE * len(rows))


def _main_tints(tints: Array) -> list[complex]:
    """The tints that make up the sample, or none if a common one is not uniform."""
    centers: list[complex] = []
    count = len(tints)
    while len(tints) > count * RARE_TINT_SHARE and len(centers) < MAX_TINTS:
        centers.append(commonest_tint(tints))
        away = np.abs(tints - centers[-1])
        near = away[away < SAME_TINT]
        if (
            len(near) > COMMON_TINT_SHARE * count
            and np.mean(near > MAX_TINT_SPREAD) > MAX_OFF_TINT_SHARE
        ):
            return []
        tints = tints[away >= SAME_TINT]
    return centers


def _shades(light: Array, mask: Array, inner: Array, min_pixels: int) -> list[Array]:
    """Parts white from gray from black, and orange from brown, where no gradient links them."""
    values = light[mask & inner]
    if len(values) < min_pixels:
        return [mask]
    darkest, lightest = _range(values)
    if lightest - darkest < MAX_SHADING:
        return [mask]
    levels = np.linspace(darkest, lightest, SHADE_LEVELS)[1:-1]
    at_level = np.abs(thin(values, SHADE_SAMPLES) - levels[:, None]) < SHADE_GAP
    gaps = levels[at_level.mean(axis=1) < MAX_SHARE_IN_GAP]
    if not len(gaps):
        return [mask]

    def misfit(level: float) -> tuple[bool, int, float]:
        """A lit gray top can be as light as a shaded white side, but is not joined to it."""
        sides = values[values < level], values[values >= level]
        widest = max(high - low for low, high in map(_range, sides))
        pieces = sum(
            islands(mask & side, min_pixels)[1] for side in (light < level, light >= level)
        )
        return widest > MAX_SHADING, pieces, widest

    level = min(
        gaps[np.unique(np.searchsorted(np.sort(values), gaps), return_index=True)[1]], key=misfit
    )
    halves = mask & (light < level), mask & (light >= level)
    return [shade for half in halves for shade in _shades(light, half, inner, min_pixels)]


def _range(values: Array) -> tuple[float, float]:
    ordered = np.sort(thin(values, SHADE_SAMPLES))
    trim = len(ordered) // ONE_OUTLIER_IN
    return float(ordered[trim]), float(ordered[-1 - trim])
