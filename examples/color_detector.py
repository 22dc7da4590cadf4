"""A detector that needs no model: in this cell, whatever is mostly yellow is a sponge."""

from collections.abc import Sequence

import cv2
import numpy as np

HUES = {"sponge": 30, "eraser": 120}
"""OpenCV's hue, from 0 to 180."""


class ColorDetector:
    min_score = 0.3

    def scores(
        self, color: np.ndarray, boxes: np.ndarray, words: Sequence[str]
    ) -> list[dict[str, float]]:
        """For each object's (left, top, right, bottom) in the RGB image, a score for each name."""
        hsv, scores = cv2.cvtColor(color, cv2.COLOR_RGB2HSV), []
        for left, top, right, bottom in boxes.astype(int):
            hue, saturation, _ = hsv[top : bottom + 1, left : right + 1].T.astype(int)
            vivid = saturation > 120
            scores.append(
                {name: float(np.mean(vivid & (abs(hue - own) < 12))) for name, own in HUES.items()}
            )
        return scores
