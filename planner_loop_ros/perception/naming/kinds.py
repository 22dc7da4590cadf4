"""Common things on a desk, and which of them an object's measured form allows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.labels import clear_winner
from planner_loop_ros.perception.segmentation.shapes import MIN_NAMED_WIDTH_M, fit_circle

Form = Literal["block", "cylinder", "rod", "necked", "dish", "beaker", "handled", "other"]

_BRIM_M, _MIN_BRIM_POINTS, _MIN_VESSEL_M = 0.005, 10, 0.04
MIN_SCORE = 0.1
MIN_SCORE_IF_TYPICAL = 0.01
"""Enough when depth alone already points to the name. Small, plain things score this low."""


@dataclass(frozen=True)
class Kind:
    names: tuple[str, ...]
    typical: tuple[Form, ...] = ()
    possible: tuple[Form, ...] = ()
    """Any kind can also have the form "other"."""


KINDS = (
    Kind(("mug", "cup", "coffee mug", "coffee cup"), ("handled", "beaker"), ("cylinder",)),
    Kind(("bowl",), ("dish",), ("beaker", "cylinder")),
    Kind(("bottle", "water bottle"), ("necked",), ("cylinder",)),
    Kind(("pen", "pencil", "marker"), ("rod",)),
    Kind(("cooking pot", "pot", "pan"), (), ("handled", "dish", "beaker", "cylinder")),
    Kind(("jar",), (), ("beaker", "cylinder")),
    Kind(("can", "tin"), (), ("beaker", "cylinder", "necked")),
    Kind(("box", "carton"), (), ("block",)),
    Kind(("book", "notebook"), (), ("block",)),
    Kind(("phone",), (), ("block",)),
    Kind(("screwdriver",), (), ("rod",)),
    Kind(("spoon",), (), ("rod",)),
    Kind(("knife",), (), ("rod",)),
    Kind(("ball",)),
    Kind(("apple",)),
    Kind(("banana",)),
)
_KNOWN = {name: kind for kind in KINDS for name in kind.names}
_ANYTHING = ("block", "cylinder")
"""Rivals for every object, so that an absent word has to beat a plain description of it."""


def prompts(words: Sequence[str]) -> list[str]:
    """What to ask a detector. A score says little alone: an absent name can outscore a real one."""
    return list(dict.fromkeys([*words, *_KNOWN, *_ANYTHING]))


def name_for(seen: SeenObject, scores: Mapping[str, float], words: Sequence[str]) -> str:
    """The name that clearly fits best among all that the form allows, or an empty string."""
    form = form_of(seen)
    allowed: dict[str, float] = {}
    for name, score in scores.items():
        kind = _KNOWN.get(name)
        if kind and form not in (*kind.typical, *kind.possible, "other"):
            continue
        if name in _ANYTHING and form not in (name, "other"):
            continue
        # Synonyms pool their scores, under the task's own word if it is one of them.
        word = next(w for w in (*words, *kind.names) if w in kind.names) if kind else name
        allowed[word] = max(score, allowed.get(word, 0.0))
    winner = clear_winner(allowed, MIN_SCORE_IF_TYPICAL)
    typical = winner in _KNOWN and form in _KNOWN[winner].typical
    if winner and (typical or allowed[winner] >= MIN_SCORE):
        return winner
    # Its form alone can show that it is none of the things asked for.
    plain = next((kind.names[0] for kind in KINDS if form in kind.typical), form)
    return "" if allowed.keys() & set(words) else plain


def _brim(seen: SeenObject) -> Array:
    return seen.points[seen.points[:, 2] > seen.top - _BRIM_M, :2]


def hollow_of(seen: SeenObject) -> tuple[Array, float] | None:
    """The centre and radius of its mouth, if its top is a ring about as wide as it is."""
    width, brim = seen.size[1], _brim(seen)
    if seen.shape != "object" or width < _MIN_VESSEL_M or len(brim) < _MIN_BRIM_POINTS:
        return None
    center, radius = fit_circle(brim)
    ring = np.mean(np.abs(np.hypot(*(brim - center).T) - radius) < 0.15 * radius + 0.001)
    return (center, radius) if ring >= 0.8 and 0.7 * width < 2 * radius < 1.2 * width else None


def form_of(seen: SeenObject) -> Form:
    length, width, height = seen.size
    if seen.shape != "object":
        return "block" if seen.shape == "block" else "cylinder"
    if max(width, height) < MIN_NAMED_WIDTH_M:
        return "rod" if length > 5 * width else "other"
    brim = _brim(seen)
    if len(brim) < _MIN_BRIM_POINTS or length > 1.7 * width:
        return "other"
    if height > 1.5 * width and np.ptp(brim, axis=0).max() < 0.7 * width:
        return "necked"
    if hollow_of(seen) is None:
        return "other"
    if length > width + 0.012 and height > 0.5 * width:
        return "handled"
    return "dish" if height < 0.75 * width else "beaker"
