"""Names for objects, from a detector's boxes. A weak or contested name is no name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from planner_loop_ros.core.declared import plain_name
from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.perception.geometry import Array

MIN_BOX_SCORE = 0.3
MIN_LEAD = 1.5
"""How many times the runner-up's score the best name must have."""
BOX_SLACK_M = 0.01


class Detector(Protocol):
    def scores(self, color: Array, boxes: Array, names: Sequence[str]) -> list[dict[str, float]]:
        """For each (left, top, right, bottom) box in an RGB image, each name's score, 0 to 1."""


@dataclass(frozen=True)
class LabeledBox:
    """One hypothesis of a user's own detector, in the arm's base frame."""

    label: str
    score: float
    center: Vec3
    size: Vec3
    rotation: Array = field(default_factory=lambda: np.eye(3), compare=False)


def clear_winner(scores: Mapping[str, float], min_score: float) -> str:
    ranked = sorted(scores, key=lambda name: -scores[name])
    if not ranked or scores[ranked[0]] < min_score:
        return ""
    return "" if ranked[1:] and scores[ranked[0]] < MIN_LEAD * scores[ranked[1]] else ranked[0]


def box_scores(surfaces: Sequence[Array], boxes: Sequence[LabeledBox]) -> list[dict[str, float]]:
    """For each object's points, the boxes' names. A box names only the one object that fills it."""
    scores: list[dict[str, float]] = [{} for _ in surfaces]
    for box in boxes if surfaces else ():
        half = np.divide(box.size, 2) + BOX_SLACK_M
        fits = []
        for points in surfaces:
            local = (points - box.center) @ box.rotation
            inside = (np.abs(local) <= half).all(axis=1).mean()
            fill = np.linalg.norm(np.ptp(local, axis=0)) / (np.linalg.norm(box.size) + 1e-9)
            fits.append(min(fill, 1) * inside if inside > 0.6 else 0.0)
        best, *others = np.argsort(fits)[::-1]
        if fits[best] > 0.4 and not (others and fits[best] < MIN_LEAD * fits[others[0]]):
            name = plain_name(box.label.replace("_", " "))
            scores[best][name] = max(box.score, scores[best].get(name, 0.0))
    return scores
