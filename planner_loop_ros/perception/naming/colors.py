"""Colour names, and colour with the shading taken out."""

import colorsys

import cv2
import numpy as np

from planner_loop_ros.perception.geometry import Array

SAME_TINT = 0.22
_HUES_UP_TO_DEG = {
    14: "red", 42: "orange", 72: "yellow", 162: "green", 198: "cyan", 255: "blue", 305: "purple",
    345: "pink", 360: "red",
}  # fmt: skip
_CONFUSABLE = (
    "red orange", "red pink", "red brown", "orange brown", "orange yellow", "green cyan",
    "cyan blue", "blue purple", "purple pink", "black gray", "gray white", "black brown",
)  # fmt: skip


def tint(rgb: Array) -> Array:
    """Hue as an angle in the complex plane: 0 for grays, of length 1 for any strong colour."""
    red, green, blue = (rgb[..., channel].astype(np.float32) for channel in range(3))
    chroma = (red - (green + blue) / 2) + np.complex64(0.866j) * (green - blue)
    # Hue means little in the dark, hence the constant.
    strong = 0.45 * (np.maximum(np.maximum(red, green), blue) + 30)
    return chroma * (1 / np.maximum(np.abs(chroma), strong))


def lightness(rgb: Array) -> Array:
    """On a log scale, so that a change of light adds the same to every colour."""
    return np.log(np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), rgb[..., 2]) + np.float32(15))


def commonest_tint(tints: Array) -> complex:
    bins = 25
    cells = np.rint((np.stack([tints.real, tints.imag]) + 1) * (bins - 1) / 2).astype(np.intp)
    counts = np.bincount(cells[0] * bins + cells[1], minlength=bins**2).astype(np.float32)
    counts = counts.reshape(bins, bins)
    peak = np.divmod(np.argmax(cv2.blur(counts, (3, 3)) + counts / 9), bins)
    near = (np.abs(cells[0] - peak[0]) <= 1) & (np.abs(cells[1] - peak[1]) <= 1)
    return complex(tints[near].mean())


def color_name(pixels: Array) -> str:
    """The name of the commonest colour among RGB pixels, judged where it is well lit."""
    tints = tint(pixels)
    pixels = pixels[np.abs(tints - commonest_tint(tints)) < SAME_TINT]
    brightness = pixels.max(axis=1)
    lit = pixels[np.argsort(brightness)[int(0.6 * len(pixels)) : int(0.9 * len(pixels)) + 1]]
    hue, saturation, value = colorsys.rgb_to_hsv(*(lit.mean(axis=0) / 255))
    name = next(name for limit, name in _HUES_UP_TO_DEG.items() if hue * 360 <= limit)
    # Shade and auto white balance give white things a blue cast.
    if saturation < (0.3 if name == "blue" else 0.2) or saturation * value < 0.08:
        return "black" if value < 0.25 else "gray" if value < 0.68 else "white"
    if name == "orange" and value < 0.58:
        return "brown"
    return "pink" if name == "red" and saturation < 0.5 and value > 0.6 else name


def confusable(one: str, other: str) -> bool:
    """Whether a change of light could turn one name into the other."""
    return f"{one} {other}" in _CONFUSABLE or f"{other} {one}" in _CONFUSABLE
