import random

import numpy as np
import pytest

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.space import Space
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.skills.execution import SkillFailed
from planner_loop_ros.skills.footprints import Hand, Part, clearances, from_above
from planner_loop_ros.skills.grasping.grasps import rank_grasps
from planner_loop_ros.skills.heights import Heights
from planner_loop_ros.skills.obstacles import solid_of
from test.motion.panda import panda

ROBOT = panda()
HAND = Hand(ROBOT)


def block(name, x, y, size, yaw=0.0):
    return SeenObject(name, "red", "block", (x, y, size[2] / 2), size, yaw)


def fingers(opening_m):
    breadth, thickness = ROBOT.gripper.finger_size_m
    reach = (opening_m + thickness) / 2
    return [Part(0, side * reach, breadth / 2, thickness / 2, HAND.tip_m) for side in (-1, 1)]


def grasps_of(seen, *others, space=None):
    look = Look(0.0, (seen, *others), space=space or Space())
    return rank_grasps(seen, None, lambda *ids: Heights(look, 0.0, ids), [], HAND, ROBOT.gripper)


def test_every_grasp_fits_the_gripper_and_misses_the_table_and_neighbours():
    rng, graspable = random.Random(1), 0
    for _ in range(60):
        size = (rng.uniform(0.04, 0.12), rng.uniform(0.01, 0.04), rng.uniform(0.01, 0.12))
        seen = block("it", 0.5, 0, size, rng.uniform(-3, 3))
        spots = [(0.5 + rng.uniform(-0.15, 0.15), rng.uniform(-0.15, 0.15)) for _ in range(3)]
        others = [block(str(at), *at, (0.04, 0.04, 0.06)) for at in spots]
        try:
            grasps = grasps_of(seen, *others)
        except SkillFailed as failure:
            assert failure.blocker in {other.id for other in others}
            continue
        graspable += 1
        for grasp in grasps:
            pose = from_above(grasp.pose)
            assert grasp.width_m < grasp.opening_m <= ROBOT.gripper.max_width_m
            assert 0 < pose[2] - HAND.tip_m < seen.top < pose[2] - HAND.palm_m
            solids = [*map(solid_of, (seen, *others))]
            assert (clearances(pose[None], fingers(grasp.opening_m), solids) > -0.001).all()
        assert np.all(np.diff([grasp.cost for grasp in grasps]) >= 0)
    assert graspable > 30


def test_a_flat_object_is_refused():
    with pytest.raises(SkillFailed) as failure:
        grasps_of(block("card", 0.5, 0, (0.08, 0.05, 0.004)))
    assert failure.value.reason == Reason.TOO_FLAT


def test_no_finger_comes_down_where_something_could_stand_unseen():
    bar = block("bar", 0.5, 0, (0.09, 0.03, 0.03))
    beside = np.mgrid[0.42:0.58:0.005, 0.02:0.08:0.005, 0.05:0.06].reshape(3, -1).T
    assert grasps_of(bar)
    with pytest.raises(SkillFailed, match="not been seen to be free"):
        grasps_of(bar, space=Space(0.005, unknown=np.float32(beside)))


def lathe(profile):
    """An upright round thing, from its radius at each height."""
    heights, radii = np.array(profile).T
    z, angle = np.mgrid[0 : heights[-1] : 0.002, 0 : 2 * np.pi : 0.1].reshape(2, -1)
    radius = np.interp(z, heights, radii)
    points = np.column_stack([0.5 + radius * np.cos(angle), radius * np.sin(angle), z])
    size = (2 * radii.max(), 2 * radii.max(), heights[-1])
    center = (0.5, 0, heights[-1] / 2)
    return SeenObject("it", "red", "object", center, size, points=np.float32(points))


def test_a_wide_vessel_is_taken_by_its_rim():
    grasp = grasps_of(lathe([(0, 0.05), (0.08, 0.05)]))[0]
    assert np.hypot(grasp.pose[0, 3] - 0.5, grasp.pose[1, 3]) == pytest.approx(0.05, abs=0.004)
    assert abs(grasp.pose[:2, 1] @ (grasp.pose[:2, 3] - (0.5, 0))) > 0.045


def test_a_waist_is_not_grasped_since_the_head_would_ride_on_the_fingers():
    bolt = [
        (0, 0.015),
        (0.02, 0.015),
        (0.021, 0.005),
        (0.045, 0.005),
        (0.046, 0.015),
        (0.066, 0.015),
    ]
    assert not 0.02 < grasps_of(lathe(bolt))[0].pose[2, 3] < 0.034


def test_a_rim_between_the_open_fingers_is_in_their_way():
    rim = Solid("rim", (0.5, 0.025, 0.01), (0.3, 0.004, 0.02))
    assert clearances(np.array([[0.5, 0.0, 0.006, 0.0]]), HAND.parts(0.08), [rim]) < 0
