import math

import pytest

from test.sim import rig


@pytest.mark.parametrize("shape", ["box", "cylinder", "mug", "pen", "bottle"])
def test_a_slip_leaves_the_object_where_it_was_and_the_fingers_shut(shape):
    cell = rig.cell(objects=[rig.BLOCK | {"shape": shape}], faults={"slip": 1})
    assert rig.pick(cell) == "stalled"
    cell.advance(0.3)
    assert rig.happenings(cell) == ["grasped", "slipped"]
    assert cell.gripper.position < 0.0005
    assert cell.truth().is_settled("block")
    assert math.dist(cell.truth().centres()["block"][:2], (0.5, 0.1)) < 0.005


def test_slips_come_at_the_stated_rate():
    cell = rig.cell(faults={"slip": 0.3})
    rig.move(cell, (0.5, 0.1, 0.1), seconds=1)
    for _ in range(50):
        rig.grip(cell, 0.023)
        rig.move(cell, (*cell.truth().centres()["block"][:2], 0.015), seconds=0.25)
        rig.grip(cell, 0.0)
        rig.move(cell, (*cell.fingertips[:2], 0.03), seconds=0.2)
    assert rig.happenings(cell).count("grasped") == 50
    assert 7 <= rig.happenings(cell).count("slipped") <= 23


def test_a_dropped_object_falls_under_gravity():
    cell = rig.cell(faults={"drop": 0.3}, seed=1)
    rig.pick(cell)
    while "dropped" not in rig.happenings(cell):
        cell.advance(0.02)
    heights = []
    for _ in range(50):
        heights.append(cell.truth().centres()["block"][2])
        cell.advance()
    assert heights[0] > 0.13
    assert 0.05 < heights[10] < 0.125
    assert heights[-1] == pytest.approx(0.02, abs=0.001)
    assert cell.gripper.position < 0.0005


def test_place_noise_shifts_up_to_its_limit_without_toppling():
    shifts = []
    for seed in range(6):
        cell = rig.cell(faults={"place_noise": 0.03}, seed=seed)
        rig.pick(cell)
        rig.put(cell, 0.5, -0.05)
        block = cell.truth().objects["block"]
        assert block.tilt_rad < 0.01
        shifts.append(math.dist(block.centre[:2], (0.5, -0.05)))
    assert 0.015 < max(shifts) < 0.031


def test_place_noise_stops_at_a_rim():
    for seed in range(3):
        tray = rig.TRAY | {"size": [0.05, 0.05], "rim": 0.01}
        cell = rig.cell(places={"tray": tray}, faults={"place_sigma": 0.05}, seed=seed)
        rig.pick(cell)
        rig.put(cell, 0.45, -0.32)
        assert cell.truth().centres()["block"] == pytest.approx((0.45, -0.32, 0.02), abs=0.006)


@pytest.mark.parametrize("after_a_slip", [False, True])
def test_a_lying_gripper_reads_as_holding_until_it_is_opened(after_a_slip):
    cell = rig.cell(faults={"gripper_lies": 1, "slip": 1})
    assert (rig.pick(cell) if after_a_slip else rig.grip(cell, 0.0)) == "stalled"
    cell.advance(0.3)
    assert cell.gripper.true_position < 0.0005
    assert cell.joint_state().positions[-2] == pytest.approx(0.02, abs=0.001)
    assert rig.grip(cell, 0.04) == "reached"
    assert cell.gripper.stuck_reading_m == 0
