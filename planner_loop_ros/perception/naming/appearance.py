"""A surface's colouring, for knowing it again."""

from dataclasses import dataclass

import cv2
import numpy as np

from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.colors import lightness

_BINS = 20
_BLACK_LEVEL = np.float32(10)
"""Added to each channel, since hue means little in the dark."""
_RARE_SHARE, _PLAIN_SHARE = 0.002, 0.85


def _bins(pixels: Array) -> Array:
    red, green, blue = pixels.T + _BLACK_LEVEL
    scale = _BINS / (red + green + blue)
    return (red * scale).astype(np.intp) * _BINS + (green * scale).astype(np.intp)


@dataclass(frozen=True)
class Appearance:
    palette: Array
    """A coarse histogram of colour without shading, which sums to 1."""
    lightness: float

    @classmethod
    def of(cls, pixels: Array) -> "Appearance":
        shares = np.bincount(_bins(pixels), minlength=_BINS**2) / len(pixels)
        palette = cv2.GaussianBlur(shares.reshape(_BINS, -1), (3, 3), 0.5)
        return cls(palette, float(lightness(pixels).mean()))

    @property
    def mottled(self) -> bool:
        """Whether it is of more than one colour."""
        return bool(cv2.boxFilter(self.palette, -1, (4, 4), normalize=False).max() < _PLAIN_SHARE)

    def with_also(self, part: "Appearance") -> "Appearance":
        """After a view of only a part, which may be another side."""
        return Appearance((self.palette + part.palette) / 2, part.lightness)

    def likeness(self, other: "Appearance") -> float:
        """How much of their colouring the two share, from 0 to 1."""
        return float(np.minimum(self.palette, other.palette).sum())

    def allows(self, pixels: Array) -> Array:
        """Which of the RGB pixels have a colour that occurs on it."""
        return self.palette.take(_bins(pixels)) > _RARE_SHARE
