"""Whole timed motions from a back end's paths: rise, travel and descend without stopping."""

from dataclasses import dataclass, replace

import numpy as np

from planner_loop_ros.motion.planner import CollisionScene, MotionPlanner
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import (
    Array,
    Trajectory,
    arc_lengths,
    densified,
    points_along,
)
from planner_loop_ros.skills.heights import Heights
from planner_loop_ros.skills.obstacles import padded
from planner_loop_ros.skills.sweep import Sweep, Swept

_CHECK_STEP, _MAP_STEP = 0.03, 0.02
_PALM_M = 0.02
BLEND_SHARE = 0.45
_RISES_M = (0.06, 0.14, 0.25)
_RETREAT_M = 0.1


@dataclass(frozen=True)
class MappedScene:
    """Solids for the back end to check, and the map, which is checked here."""

    solids: CollisionScene
    heights: Heights


@dataclass(frozen=True)
class Scenes:
    travel: CollisionScene
    """Boxes around everything, with a margin."""
    close: MappedScene
    """For the straight lines: no margin, and without what the hand is there to touch."""
    whole: Heights
    """The map with that too."""
    margin_m: float


class Routes:
    def __init__(self, robot: Robot, planner: MotionPlanner, sweep: Sweep, blend: bool) -> None:
        self._robot, self._planner, self._blend = robot, planner, blend
        self._kinematics, self._sweep = robot.kinematics, sweep

    def seconds_between(self, start: Array, goal: Array) -> float:
        """A rough travel time, for comparing goals."""
        return float(np.sqrt(4 * np.abs(goal - start) / self._robot.max_acceleration).max())

    def slide(self, scene: MappedScene, start: Array, shift_m: Array) -> Array | None:
        """A straight line that shifts the tool by [x, y, z], without turning it."""
        pose = self._kinematics.tool_pose(start)
        pose[:3, 3] += shift_m
        path = self._planner.line_path(scene.solids, start, pose)
        return None if path is None or self._enters_map(scene, path) else path

    def _swept(self, scene: MappedScene, path: Array) -> Swept:
        return self._sweep.along(path, scene.solids.gripper_width_m, scene.solids.held)

    def _enters_map(self, scene: MappedScene, path: Array) -> bool:
        return self._swept(scene, densified(path, _MAP_STEP)).enters(scene.heights)

    def retreat(self, scenes: Scenes, start: Array, rise_m: float = _RETREAT_M) -> Array | None:
        """Straight up. What the hand already touches, as after a stop, does not forbid that."""
        solids = scenes.close.solids
        if self._planner.collides(solids, start[None]):
            height = self._kinematics.tool_pose(start)[2, 3]
            # Anything that is higher than the fingers are long could be above the hand.
            low = height + self._robot.gripper.finger_length_m + _PALM_M
            solids = replace(solids, solids=tuple(s for s in solids.solids if s.top > low))
        return self.slide(replace(scenes.close, solids=solids), start, np.array([0, 0, rise_m]))

    def is_clear(self, scenes: Scenes, joints: Array) -> bool:
        """Whether the arm would be outside the margin around everything."""
        return not self._planner.collides(scenes.travel, joints[None])

    def _escape(self, scenes: Scenes, start: Array) -> Array | None:
        """The way out of the margin around obstacles; just `start` if it is already out."""
        if self.is_clear(scenes, start):
            return start[None]
        for rise_m in _RISES_M:
            path = self.retreat(scenes, start, rise_m)
            if path is not None and self.is_clear(scenes, path[-1]):
                return path
        return None

    def direct(self, scenes: Scenes, start: Array, descent: Array) -> Trajectory | None:
        """Straight to the line `descent` and on down it, if the map itself leaves the way clear.

        Most ways are, and this spares the back end the boxes that a search would need.
        """
        if not self._blend or np.abs(descent[0] - start).max() < _CHECK_STEP:
            return None
        close, margin_m, free = scenes.close, scenes.margin_m, np.array([start, descent[0]])
        straight = self._swept(close, densified(free, _CHECK_STEP))
        if not straight.keeps_clear(scenes.whole, margin_m):
            return None
        table, *fixtures = close.solids.solids
        if tall := [each for each in fixtures if each.top + margin_m > straight.lowest_z]:
            wide = replace(close.solids, solids=(table, *(padded(s, margin_m) for s in tall)))
            if self._planner.collides(wide, densified(free, _CHECK_STEP)):
                return None
        return self.timed(_rounded(free, descent), close)

    def travel(
        self, scenes: Scenes, start: Array, goal: Array, descent: Array | None = None
    ) -> list[Trajectory] | None:
        """To `goal`, and on down the line `descent` that starts there."""
        if not self.is_clear(scenes, goal):
            return None
        if (escape := self._escape(scenes, start)) is None:
            return None
        free = np.array([escape[-1], goal])
        if self._planner.collides(scenes.travel, densified(free, _CHECK_STEP)):
            if (found := self._planner.free_path(scenes.travel, escape[-1], goal)) is None:
                return None
            free = found
        legs = [(escape, None), (free, scenes.close), (descent, scenes.close)]
        if self._blend and descent is not None:
            blended = self.timed(_rounded(free, descent), scenes.close)
            if blended is not None:
                return self._each_timed(legs[:1], then=[blended])
        return self._each_timed(legs, then=[])

    def _each_timed(
        self, legs: list[tuple[Array | None, MappedScene | None]], then: list[Trajectory]
    ) -> list[Trajectory] | None:
        timed = []
        for path, scene in legs:
            if path is not None and arc_lengths(path)[-1] > 1e-3:
                if (trajectory := self.timed(path, scene)) is None:
                    return None
                timed.append(trajectory)
        return timed + then

    def timed(self, path: Array, scene: MappedScene | None = None) -> Trajectory | None:
        """Timing rounds corners, so a path with any is checked again, against `scene`."""
        distinct = np.concatenate([[True], np.diff(arc_lengths(path)) > 1e-5])
        if distinct.sum() < 2 or (trajectory := self._planner.timed(path[distinct])) is None:
            return None
        # Sampled timing overshoots its limits by a little.
        trajectory = trajectory.slowed(max(1.0, self._robot.speed_share(trajectory)))
        if scene and (
            self._enters_map(scene, trajectory.positions)
            or self._planner.collides(scene.solids, densified(trajectory.positions, _CHECK_STEP))
        ):
            return None
        return None if self._robot.objection(trajectory, path[0]) else trajectory


def _rounded(free: Array, descent: Array) -> Array:
    """One path, with a curve in place of the corner. The lower part of the line stays straight."""
    before, after = arc_lengths(free), arc_lengths(descent)
    cut_after = BLEND_SHARE * after[-1]
    cut_before = min(2 * cut_after, 0.9 * (before[-1] - before[-2]))
    if cut_before < 1e-3:
        return np.vstack([free[:-1], descent])
    entry = points_along(free, np.array([before[-1] - cut_before]))
    leave = points_along(descent, np.array([cut_after]))
    t = np.linspace(0, 1, 10)[:, None]
    curve = (1 - t) ** 2 * entry + 2 * t * (1 - t) * descent[0] + t**2 * leave
    return np.vstack([free[:-1], curve, descent[after > cut_after + 0.01]])
