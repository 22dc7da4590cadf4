"""Follows each grasp from pinch to release, and makes it go wrong as the scenario's faults say."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.mujoco.bodies import Bodies
from planner_loop_ros.sim.mujoco.gripper_drive import SHUT_M, GripperDrive, GripperGoal
from planner_loop_ros.sim.scenario import Faults
from planner_loop_ros.sim.truth import GraspCount

LIFTED_M = 0.03
PLACED_CLEAR_M = 0.05
_CARRIED_M = 0.002
_SLIPS_AT_M = (0.003, 0.012)
_FALLEN_CLEAR_M = 0.008
_LOST_AFTER_S = 0.1
_NEAR_MISS_M = 0.015
"""Fingers that shut this close to an object tried to grasp it."""


class Grasps:
    """Calls `report(what, object)` with grasped, lifted, released, placed, slipped and so on."""

    def __init__(
        self,
        bodies: Bodies,
        gripper: GripperDrive,
        fingertips: Array,
        faults: Faults,
        seed: np.random.SeedSequence,
        report: Callable[[str, str], None],
    ) -> None:
        self._bodies, self._gripper, self._fingertips = bodies, gripper, fingertips
        self._faults, self._report = faults, report
        # A stream for each fault: the third grasp of a seed slips however long the carries took.
        self._slips, self._drops, self._shifts, self._lies, self._heights = map(
            np.random.default_rng, seed.spawn(5)
        )
        self.held: str | None = None
        self._grasp_z = self._highest_m = self._unpinched_s = 0.0
        self._slips_at_m = math.inf
        self._falling: str | None = None
        self._released: set[str] = set()
        self._intangible: set[str] = set()
        self._last_command: GripperGoal = gripper.goal
        self._lying = False
        self.count = GraspCount()
        self._may_be_a_try = self._try_is_open = False

    def update(self, elapsed_s: float) -> None:
        if self._gripper.goal is not self._last_command:
            self._last_command = self._gripper.goal
            self._on_command()
        if self._falling:
            if self._bodies.hand_is_clear(self._falling, _FALLEN_CLEAR_M):
                self._end_fall()
                self._gripper.tighten()
        elif self.held:
            self._carry(self.held, elapsed_s)
        elif self._gripper.closing:
            self._count_try()
            if name := self._bodies.pinched():
                self._grasp(name)
        elif self._gripper.true_position >= self._gripper.stuck_reading_m:
            self._gripper.stuck_reading_m = 0.0
        self._follow_released()

    def lose(self, how: str) -> None:
        """The fingers give way, gravity does the rest, and they then close on nothing."""
        if self.held:
            self._falling = self.held
            self._gripper.slacken()
            # A rim, a handle or a wider top would otherwise hang on the slack fingers.
            self._bodies.set_tangible(self.held, to_robot=False)
            self._let_go(self.held, how)

    def take_away(self) -> None:
        """Somebody takes the load out of the hand."""
        if self.held:
            self._let_go(self.held, "lost")

    def _end_fall(self) -> None:
        if self._falling:
            self._intangible.add(self._falling)
        self._falling = None

    def _count_try(self) -> None:
        if not self._may_be_a_try:
            return
        bodies, has_ended = self._bodies, self._gripper.goal.status != "running"
        is_try = any(bodies.fingered()) or (
            has_ended
            and self._gripper.true_position < SHUT_M
            and not all(bodies.hand_is_clear(name, _NEAR_MISS_M) for name in bodies.present)
        )
        if is_try:
            self.count = replace(self.count, tried=self.count.tried + 1)
        self._may_be_a_try, self._try_is_open = not (is_try or has_ended), is_try

    def _on_command(self) -> None:
        self._end_fall()
        self._may_be_a_try = self._gripper.closing and not self.held
        if self.held:
            if not self._gripper.closing:
                self._release(self.held)
        elif self._gripper.closing:
            self._lying = self._lies.random() < self._faults.gripper_lies
            if self._lying:
                self._gripper.stuck_reading_m = self._plausible_reading_m()
                self._report("gripper_lies", "")

    def _plausible_reading_m(self) -> float:
        """As if the nearest object were between the fingers."""
        nearest = min(
            sorted(self._bodies.present),
            key=lambda name: math.dist(self._bodies.centre(name), self._fingertips),
            default=None,
        )
        width_m = min(self._bodies.items[nearest].size[:2]) if nearest else 0.03
        return min(width_m / 2, 0.9 * self._gripper.position)

    def _grasp(self, name: str) -> None:
        self.held, self._grasp_z = name, float(self._bodies.centre(name)[2])
        self._highest_m = self._unpinched_s = 0.0
        self._gripper.stuck_reading_m = self._gripper.true_position if self._lying else 0.0
        self._released.discard(name)
        chance, height_m = self._slips.random(), self._heights.uniform(*_SLIPS_AT_M)
        self._slips_at_m = height_m if chance < self._faults.slip else math.inf
        self._report("grasped", name)

    def _carry(self, name: str, elapsed_s: float) -> None:
        self._unpinched_s = 0.0 if self._bodies.pinched() else self._unpinched_s + elapsed_s
        if self._unpinched_s > _LOST_AFTER_S:
            self._let_go(name, "lost")
            return
        height_m = float(self._bodies.centre(name)[2]) - self._grasp_z
        was_lifted, self._highest_m = self._highest_m >= LIFTED_M, max(self._highest_m, height_m)
        if height_m > self._slips_at_m:
            self.lose("slipped")
        elif height_m >= LIFTED_M and not was_lifted:
            self.count = replace(self.count, held=self.count.held + self._try_is_open)
            self._try_is_open = False
            self._report("lifted", name)
        elif self._highest_m > _CARRIED_M and (
            self._drops.random() > (1 - self._faults.drop) ** elapsed_s
        ):
            self.lose("dropped")

    def _let_go(self, name: str, how: str) -> None:
        self.held = None
        self._report(how, name)

    def _release(self, name: str) -> None:
        self._let_go(name, "released")
        if self._highest_m < _CARRIED_M:
            return
        self._released.add(name)
        angle = self._shifts.uniform(0, 2 * math.pi)
        distance_m = self._shifts.uniform(0, self._faults.place_noise)
        offset = distance_m * np.array([math.cos(angle), math.sin(angle)])
        offset += self._shifts.normal(0, self._faults.place_sigma, 2)
        if offset.any():
            # The fingers are still round it, and would otherwise undo the shift or fling it away.
            self._bodies.set_tangible(name, to_robot=False)
            self._intangible.add(name)
            self._bodies.shift(name, offset)

    def _follow_released(self) -> None:
        for name in sorted(self._intangible):
            if self._gripper.goal.status != "running" and self._bodies.hand_is_clear(name, 0.001):
                self._intangible.remove(name)
                self._bodies.set_tangible(name, to_robot=True)
        for name in sorted(self._released):
            if self._bodies.hand_is_clear(name, PLACED_CLEAR_M):
                self._released.remove(name)
                self._report("placed", name)
