"""Where two fingers could close on an object, from its own shape alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.motion.hardware import GripperSettings
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.skills.footprints import Hand, tool_pose, turned

MIN_SLACK_M = 0.008
"""The fingers open at least this much wider than what they grasp."""
_TIP_GAP_M, _PALM_GAP_M = 0.003, 0.008
_SHALLOW_M, _NUDGE_M = 0.014, 0.008
_SHALLOW_COST, _NUDGE_COST = 0.7, 0.1
_ROUND_ASPECT = 1.25

_CELL_M, _YAWS, _MOST_LEVELS, _LEVEL_STEP_M = 0.002, 18, 6, 0.007
_FROM_MASS_M = 0.06
_LEAST_BITE_M, _GOOD_BITE_M = 0.002, 0.012
_FINGER_ROOM_M, _SIDE_ROOM_CELLS = 0.026, 2
"""What a finger needs beside its own thickness, to come down between two parts."""
_SAME_PLACE_M, _MOST_PINCHES = 0.008, 60
# The costs, for each metre, or for each unit of slope.
_PIVOT_COST, _LEVER_COST, _HEIGHT_COST, _BITE_COST, _WIDTH_COST = 45, 18, 12, 90, 6
_WEDGE_COST, _TWIST_COST, _TAPER_COST, _TIGHT_COST, _THIN_COST = 2.0, 1.5, 1.2, 130, 1.0
_MOST_WEDGE, _OVERHANG_SLOPE = 0.9, 0.2
"""Faces that close in faster than this squeeze out of the fingers."""
_WAIST_COST, _WAIST_SHARE = 2.0, 0.75
_SKIRT_CELLS, _SKIRT_M = np.arange(1, 4), 0.004
_LANDING_CELLS, _LANDING_M = np.arange(3, 16), 0.003
_AIM_ERROR_M = 0.008
_FLANK_M = 0.004
_EASY_SLACK_M = 0.018


@dataclass(frozen=True)
class Pinch:
    pose: Array
    """The tool's, 4x4. The fingers close along its y axis."""
    width_m: float
    cost: float
    among_parts: bool = False
    """A finger comes down between two parts of the object, as into a mug."""


def pinches(
    seen: SeenObject, camera_at: Vec3 | None, hand: Hand, gripper: GripperSettings
) -> list[Pinch]:
    widest_m = gripper.max_width_m - MIN_SLACK_M
    lowest_z = max(seen.bottom + _TIP_GAP_M + hand.tip_m, seen.top + _PALM_GAP_M + hand.palm_m)
    boxlike = seen.shape != "object" or not len(seen.points)
    on_box = _on_box(seen, hand, lowest_z) if boxlike else ()
    found = [pinch for pinch in on_box if pinch.width_m <= widest_m]
    if found or not len(seen.points):
        return found
    return _on_surface(_with_far_flank(seen, camera_at), hand, gripper, lowest_z)


def _on_box(seen: SeenObject, hand: Hand, lowest_z: float) -> Iterator[Pinch]:
    (x, y, middle), (length, width, _) = seen.center, seen.size
    middle, shallow = max(lowest_z, middle), seen.top - _SHALLOW_M + hand.tip_m
    heights = [(middle, 0.0)]
    # A shallower grip lifts the fingers and palm over a rim or a neighbour.
    if shallow > middle + _TIP_GAP_M:
        heights.append((shallow, _SHALLOW_COST))
    # After a slip, another height is a different grasp that needs no turn of the wrist.
    nudged = middle - _NUDGE_M if middle - _NUDGE_M >= lowest_z else middle + _NUDGE_M
    if nudged < shallow:
        heights.append((nudged, _NUDGE_COST))
    for z, cost in heights:
        if seen.shape == "cylinder" and length < _ROUND_ASPECT * width:
            for yaw in np.arange(8) * np.pi / 8:
                yield Pinch(tool_pose(np.array([x, y, z, yaw])), max(length, width), cost)
            continue
        for quarter, along, across in ((0, length, width), (1, width, length)):
            yaw = seen.yaw + quarter * np.pi / 2
            for share in (0.0, -0.2, 0.2):
                dx, dy = turned(share * along, 0.0, yaw)
                pose = tool_pose(np.array([x + dx, y + dy, z, yaw]))
                yield Pinch(pose, across, cost + 6 * abs(share) + 10 * (across - width))


def _with_far_flank(seen: SeenObject, camera_at: Vec3 | None) -> SeenObject:
    """Depth cameras lose the grazing edge of a thing, which runs on along the line of sight."""
    if camera_at is None:
        return seen
    away = np.subtract(seen.center, camera_at)
    flank = seen.points + np.float32(away / np.linalg.norm(away) * _FLANK_M)
    return replace(seen, points=np.vstack([seen.points, flank[flank[:, 2] > seen.bottom]]))


def _on_surface(
    seen: SeenObject, hand: Hand, gripper: GripperSettings, lowest_z: float
) -> list[Pinch]:
    """Slices the surface at each fingertip height, and tries a pad on every stretch of it."""
    relief, middle, mass = _relief(seen)
    lowest, top = lowest_z - hand.tip_m - seen.bottom, float(relief.max())
    count = int(np.clip((top - _GOOD_BITE_M / 2 - lowest) / _LEVEL_STEP_M + 1, 1, _MOST_LEVELS))
    tips = np.linspace(lowest, max(lowest, top - _GOOD_BITE_M / 2), count, dtype=np.float32)
    yaws = seen.yaw + np.arange(_YAWS) * np.pi / _YAWS
    pad = round(gripper.finger_size_m[0] / 2 / _CELL_M)
    half = int(np.hypot(*np.maximum(middle, relief.shape - middle))) + 2
    reach = min(half, round(_FROM_MASS_M / _CELL_M)) + pad
    views = np.array([_turned_view(relief, middle, yaw, reach, half) for yaw in yaws])
    stretches = _Stretches(views, tips, pad, gripper)
    view, level, row = stretches.view, stretches.level, stretches.row
    along, across = (row - reach) * _CELL_M, ((stretches.low + stretches.high) / 2 - half) * _CELL_M
    width_m = (stretches.high - stretches.low + 1) * _CELL_M
    bite_m = stretches.peaks_m() - tips[level]
    wedge, twist, taper = stretches.slopes()
    # A round thing is held only if the pads reach a little past its middle.
    ideal_tip = max(lowest, top / 2 - _GOOD_BITE_M)
    costs = (
        _PIVOT_COST * np.abs(along)
        + _LEVER_COST * np.abs(across)
        + _HEIGHT_COST * np.abs(tips[level] - ideal_tip)
        + _BITE_COST * (_GOOD_BITE_M - bite_m).clip(0)
        + _WIDTH_COST * width_m
        + _TIGHT_COST * (width_m + _EASY_SLACK_M - gripper.max_width_m).clip(0)
        + _THIN_COST * (width_m < 2 * gripper.empty_width_m + _CELL_M)
        + _WEDGE_COST * wedge
        + _TWIST_COST * twist
        + _TAPER_COST * (taper + stretches.skirts())
        + _WAIST_COST * _at_waist(seen, tips)[level]
    )
    x, y = turned(along.astype(float), across, yaws[view]) + mass[:, None]
    z = seen.bottom + tips[level] + hand.tip_m
    order = np.argsort(costs)
    sound = (np.maximum(wedge, taper) < _MOST_WEDGE) & stretches.leave_room()
    # Where the faces spread apart, an error along them costs room across them.
    sound &= width_m + wedge * _AIM_ERROR_M <= gripper.max_width_m - MIN_SLACK_M + _CELL_M / 2
    order = order[sound[order]]
    places = np.rint(np.column_stack([x, y, z])[order] / _SAME_PLACE_M)
    firsts = np.unique(np.column_stack([places, view[order]]), axis=0, return_index=True)[1]
    return [
        Pinch(
            tool_pose(np.array([x[i], y[i], z[i], yaws[view[i]]])),
            float(width_m[i]),
            float(costs[i]),
            bool(stretches.among_parts[i]),
        )
        for i in order[np.sort(firsts)[:_MOST_PINCHES]]
    ]


def _relief(seen: SeenObject) -> tuple[Array, Array, Array]:
    """Heights above its base, a row for each x; and its centre of mass, there and on the table."""
    origin = seen.points[:, :2].min(axis=0) - 3 * _CELL_M
    cells = np.rint((seen.points[:, :2] - origin) / _CELL_M).astype(np.intp)
    relief = np.zeros(cells.max(axis=0) + 4, np.float32)
    np.maximum.at(relief, tuple(cells.T), seen.points[:, 2] - np.float32(seen.bottom))
    relief = cv2.morphologyEx(relief, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    weights = relief + np.float32(1e-9)
    middle = (np.indices(relief.shape) * weights).sum(axis=(1, 2)) / weights.sum()
    return relief, middle, origin + middle * _CELL_M


def _at_waist(seen: SeenObject, tips: Array) -> Array:
    """For each fingertip height, whether it is much slimmer there than both above and below.

    What bulges above the pads would ride on them as they open.
    """
    heights_m = seen.points[:, 2] - seen.bottom

    def girth_m(low_m: float, high_m: float) -> float:
        xy = seen.points[(heights_m > low_m) & (heights_m < high_m), :2]
        return max(cv2.minAreaRect(xy.astype(np.float32))[1]) if len(xy) else 0.0

    return np.array(
        [
            girth_m(tip, tip + _GOOD_BITE_M)
            < _WAIST_SHARE * min(girth_m(0, tip), girth_m(tip + _GOOD_BITE_M, np.inf))
            for tip in tips
        ]
    )


def _turned_view(relief: Array, middle: Array, yaw: float, reach: int, half: int) -> Array:
    """About the centre of mass, with a row for each step along `yaw`."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    to_relief = np.array([[cos, sin], [-sin, cos]])
    shift = middle[::-1] - to_relief @ (half, reach)
    size, flags = (2 * half + 1, 2 * reach + 1), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(relief, np.column_stack([to_relief, shift]), size, flags=flags)


class _Stretches:
    """The stretches of matter that fit between the fingers, with room for one at each end."""

    def __init__(self, views: Array, tips: Array, pad: int, gripper: GripperSettings) -> None:
        self._views, self._tips, self._pad = views, tips, pad
        flat = views.reshape(-1, views.shape[2])
        swept = cv2.dilate(flat, np.ones((2 * (pad + _SIDE_ROOM_CELLS) + 1, 1), np.uint8)).reshape(
            views.shape
        )
        self._swept: Array = swept
        solid = swept[:, None, pad:-pad:2] > (tips + _LEAST_BITE_M)[:, None, None]
        view, level, row, edge = np.nonzero(solid[..., 1:] != solid[..., :-1])
        view, level, row = view[::2], level[::2], 2 * row[::2] + pad
        low, high = edge[::2] + 1, edge[1::2]
        same_line = (np.diff(view) == 0) & (np.diff(level) == 0) & (np.diff(row) == 0)
        gaps = np.where(same_line, low[1:] - high[:-1] - 1, np.inf)
        before, after = np.append(np.inf, gaps), np.append(gaps, np.inf)
        room = (gripper.finger_size_m[1] + _FINGER_ROOM_M) / _CELL_M
        widest = (gripper.max_width_m - MIN_SLACK_M) / _CELL_M
        line = np.append(0, np.cumsum(~same_line))
        pairs = []
        # One stretch, or several side by side, as the two walls of a cup are.
        for more in range(3):
            first = np.arange(max(len(low) - more, 0))
            last = first + more
            fits = (line[first] == line[last]) & (high[last] - low[first] < widest)
            fits &= (before[first] > room) & (after[last] > room)
            pairs.append(np.column_stack([first, last])[fits])
        first, last = np.vstack(pairs).T
        self.view, self.level, self.row = view[first], level[first], row[first]
        self.low, self.high = low[first], high[last]
        self.among_parts = np.minimum(before[first], after[last]) < np.inf
        columns = np.arange(views.shape[2])
        self._between = (columns >= self.low[:, None]) & (columns <= self.high[:, None])

    def peaks_m(self) -> Array:
        return (self._swept[self.view, self.row] * self._between).max(axis=1, initial=0)

    def _reach_fingertips(self, cells: Array, within_m: float) -> Array:
        """Where the object comes up to the fingertips, at these distances beyond each end."""
        beside = np.hstack([self.low[:, None] - cells, self.high[:, None] + cells])
        beside = beside.clip(0, self._swept.shape[2] - 1)
        heights_m = self._swept[self.view[:, None], self.row[:, None], beside]
        return heights_m > np.maximum(self._tips[self.level, None] - within_m, _LEAST_BITE_M)

    def skirts(self) -> Array:
        """How much of it spreads out just under the fingertips, as a bottle's shoulder does."""
        return self._reach_fingertips(_SKIRT_CELLS, _SKIRT_M).mean(axis=1)

    def leave_room(self) -> Array:
        """Whether the fingers come down clear of the rest of it."""
        return self._reach_fingertips(_LANDING_CELLS, _LANDING_M).sum(axis=1) == 0

    def slopes(self) -> tuple[Array, Array, Array]:
        """How much the two faces close in along the pads, turn against them, and lean together."""
        tips, side = self._tips[self.level] + _LEAST_BITE_M, self._pad - 1
        ends = [self._ends(self._views[self.view, self.row + by], tips) for by in (-side, 0, side)]
        halves = np.diff(ends, axis=0) / side
        # A pad that hangs over an end of the object meets it with one half, or with neither.
        met = ~np.isnan(halves[:, 0])
        lows, highs = np.nan_to_num(halves).sum(axis=0) / met.sum(axis=0).clip(1)
        overhang = np.where(np.isnan(ends[1][0]), np.inf, _OVERHANG_SLOPE * (~met).sum(axis=0))
        wedge, twist = np.abs(highs - lows) + overhang, (np.abs(highs + lows) / 2).clip(0, 1)
        low, high = self._ends(self._swept[self.view, self.row], tips + _GOOD_BITE_M / 2)
        narrowing = (self.high - self.low - (high - low)) * _CELL_M / _GOOD_BITE_M
        return wedge, twist, np.nan_to_num(narrowing, nan=0.5).clip(0, 1)

    def _ends(self, profiles: Array, heights: Array) -> tuple[Array, Array]:
        solid = (profiles > heights[:, None]) & self._between
        none = np.where(solid.any(axis=1), 0.0, np.nan)
        return solid.argmax(axis=1) + none, solid.shape[1] - 1 - solid[:, ::-1].argmax(
            axis=1
        ) + none
