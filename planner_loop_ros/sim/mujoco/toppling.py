"""Finds the objects that the robot knocked over, or off the table."""

import math

import numpy as np

from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.mujoco.bodies import Bodies
from planner_loop_ros.sim.mujoco.contacts import Touch
from planner_loop_ros.sim.scenario.rigid_body import RigidBody

_OVER_RAD = math.radians(60)
_ROLLS_WITHIN = 0.15
"""What turns over with its centre of mass this steady, as a share of its height, only rolled."""
_BELOW_TABLE_M = -0.05


class Toppling:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self.toppled: list[str] = []
        self._up_when_struck: dict[str, Array] = {}
        self._handled: set[str] = set()
        self._let_go: set[str] = set()
        """Not yet at rest. What falls over as it is let go was not knocked over."""

    def forget(self, name: str) -> None:
        """Somebody else has moved it."""
        self._up_when_struck.pop(name, None)
        self._handled.discard(name)

    def update(self, touches: list[Touch], load: str | None) -> None:
        """`touches` leaves out those of the grasp."""
        bodies = self._bodies
        self._let_go = {name for name in self._let_go if not bodies.is_at_rest(name)}
        if load:
            self._up_when_struck.pop(load, None)
            self._handled.add(load)
            self._let_go.add(load)
        for touch in touches:
            if touch.by_robot or touch.thing == load or self._passes_it_on(touch.thing):
                self._strike(touch.other)
            elif self._passes_it_on(touch.other):
                self._strike(touch.thing)
        for name in sorted(self._handled.difference(self.toppled, [load])):
            if bodies.centre(name)[2] < _BELOW_TABLE_M or self._has_tipped(name):
                self.toppled.append(name)

    def _passes_it_on(self, name: str) -> bool:
        return name in self._handled and not self._bodies.is_at_rest(name)

    def _strike(self, name: str) -> None:
        if name in self._bodies.present and name not in self._let_go:
            self._handled.add(name)
            self._up_when_struck.setdefault(name, self._bodies.up(name))

    def _has_tipped(self, name: str) -> bool:
        if name not in self._up_when_struck or self._bodies.is_at_rest(name):
            return False
        before, now = self._up_when_struck[name], self._bodies.up(name)
        if before @ now > math.cos(_OVER_RAD):
            return False
        # From here on, a thing that rolls is judged afresh.
        self._up_when_struck[name] = now
        return not _rolls(self._bodies.items[name].body, before, now)


def _rolls(body: RigidBody, from_up: Array, to_up: Array) -> bool:
    ups = np.linspace(from_up, to_up, 9)
    ups /= np.linalg.norm(ups, axis=1, keepdims=True)
    heights = ((body.inertia.centre - body.corners) @ ups.T).max(axis=0)
    return bool(np.ptp(heights) < _ROLLS_WITHIN * heights.max())
