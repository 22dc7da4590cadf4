"""Decides when a scenario's events are due."""

import math
from collections.abc import Callable
from typing import Protocol

from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.scenario import Event

APPROACHED_M = 0.12
_LEFT_AGAIN_M = 0.14


class Positions(Protocol):
    """Either simulator's objects."""

    def centre(self, name: str) -> Array: ...


class Events:
    """Calls `fire(event, n)` the n-th time, from 0, that an event's cue comes."""

    def __init__(
        self,
        events: tuple[Event, ...],
        bodies: Positions,
        fingertips: Array,
        fire: Callable[[Event, int], None],
    ) -> None:
        self._events, self._bodies, self._fingertips, self._fire = events, bodies, fingertips, fire
        self._fired = [0] * len(events)
        self._is_near = {event.when.approached: False for event in events if event.when.approached}
        self._timed = [
            index for index, event in enumerate(events) if event.when.seconds is not None
        ]

    def cue(self, what: str, name: str) -> None:
        if what in ("approached", "lifted", "placed"):
            for index, event in enumerate(self._events):
                if getattr(event.when, what) == name:
                    self._fire_once(index)

    def update(self, since_first_motion_s: float | None) -> None:
        for name, was_near in self._is_near.items():
            distance_m = math.dist(self._bodies.centre(name), self._fingertips)
            self._is_near[name] = distance_m < (_LEFT_AGAIN_M if was_near else APPROACHED_M)
            if self._is_near[name] and not was_near:
                self.cue("approached", name)
        if since_first_motion_s is not None:
            for index in self._timed:
                period_s = self._events[index].when.seconds or 0.0
                if since_first_motion_s >= period_s * (self._fired[index] + 1):
                    self._fire_once(index)

    def _fire_once(self, index: int) -> None:
        if self._fired[index] < self._events[index].times:
            self._fired[index] += 1
            self._fire(self._events[index], self._fired[index] - 1)
