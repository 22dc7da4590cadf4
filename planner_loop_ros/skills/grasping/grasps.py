"""The pinches that the whole hand can get to, best first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.motion.hardware import GripperSettings
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.execution import SkillFailed
from planner_loop_ros.skills.footprints import Hand, clearances, from_above
from planner_loop_ros.skills.grasping.pinches import MIN_SLACK_M, Pinch, pinches
from planner_loop_ros.skills.heights import Heights
from planner_loop_ros.skills.sweep import placed

MIN_HEIGHT_M = 0.006
_SLACKS_M = (0.04, 0.026, 0.016)
_MIN_CLEARANCE_M, _AMPLE_CLEARANCE_M = 0.001, 0.012
_OWN_CLEARANCE_M = 0.003
_STEP_M = 0.004
"""Openings are rounded to this, so that many grasps are checked at once."""
_TIGHTER_COST = 0.3


@dataclass(frozen=True)
class Grasp:
    pose: Array
    """The tool's, 4x4: it approaches along its z axis, and the fingers close along its y axis."""
    width_m: float
    opening_m: float
    """How far the fingers are apart on the way there."""
    cost: float


def rank_grasps(
    seen: SeenObject,
    camera_at: Vec3 | None,
    heights: Callable[..., Heights],
    fixtures: Sequence[Solid],
    hand: Hand,
    gripper: GripperSettings,
) -> list[Grasp]:
    """`heights(*ids)` is the map less those objects. Raises `SkillFailed` if there is no grasp."""
    if seen.size[2] < MIN_HEIGHT_M:
        raise SkillFailed(Reason.TOO_FLAT, f"it is only {seen.size[2] * 1000:.0f} mm high")
    if seen.size[1] <= gripper.empty_width_m:
        # Either that, or only one face of it was seen, and the fingers would land on the rest.
        raise SkillFailed(Reason.TOO_FLAT, f"it is only {seen.size[1] * 1000:.0f} mm thick")
    if not (found := pinches(seen, camera_at, hand, gripper)):
        widest_mm = (gripper.max_width_m - MIN_SLACK_M) * 1000
        raise SkillFailed(
            Reason.TOO_WIDE,
            f"it is {seen.size[1] * 1000:.1f} mm wide; the gripper takes {widest_mm:.1f} mm",
        )
    best: dict[int, Grasp] = {}
    around = heights(seen.id)
    waiting = list(range(len(found)))
    for tighter, slack_m in enumerate(_SLACKS_M if gripper.narrows else (gripper.max_width_m,)):
        openings = {index: _opening_m(found[index], slack_m, gripper) for index in waiting}
        for opening_m in set(openings.values()):
            alike = [index for index in waiting if openings[index] == opening_m]
            poses = np.array([found[index].pose for index in alike])
            gaps_m = _gaps_m(poses, opening_m, around, fixtures, hand)
            if (among := np.array([found[index].among_parts for index in alike])).any():
                own_m = hand.sweep.hand_gaps_m(
                    heights(), poses[among], opening_m, _AMPLE_CLEARANCE_M
                )
                gaps_m[among] = np.minimum(gaps_m[among], own_m - _OWN_CLEARANCE_M)
            for index, gap_m in zip(alike, gaps_m, strict=True):
                pinch, crowding = found[index], 1 - gap_m / _AMPLE_CLEARANCE_M
                cost = pinch.cost + crowding + _TIGHTER_COST * tighter
                if gap_m >= _MIN_CLEARANCE_M and (index not in best or cost < best[index].cost):
                    best[index] = Grasp(pinch.pose, pinch.width_m, opening_m, cost)
        least_cost = _TIGHTER_COST * (tighter + 1)
        waiting = [i for i in waiting if i not in best or best[i].cost > found[i].cost + least_cost]
    if not best:
        raise _obstruction(found, around, hand, gripper)
    return sorted(best.values(), key=lambda grasp: grasp.cost)


def _opening_m(pinch: Pinch, slack_m: float, gripper: GripperSettings) -> float:
    if not gripper.narrows:
        return gripper.max_width_m
    return min(round((pinch.width_m + slack_m) / _STEP_M) * _STEP_M, gripper.max_width_m)


def _gaps_m(
    poses: Array, opening_m: float, around: Heights, fixtures: Sequence[Solid], hand: Hand
) -> Array:
    to_fixtures_m = clearances(from_above(poses), hand.parts(opening_m), fixtures)
    to_map_m = hand.sweep.hand_gaps_m(around, poses, opening_m, _AMPLE_CLEARANCE_M)
    return np.minimum(to_map_m, to_fixtures_m.min(axis=1, initial=np.inf))


def _obstruction(
    found: list[Pinch], around: Heights, hand: Hand, gripper: GripperSettings
) -> SkillFailed:
    for pinch in sorted(found, key=lambda pinch: pinch.cost):
        opening_m = _opening_m(pinch, _SLACKS_M[-1], gripper)
        points = np.vstack([points for points, _ in hand.sweep.hand(opening_m)])
        if blocker := around.blocker(placed(points, pinch.pose[None])[0]):
            return SkillFailed(Reason.OBSTRUCTED, f"{blocker} is in the gripper's way", blocker)
    why = "the fingers would meet a fixture, or enter space that has not been seen to be free"
    return SkillFailed(Reason.NO_PATH, why)
