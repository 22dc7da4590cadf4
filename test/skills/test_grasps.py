import random

import numpy as np
import pytest

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.skills.execution import SkillFailed
from planner_loop_ros.skills.footprints import Hand, clearances
from planner_loop_ros.skills.grasping.grasps import rank_grasps
from planner_loop_ros.skills.obstacles import solid_of
from test.motion.panda import panda

ROBOT = panda()
HAND = Hand(ROBOT)


def block(name, x, y, size, yaw=0.0):
    return SeenObject(name, "red", "block", (x, y, size[2] / 2), size, yaw)


def test_every_grasp_fits_the_gripper_and_misses_the_table_and_neighbours():
    rng, graspable = random.Random(1), 0
    for _ in range(60):
        size = (rng.uniform(0.04, 0.12), rng.uniform(0.01, 0.04), rng.uniform(0.01, 0.12))
        seen = block("it", 0.5, 0, size, rng.uniform(-3, 3))
        spots = [(0.5 + rng.uniform(-0.15, 0.15), rng.uniform(-0.15, 0.15)) for _ in range(3)]
        others = [solid_of(block(str(at), *at, (0.04, 0.04, 0.06))) for at in spots]
        try:
            grasps = rank_grasps(seen, others, HAND, ROBOT.gripper)
        except SkillFailed as failure:
            assert failure.blocker in {other.name for other in others}
            continue
        graspable += 1
        for grasp in grasps:
            assert grasp.width_m < grasp.opening_m <= ROBOT.gripper.max_width_m
            assert 0 < grasp.pose[2] - HAND.tip_m < seen.top < grasp.pose[2] - HAND.palm_m
            parts = HAND.parts(grasp.opening_m)
            assert (clearances(grasp.pose[None], parts, [*others, solid_of(seen)]) > 0).all()
        assert np.all(np.diff([grasp.cost for grasp in grasps]) >= 0)
    assert graspable > 30


def test_a_flat_object_is_refused():
    with pytest.raises(SkillFailed) as failure:
        rank_grasps(block("card", 0.5, 0, (0.08, 0.05, 0.004)), [], HAND, ROBOT.gripper)
    assert failure.value.reason == Reason.TOO_FLAT
