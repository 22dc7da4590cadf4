"""Tells collisions from the contacts that a task needs: the grasp, the setting down and a push."""

import math
from collections import deque
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.mujoco.contacts import Touch
from planner_loop_ros.sim.mujoco.gripper_drive import SHUT_M, GripperDrive
from planner_loop_ros.sim.mujoco.model import TICK_S
from planner_loop_ros.sim.truth import Collision

COLLISION_N = 5.0
MAX_COLLISIONS = 1000
_SAME_CONTACT_S = 0.5
"""Things that touch again within this time have not parted."""
_FROM_BELOW = 0.7
"""The least upward share of a force that bears the load."""
_STILL_GRASPING_M = 0.005
_PUSH_M_S, _PUSH_CLIMB_M_S = 0.25, 0.03


@dataclass
class _Encounter:
    """Two things, for as long as they keep touching."""

    last_s: float
    since_grasp: bool
    """The load touched this as it was picked up."""
    blow: Collision | None = None
    landing: Collision | None = None
    """A force from below, which is the setting down if the hand then lets go."""

    @property
    def collision(self) -> Collision | None:
        return _joined(self.blow, self.landing)


def _joined(one: Collision | None, other: Collision | None) -> Collision | None:
    if not (one and other):
        return one or other
    return Collision(min(one.time_s, other.time_s), one.between, max(one.force_n, other.force_n))


class CollisionLog:
    def __init__(self, gripper: GripperDrive, fingertips: Array, objects: Container[str]) -> None:
        self._gripper, self._fingertips, self._objects = gripper, fingertips, objects
        self._ended: deque[Collision] = deque(maxlen=MAX_COLLISIONS)
        self._open: dict[tuple[str, str], _Encounter] = {}
        self._load: str | None = None
        self._grasped_at, self._were_at = fingertips.copy(), fingertips.copy()
        self._has_left = False

    def collisions(self) -> tuple[Collision, ...]:
        ongoing = [found for each in self._open.values() if (found := each.collision)]
        return tuple(sorted([*self._ended, *ongoing], key=lambda collision: collision.time_s))

    def is_grasp(self, touch: Touch) -> bool:
        squeezes = touch.between_fingers and self._gripper.goal.status in ("running", "stalled")
        return touch.by_robot and (
            touch.other == self._load or (squeezes and touch.other in self._objects)
        )

    def update(self, now_s: float, touches: list[Touch], load: str | None) -> None:
        """Call it every tick."""
        self._follow_load(load)
        for touch in touches:
            if touch.by_robot:
                if not (self.is_grasp(touch) or self._is_push(touch)):
                    self._note(now_s, touch)
            elif touch.thing == load:
                self._note(now_s, touch)
        for pair, encounter in list(self._open.items()):
            if now_s - encounter.last_s > _SAME_CONTACT_S:
                del self._open[pair]
                if collision := encounter.collision:
                    self._ended.append(collision)
        self._were_at[:] = self._fingertips

    def _follow_load(self, load: str | None) -> None:
        if load != self._load:
            for (thing, _), encounter in self._open.items():
                if thing == self._load and not self._gripper.closing:
                    encounter.landing = None
            self._load, self._grasped_at, self._has_left = load, self._fingertips.copy(), False
        elif load and math.dist(self._grasped_at, self._fingertips) > _STILL_GRASPING_M:
            self._has_left = True

    def _is_push(self, touch: Touch) -> bool:
        """Shut, empty fingers move slowly and level, against the side of a loose object."""
        velocity = (self._fingertips - self._were_at) / TICK_S
        return bool(
            touch.by_finger
            and touch.other in self._objects
            and self._load is None
            and self._gripper.true_position < SHUT_M
            and abs(touch.direction[2]) < _FROM_BELOW
            and np.linalg.norm(velocity) < _PUSH_M_S
            and abs(velocity[2]) < _PUSH_CLIMB_M_S
        )

    def _note(self, now_s: float, touch: Touch) -> None:
        pair, in_grasp = (touch.thing, touch.other), not (touch.by_robot or self._has_left)
        encounter = self._open.setdefault(pair, _Encounter(now_s, in_grasp))
        encounter.last_s = now_s
        if touch.force_n <= COLLISION_N or in_grasp:
            return
        collision = Collision(round(now_s, 3), pair, round(touch.force_n, 1))
        if touch.by_robot or touch.direction[2] < _FROM_BELOW:
            encounter.blow = _joined(encounter.blow, collision)
        elif not encounter.since_grasp:
            encounter.landing = _joined(encounter.landing, collision)
