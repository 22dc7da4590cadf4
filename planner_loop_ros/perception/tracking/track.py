"""What is believed of one object between looks."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.history import AGREEING_LOOKS
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.appearance import Appearance
from planner_loop_ros.perception.segmentation.segment import thin
from planner_loop_ros.perception.segmentation.shapes import Footprint, axes_of
from planner_loop_ros.perception.tracking.sightings import Sighting, footprint_of
from planner_loop_ros.perception.tracking.volume import Volume

SLACK_M = 0.005
STILL_M = 0.006
_PROBES = 300
_STIRRED_SHARE, _GONE_SHARE = 0.15, 0.35
"""Of its last surface, how much must be seen empty for it to have stirred, or to have left."""
_TELLING_SHARE = 0.08
"""As little as this tells too, when hardly any of the rest shows."""
_NOISE_SHARE, _MORE_SHOWS = 0.03, 1.1
_TOPPLED_M = 0.01


@dataclass(eq=False)
class Track:
    seen: SeenObject
    appearance: Appearance | None = None
    """None after a restart, until it is seen again."""
    looks: int = 0
    """How many looks have shown it."""
    shape_agreed: int = 0
    """How many measurements in a row have given it its present shape."""
    pixels: int = 0
    """How many showed it, in the best view of it where it is now."""
    emptied: float = 0.0
    """The share of its last surface that the latest frame sees through."""
    stirred: bool = False
    """The latest frame contradicts where it was."""
    gone: bool = False
    """Its last spot has been seen empty."""
    carried: bool = False
    """The gripper has held something since it was last seen."""
    released_at: Array | None = None
    """Where the tool was when it no longer held this, until it is seen clear of the arm."""
    behind_arm: bool = False
    """The arm has hidden a part of it ever since it came to where it is."""
    unmoved: bool = False
    """It was last seen about where it had been before."""
    screened: bool = True
    """No look has shown all of it."""
    ever_rested: bool = False
    distinct: set[str] = field(default_factory=set)
    """The ids it has been seen clear of, so that they cannot be parts of one thing."""
    detected: Counter[str] = field(default_factory=Counter)
    """How often a detector has given it each name."""
    asked: Counter[tuple[str, bool]] = field(default_factory=Counter)
    """How often the detector has examined it for each word, while screened or not."""
    sides: Array = field(init=False)
    """Its size from least to greatest, by the best view of it at rest."""
    surface: Array = field(init=False)
    """What has been measured of it."""
    footprint: Footprint = field(init=False)
    volume: Volume = field(init=False)

    def __post_init__(self) -> None:
        self.reshape(self.seen, self.seen.points)

    @property
    def stands(self) -> bool:
        return not (self.gone or self.stirred)

    @property
    def mottled(self) -> bool:
        return self.appearance is not None and self.appearance.mottled

    def reshape(self, seen: SeenObject, surface: Array) -> None:
        self.seen, self.sides, self.volume = seen, np.sort(seen.size), Volume(seen, surface)
        self.footprint, self.surface = footprint_of(seen), surface

    def is_unchanged(self, pixels: int) -> bool:
        """Whether a frame that shows this much of it has nothing to add to its box."""
        measured = self.shape_agreed >= AGREEING_LOOKS and not self.behind_arm
        settled = measured and self.seen.still and self.seen.support is not None
        return settled and self.emptied < _NOISE_SHARE and pixels < _MORE_SHOWS * self.pixels

    def probes(self) -> Array:
        """Points on its surface as last seen; after a restart, on the top of its box."""
        if len(self.surface):
            return thin(self.surface, _PROBES)
        grid = np.array(list(itertools.product((-0.3, 0, 0.3), repeat=2))) * self.seen.size[:2]
        xy = grid @ axes_of(self.seen.yaw) + self.seen.center[:2]
        return np.column_stack([xy, np.full(len(xy), self.seen.top)])

    def encloses(self, points: Array, slack_m: float = SLACK_M) -> Array:
        """Which points lie in its last box."""
        return (
            (self.footprint.beyond(points) < slack_m)
            & (points[:, 2] < self.seen.top + slack_m / 2)
            & (points[:, 2] > self.seen.bottom - slack_m)
        )

    def confront(self, cloud: Cloud) -> None:
        """Holds its last surface against a new frame."""
        sight = cloud.sight(self.probes())
        self.emptied, shown = float(sight.empty.mean()), float(sight.surface.mean())
        telling = self.emptied > _TELLING_SHARE
        self.stirred = self.emptied > _STIRRED_SHARE or (telling and self.emptied > shown)
        self.gone |= self.emptied > _GONE_SHARE or (telling and self.emptied > 3 * shown)

    def record(self, sighting: Sighting, support: str | None) -> None:
        now, before = sighting.seen_as(self.seen.id, support), self.seen
        # The box of an irregular thing wavers more than its surface does.
        same_surface = self.stands and self.emptied < _NOISE_SHARE and not sighting.arrived
        same_spot = math.dist(now.center, before.center) < STILL_M
        still = self.looks > 0 and not self.gone and (same_surface or same_spot)
        toppled = abs(now.size[2] - before.size[2]) > _TOPPLED_M
        # Neither a part of it nor a new way up says much about its shape.
        recalls = not self.screened and (sighting.screened or toppled)
        recalls |= "shape" in before.recalled and still and now.shape == "object"
        recalls = sighting.remembered or (recalls and self.shape_agreed >= AGREEING_LOOKS)
        if not recalls:
            self.shape_agreed = 1 + self.shape_agreed * (now.shape == before.shape)
        self.footprint = sighting.footprint
        self.seen = replace(
            now,
            shape=before.shape if recalls else now.shape,
            label=before.label,
            still=still,
            points=before.points if sighting.remembered and len(before.points) else now.points,
            recalled=("shape",) * recalls + ("label",) * bool(before.label),
        )
        # A frame can catch it in the middle of a tumble.
        whole = not sighting.screened and not sighting.aloft and (still or self.screened)
        if whole or (self.screened and not sighting.floating and max(now.size) > self.sides[2]):
            self.sides = np.sort(now.size)
        if not sighting.remembered or self.appearance is None:
            self.volume, self.surface = Volume(self.seen, sighting.segment.points), sighting.points
            self.pixels = len(sighting.segment.rows)
            known = self.appearance if sighting.behind_arm else None
            self.appearance = known.with_also(sighting.appearance) if known else sighting.appearance
        self.screened &= sighting.screened
        self.looks += 1
        self.gone = self.stirred = self.carried = False
        self.behind_arm = sighting.behind_arm and (self.behind_arm or not sighting.remembered)
        self.released_at = self.released_at if self.behind_arm else None
        self.ever_rested |= still or not sighting.floating
