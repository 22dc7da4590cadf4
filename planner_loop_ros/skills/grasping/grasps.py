"""Top-down grasps from an object's perceived shape, best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.motion.hardware import GripperSettings
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.execution import SkillFailed
from planner_loop_ros.skills.footprints import Hand, Part, clearances, turned, under

MIN_HEIGHT_M = 0.007
_TIP_GAP_M, _PALM_GAP_M = 0.003, 0.008
_MIN_SLACK_M, _SLACKS_M = 0.008, (0.04, 0.026, 0.016)
_MIN_CLEARANCE_M, _AMPLE_CLEARANCE_M = 0.001, 0.012
_RIM_DEPTH_M, _NUDGE_M = 0.018, 0.008


@dataclass(frozen=True)
class Grasp:
    pose: Array
    """x, y, z and yaw of the tool; the fingers close across `yaw`."""
    width_m: float
    opening_m: float
    """How far the fingers are apart on the way down."""
    cost: float


def rank_grasps(
    seen: SeenObject, neighbours: Sequence[Solid], hand: Hand, gripper: GripperSettings
) -> list[Grasp]:
    """Raises `SkillFailed` when the shape or the neighbours leave none."""
    if seen.size[2] < MIN_HEIGHT_M:
        raise SkillFailed(Reason.TOO_FLAT, f"it is only {seen.size[2] * 1000:.0f} mm high")
    if seen.size[1] <= gripper.empty_width_m:
        # Either that, or only one face of it was seen, and the fingers would land on the rest.
        raise SkillFailed(Reason.TOO_FLAT, f"it is only {seen.size[1] * 1000:.0f} mm thick")
    widest = gripper.max_width_m - _MIN_SLACK_M
    pinches = [pinch for pinch in _pinches(seen, hand, gripper) if pinch[1] <= widest]
    if not pinches:
        raise SkillFailed(
            Reason.TOO_WIDE,
            f"it is {seen.size[1] * 1000:.1f} mm wide; the gripper takes {widest * 1000:.1f} mm",
        )
    slacks = _SLACKS_M if gripper.narrows else (gripper.max_width_m,)
    grasps, blocked = [], []
    near = [s for s in neighbours if np.hypot(*np.subtract(s.center, seen.center)[:2]) < _reach(s)]
    for pose, width, cost in pinches:
        for tight, slack in enumerate(slacks):
            opening = min(width + slack, gripper.max_width_m)
            gaps = clearances(pose[None], hand.parts(opening), near)[0]
            gap = gaps.min(initial=_AMPLE_CLEARANCE_M)
            if gap < _MIN_CLEARANCE_M:
                blocked.append(
                    (int((gaps < _MIN_CLEARANCE_M).sum()), cost, near[gaps.argmin()].name)
                )
                continue
            crowding = 1 - gap / _AMPLE_CLEARANCE_M
            grasps.append(Grasp(pose, width, opening, cost + crowding + 0.3 * tight))
            break
    if not grasps:
        blocker = min(blocked)[2]
        raise SkillFailed(Reason.OBSTRUCTED, f"{blocker} is in the gripper's way", blocker)
    return sorted(grasps, key=lambda grasp: grasp.cost)


def _reach(solid: Solid) -> float:
    return 0.25 + max(solid.size[:2])


def _pinches(
    seen: SeenObject, hand: Hand, gripper: GripperSettings
) -> Iterator[tuple[Array, float, float]]:
    """Poses with the width between the fingers there, and a cost from the shape alone."""
    lowest = max(seen.bottom + _TIP_GAP_M + hand.tip_m, seen.top + _PALM_GAP_M + hand.palm_m)
    middle = max(lowest, seen.center[2])
    # A shallower grip lifts the fingers and palm over a rim or a neighbour.
    shallow = seen.top - 0.014 + hand.tip_m
    heights = [(middle, 0.0), *([(shallow, 0.7)] if shallow > middle + 0.005 else [])]
    # After a slip, another height is a different grasp that needs no turn of the wrist.
    nudged = middle - _NUDGE_M if middle - _NUDGE_M >= lowest else middle + _NUDGE_M
    if seen.shape != "object" and nudged < shallow:
        heights.append((nudged, 0.1))
    for z, height_cost in heights:
        if seen.shape == "object" and len(seen.points) >= 20:
            outlines = _across_points(seen, z, hand, gripper)
        else:
            outlines = _across_box(seen)
        for x, y, yaw, width, cost in outlines:
            yield np.array([x, y, z, yaw]), width, cost + height_cost
    if seen.shape != "block" and len(seen.points) >= 20:
        yield from _on_rim(seen, max(lowest, seen.top - _RIM_DEPTH_M + hand.tip_m), hand)


_Outline = tuple[float, float, float, float, float]


def _across_box(seen: SeenObject) -> Iterator[_Outline]:
    (x, y, _), (length, width, _) = seen.center, seen.size
    if seen.shape == "cylinder" and length < 1.25 * width:
        for yaw in np.arange(8) * np.pi / 8:
            yield x, y, yaw, max(length, width), 0.0
        return
    for yaw, along, across in ((seen.yaw, length, width), (seen.yaw + np.pi / 2, width, length)):
        for share in (0.0, -0.2, 0.2):
            dx, dy = turned(share * along, 0.0, yaw)
            yield x + dx, y + dy, yaw, across, 6 * abs(share) + 10 * (across - width)


def _across_points(
    seen: SeenObject, z: float, hand: Hand, gripper: GripperSettings
) -> Iterator[_Outline]:
    points = seen.points[seen.points[:, 2] > z - hand.tip_m - 0.002].astype(float)
    if len(points) < 8:
        points = seen.points.astype(float)
    # The box's centre, unlike the points', does not lean toward the camera.
    center = np.array(seen.center[:2])
    half_breadth = gripper.finger_size_m[0] / 2 + 0.003
    for yaw in seen.yaw + np.arange(12) * np.pi / 12:
        along, across = turned(points[:, 0] - center[0], points[:, 1] - center[1], -yaw)
        for shift in np.array([0.0, -0.12, 0.12, -0.25, 0.25]) * seen.size[0]:
            inside = np.abs(along - shift) < half_breadth
            halves = [across[inside & (side * (along - shift) >= 0)] for side in (-1, 1)]
            if min(map(len, halves)) < 2:
                continue
            low, high = across[inside].min(), across[inside].max()
            # Faces that are square to the fingers reach equally far on both halves of a pad.
            skew = abs(halves[0].max() - halves[1].max()) + abs(halves[0].min() - halves[1].min())
            off_center = np.hypot(shift, (low + high) / 2)
            x, y = center + turned(shift, (low + high) / 2, yaw)
            excess = abs(high - low - seen.size[1])
            yield x, y, yaw, high - low, 100 * skew + 40 * off_center + 40 * excess


def _on_rim(seen: SeenObject, z: float, hand: Hand) -> Iterator[tuple[Array, float, float]]:
    """One finger inside a hollow object and one outside."""
    points = seen.points.astype(float)
    rim = points[points[:, 2] > seen.top - 0.008, :2]
    if len(rim) < 12:
        return
    fit = np.linalg.lstsq(np.column_stack([2 * rim, np.ones(len(rim))]), (rim**2).sum(axis=1), None)
    center = fit[0][:2]
    radii = np.linalg.norm(rim - center, axis=1)
    radius = float(np.median(radii))
    if radius < 0.03 or np.quantile(np.abs(radii - radius), 0.9) > 0.008:
        return
    for angle in np.arange(12) * np.pi / 6:
        pose = np.array([*(center + turned(radius, 0.0, angle)), z, angle + np.pi / 2])
        beside = [under(finger, pose, points, 0.0) for finger in hand.fingers(0.026)]
        wall = under(Part(0, 0, 0.012, 0.01, 0), pose, points, 0.0)
        if len(wall) and all((each[:, 2] < z - hand.tip_m).all() for each in beside):
            yield pose, 0.008, 2.5
