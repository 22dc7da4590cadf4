import random

import numpy as np

from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.sim.scenario.shapes import footprint, gap_m
from planner_loop_ros.skills.footprints import Part, clearances


def test_clearance_agrees_with_polygon_geometry():
    rng = random.Random(0)
    for _ in range(300):
        size, other = ((rng.uniform(0.01, 0.1), rng.uniform(0.01, 0.1), 0.05) for _ in range(2))
        at, yaw, other_yaw = (
            (rng.uniform(-0.1, 0.1), rng.uniform(-0.1, 0.1)),
            rng.uniform(-4, 4),
            rng.uniform(-4, 4),
        )
        part, solid = (
            Part(0, 0, size[0] / 2, size[1] / 2, 0),
            Solid("", (*at, 0.025), other, other_yaw),
        )
        expected = gap_m(
            footprint("box", size, (0, 0), yaw), footprint("box", other, at, other_yaw)
        )
        low, high = clearances(np.array([[0, 0, 0.01, yaw], [0, 0, 0.06, yaw]]), [part], [solid])[
            :, 0
        ]
        assert abs(low - expected) < 1e-9
        assert high > 0.5
