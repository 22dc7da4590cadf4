"""Which pieces are taken for one thing, until moving them shows otherwise.

A segmenter cuts a screwdriver at every change of colour. Pieces that touch are therefore one
object, unless each has the form of a whole object, and they lie as two objects can.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from planner_loop_ros.perception.segmentation.shapes import MIN_NAMED_WIDTH_M
from planner_loop_ros.perception.tracking.sightings import Sighting, joined

TOUCH_M = 0.009
_HANGING_TOUCH_M, _HANGS_M = 0.025, 0.015
"""The joint may not show of a piece that is two of these: high up, a fragment, alike in colour."""
_MIN_BODY_M = 0.012
_ROD_ASPECT, _MIN_ROD_M = 4.5, 0.075
_FACE_M, _FILM_M, _FLOOR_TOUCH_M = 0.015, 0.005, 0.045
"""A piece this thin from above is a face; one this low, a vessel's floor."""
_SHEET_M = 0.007
_OVER_SHARE = 0.5
_STEP_M = 0.003
_SAME_TOP_M, _FLUSH_M = 0.006, 0.004
_CAP_WIDTH_SHARE = 0.8
_IN_LINE_M, _IN_LINE_COSINE = 0.008, np.cos(np.radians(15))
_TOOL_ASPECT, _CAP_LENGTH_SHARE = 3.0, 1.5


def touches(one: Sighting, other: Sighting, gap_m: float = TOUCH_M) -> bool:
    return _gap_m(one, other, gap_m) < gap_m


def _gap_m(one: Sighting, other: Sighting, up_to_m: float) -> float:
    reach_m = sum(np.hypot(s.piece.length, s.piece.width) for s in (one, other)) / 2 + up_to_m
    if np.hypot(*(one.piece.middle - other.piece.middle)) > reach_m:
        return np.inf
    large, small = _by_size(one, other)
    return large.piece.gap_m(small.piece)


def _by_size(one: Sighting, other: Sighting) -> list[Sighting]:
    return sorted((one, other), key=lambda each: -each.piece.area_m2)


def _is_rod(found: Sighting) -> bool:
    box = found.footprint
    long = box.length > max(_ROD_ASPECT * box.width, 0 if found.screened else _MIN_ROD_M)
    return box.width < MIN_NAMED_WIDTH_M and long


def _is_formed(found: Sighting) -> bool:
    """Whether it looks like a whole block, round thing or pen."""
    box = found.footprint
    if box.round and not found.regular:
        return box.top - box.lowest > MIN_NAMED_WIDTH_M
    on_table = box.top - found.piece.cloud.table_z < MIN_NAMED_WIDTH_M
    return found.regular or (on_table and _is_rod(found) and found.piece.plain_color is not None)


def _are_two(one: Sighting, other: Sighting) -> bool:
    lower, upper = sorted((one, other), key=lambda each: each.footprint.top)
    film = lower.footprint.top < lower.piece.cloud.table_z + _FILM_M and lower.color == upper.color
    if film or not (_is_formed(one) and _is_formed(other)):
        return False
    if upper.footprint.lowest > lower.footprint.top - _MIN_BODY_M and _is_over(upper, lower):
        return _are_stacked(lower, upper)
    large, small = _by_size(one, other)
    if _lies_within(small, large):
        vessel = large.footprint.round and not large.regular
        solid = small.sides[0] > _MIN_BODY_M and small.footprint.lowest < large.footprint.top
        inside = large.footprint.beyond(small.footprint.center) < -_MIN_BODY_M
        inside &= small.footprint.width < _CAP_WIDTH_SHARE * large.footprint.width
        return bool(vessel and solid and inside and small.color != large.color)
    return _are_side_by_side(large, small)


def _is_over(upper: Sighting, lower: Sighting) -> bool:
    return lower.piece.share_over(upper.piece.points) > _OVER_SHARE or (
        upper.piece.share_over(lower.piece.points, _MIN_BODY_M) > _OVER_SHARE
    )


def _lies_within(small: Sighting, large: Sighting) -> bool:
    if large.footprint.round and large.color == small.color:
        return bool(large.footprint.beyond(small.footprint.center) < 0)
    return large.piece.share_over(small.piece.points) > _OVER_SHARE


def _are_stacked(lower: Sighting, upper: Sighting) -> bool:
    """As opposed to a printed face, a stud, or a bottle's cap."""
    below, above = lower.footprint, upper.footprint
    if upper.color == lower.color and not (upper.regular and lower.regular):
        return False
    least_m = _MIN_BODY_M if upper.color == lower.color else _STEP_M
    narrow = above.length < _CAP_WIDTH_SHARE * below.length
    cap = narrow and above.round and below.shape != "block"
    return above.top - below.top > least_m and not cap


def _are_side_by_side(large: Sighting, small: Sighting) -> bool:
    one, other = large.footprint, small.footprint
    table_z, level = large.piece.cloud.table_z, abs(one.top - other.top) < _SAME_TOP_M
    face = small.regular and other.width < _FACE_M
    if face and (level or other.lowest - table_z > _HANGS_M):
        return False
    if any(s.footprint.lowest - table_z > _HANGS_M and not s.screened for s in (large, small)):
        return abs(one.lowest - other.lowest) < _SAME_TOP_M and large.color != small.color
    if _caps(large, small) or _caps(small, large):
        return False
    return not (level and large.color == small.color and touches(large, small, _FLUSH_M))


def _caps(end: Sighting, tool: Sighting) -> bool:
    """Whether it lies in line with a long irregular thing, as a handle, a tip or a cap does."""
    box, long = end.footprint, tool.footprint
    if tool.regular or long.length < _TOOL_ASPECT * long.width:
        return False
    aligned = abs(long.axes[0] @ box.axes[0]) > _IN_LINE_COSINE
    handle = aligned and box.length > 2 * box.width
    cap = box.length < _CAP_LENGTH_SHARE * long.width and box.top < long.top + _SAME_TOP_M
    return bool((handle or cap) and abs((box.center - long.center) @ long.axes[1]) < _IN_LINE_M)


def _is_printed_on(face: Sighting, body: Sighting) -> bool:
    """Two colours of one label would otherwise pass for the faces of two stacked blocks."""
    sheet, box = face.footprint, body.footprint
    spans = box.lowest < sheet.lowest + _SAME_TOP_M and box.top > sheet.top
    return sheet.width < _SHEET_M < box.width and spans


def _link_m(one: Sighting, other: Sighting) -> float:
    """How far apart two pieces are that may be of one thing; infinite if too far for that."""
    large, small = _by_size(one, other)
    table_z = large.piece.cloud.table_z
    box, alike = small.footprint, small.color == large.color
    fragment = small.piece.width < MIN_NAMED_WIDTH_M or not _is_formed(small)
    hangs = max(box.lowest, large.footprint.lowest) > table_z + _HANGS_M
    reach_m = _HANGING_TOUCH_M if hangs + fragment + alike >= 2 else TOUCH_M
    if alike and box.top < table_z + _FILM_M < large.footprint.top - _MIN_BODY_M:
        reach_m = _FLOOR_TOUCH_M
    gap_m = _gap_m(one, other, reach_m)
    if gap_m < reach_m:
        return gap_m
    inside = gap_m < np.inf and large.footprint.round and _lies_within(small, large)
    return reach_m if inside and box.top < large.footprint.top else np.inf


def one_thing(one: Sighting, other: Sighting) -> bool:
    return _link_m(one, other) < np.inf and not _are_two(one, other)


def group(pieces: Sequence[Sighting]) -> list[Sighting]:
    """Joins the nearest first, and never so that a fragment between two objects unites them."""
    links = [(_link_m(*pair), pair) for pair in itertools.combinations(pieces, 2)]
    links = sorted((link for link in links if link[0] < np.inf), key=lambda link: link[0])
    printed = {a for _, pair in links for a, b in (pair, pair[::-1]) if _is_printed_on(a, b)}
    apart = [pair for _, pair in links if not printed.issuperset(pair) and _are_two(*pair)]
    groups: dict[Sighting, tuple[Sighting, ...]] = {piece: (piece,) for piece in pieces}
    for _, (one, other) in links:
        both = tuple(dict.fromkeys((*groups[one], *groups[other])))
        if not any(a in both and b in both for a, b in apart):
            groups.update(dict.fromkeys(both, both))
    things: list[Sighting] = []
    wholes = map(joined, dict.fromkeys(groups.values()))
    for end in sorted(wholes, key=lambda found: -found.footprint.length):
        tools = (n for n, tool in enumerate(things) if _caps(end, tool) and touches(end, tool))
        if (index := next(tools, None)) is None:
            things.append(end)
        else:
            things[index] = joined([things[index], end])
    return things
