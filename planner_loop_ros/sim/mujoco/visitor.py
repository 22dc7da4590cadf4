"""Somebody's hand, reaching in over the table's edge."""

import math

import mujoco

from planner_loop_ros.sim.mujoco.bodies import Bodies
from planner_loop_ros.sim.mujoco.model import FAR_M
from planner_loop_ros.sim.scenario import Reach
from planner_loop_ros.sim.scenario.table import TABLE

_SPEED_M_S = 0.7
_HEIGHT_M = 0.07
_WAVER_M = 0.008
_OUTSIDE_M = 0.25


class Visitor:
    """The camera sees it but nothing collides with it; `closest_m` tells how near the arm came."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, bodies: Bodies) -> None:
        self._data, self._bodies, self._body = data, bodies, model.body("visitor").id
        self._reach: Reach | None = None
        self._began_s = self._heading = self._travel_m = 0.0
        self.closest_m: float | None = None

    def reach_in(self, reach: Reach, now_s: float) -> None:
        (x, y), half = reach.to, TABLE.size[0] / 2
        edges = ((TABLE.at[0] + half - x, 0.0), (half - y, math.pi / 2), (half + y, -math.pi / 2))
        to_edge_m, self._heading = min(edges)
        self._reach, self._began_s, self._travel_m = reach, now_s, to_edge_m + _OUTSIDE_M
        self._data.mocap_quat[0] = (math.cos(self._heading / 2), 0, 0, math.sin(self._heading / 2))

    def update(self, now_s: float) -> None:
        if not self._reach:
            return
        since_s, way_s = now_s - self._began_s, self._travel_m / _SPEED_M_S
        back_m = _SPEED_M_S * max(way_s - since_s, since_s - way_s - self._reach.seconds, 0)
        if since_s > way_s and back_m > self._travel_m:
            self._reach, self._data.mocap_pos[0] = None, (0, 0, -2 * FAR_M)
            return
        self._data.mocap_pos[0] = (
            self._reach.to[0] + back_m * math.cos(self._heading) + _WAVER_M * math.sin(3 * since_s),
            self._reach.to[1] + back_m * math.sin(self._heading) + _WAVER_M * math.sin(2 * since_s),
            _HEIGHT_M,
        )
        so_far_m = 2.0 if self.closest_m is None else self.closest_m
        self.closest_m = max(min(self._bodies.hand_gaps_m(self._body, so_far_m)), 0.0)
