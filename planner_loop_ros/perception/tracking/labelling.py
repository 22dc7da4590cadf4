"""Gives tracks the names that detectors see in this frame. An earlier name is only recalled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from planner_loop_ros.core.world.history import AGREEING_LOOKS
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.kinds import name_for, prompts
from planner_loop_ros.perception.naming.labels import (
    MIN_BOX_SCORE,
    Detector,
    LabeledBox,
    box_scores,
    clear_winner,
)
from planner_loop_ros.perception.tracking.sightings import Sighting
from planner_loop_ros.perception.tracking.track import Track

MAX_ASKS = 2
"""How often the detector examines an object for one word, in vain, before leaving it unnamed."""


def label_from_boxes(pairs: dict[Track, Sighting], boxes: Sequence[LabeledBox]) -> None:
    surfaces = [sighting.points for sighting in pairs.values()]
    for track, scores in zip(pairs, box_scores(surfaces, boxes), strict=True):
        if name := clear_winner(scores, MIN_BOX_SCORE):
            _note(track, name)


def label_by_detector(
    pairs: dict[Track, Sighting], detector: Detector, color: Array, words: Sequence[str]
) -> None:
    unsure = [
        track
        for track in pairs
        if max(track.detected.values(), default=0) < AGREEING_LOOKS
        and any(track.asked[word, track.screened] < MAX_ASKS for word in words)
    ]
    if not unsure:
        return
    extents = np.array([sighting.segment.extent() for sighting in pairs.values()])
    for track, scores in zip(pairs, detector.scores(color, extents, prompts(words)), strict=True):
        if track in unsure:
            name = name_for(track.seen, scores, words)
            # A part in view is too little to rule a word out.
            name = name if name in words or not track.screened else ""
            track.asked.update((word, track.screened) for word in words if not name)
            _note(track, name)


def _note(track: Track, name: str) -> None:
    track.detected.update([name] if name else [])
    recalled = tuple(each for each in track.seen.recalled if each != "label")
    track.seen = replace(track.seen, label=name, recalled=recalled)
