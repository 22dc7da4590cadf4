import pytest

from test.sim import rig


def test_closes_on_nothing_at_its_speed():
    cell = rig.cell()
    assert rig.grip(cell, 0.0) == "reached"
    assert 0.3 < cell.time_s < 0.42
    assert cell.gripper.position == pytest.approx(0, abs=0.0005)


def test_stalls_on_an_object_and_keeps_the_asked_force():
    cell = rig.cell()
    assert rig.pick(cell) == "stalled"
    cell.gripper.cancel()
    cell.advance(0.1)
    assert cell.gripper.position == pytest.approx(0.02, abs=0.0003)
    assert cell.data.actuator("panda_finger_joint1").force[0] == pytest.approx(-40)


def test_too_weak_a_grip_leaves_the_object_behind():
    cell = rig.cell(objects=[rig.BLOCK | {"size": [0.2, 0.06, 0.06]}])
    rig.move(cell, (0.5, 0.1, 0.15), seconds=1)
    rig.move(cell, (0.5, 0.1, 0.03))
    rig.grip(cell, 0.03)
    rig.grip(cell, 0.0, effort=0.5)
    rig.move(cell, (0.5, 0.1, 0.15))
    cell.advance(0.3)
    assert cell.truth().objects["block"].rests_on == ("desk",)


def test_cancel_stops_the_fingers_midway():
    cell = rig.cell()
    goal = cell.gripper.command(0.0, 40)
    cell.advance(0.15)
    cell.gripper.cancel()
    cell.advance(0.3)
    assert goal.status == "canceled"
    assert cell.gripper.position == pytest.approx(0.022, abs=0.002)
