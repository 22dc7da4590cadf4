"""What is remembered of one object between looks."""

import itertools
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.labels import clear_winner
from planner_loop_ros.perception.segmentation.shapes import axes_of
from planner_loop_ros.perception.tracking.sightings import footprint_of

SLACK_M = 0.005


@dataclass(eq=False)
class Track:
    seen: SeenObject
    looks: int = 0
    """How many looks have shown it."""
    visible: bool = False
    """Whether the latest look did."""
    gone: bool = False
    """Its last spot has been seen empty."""
    carried: bool = False
    """The gripper has held something since it was last seen."""
    screened: bool = False
    """No look has shown all of it."""
    sides: Array = field(init=False)
    """Its size from least to greatest, by the best view of it at rest."""
    part_of: "Track | None" = None
    """A much larger thing of its colour that it has only ever been seen against."""
    ever_rested: bool = False
    distinct: set[str] = field(default_factory=set)
    """The ids it has been seen clear of, so that they cannot be parts of one thing."""
    colors: Counter[str] = field(default_factory=Counter)
    shapes: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    asked: Counter[tuple[str, bool]] = field(default_factory=Counter)
    """How often the detector has examined it for each word, while screened or not."""

    def __post_init__(self) -> None:
        self.sides = np.sort(self.seen.size)

    def name(self, label: str) -> None:
        """Counts a vote for a label, so that one wrong detection does not rename it."""
        if label:
            self.labels[label] += 1
            self.seen = replace(self.seen, label=clear_winner(self.labels, 1))

    def probes(self) -> Array:
        """Points on its surface as last seen; after a restart, on the top of its box."""
        if len(self.seen.points):
            return self.seen.points
        grid = np.array(list(itertools.product((-0.3, 0, 0.3), repeat=2))) * self.seen.size[:2]
        xy = grid @ axes_of(self.seen.yaw) + self.seen.center[:2]
        return np.column_stack([xy, np.full(len(xy), self.seen.top)])

    def encloses(self, points: Array, slack_m: float = SLACK_M) -> Array:
        """Which points lie in its last box."""
        return (
            (footprint_of(self.seen).beyond(points) < slack_m)
            & (points[:, 2] < self.seen.top + slack_m / 2)
            & (points[:, 2] > self.seen.bottom - slack_m)
        )
