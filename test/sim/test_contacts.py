"""Ground truth on collisions, toppled objects and grasps."""

import pytest

from planner_loop_ros.sim.scenario import Event, Trigger
from planner_loop_ros.sim.truth import GraspCount, Truth
from test.sim import rig

BOTTLE = {"name": "bottle", "shape": "bottle", "at": [0.5, -0.05]}
HEAVY = rig.BLOCK | {"size": [0.2, 0.06, 0.15]}


def hit(cell):
    return {collision.between[1] for collision in cell.truth().collisions}


@pytest.mark.parametrize("thing", [rig.BLOCK, HEAVY])
def test_a_pick_and_a_firm_setting_down_are_no_collision(thing):
    cell = rig.cell(objects=[thing])
    rig.pick(cell)
    rig.put(cell, 0.45, -0.32, tips_z=cell.scenario.objects[0].size[2] - 0.027)
    truth = cell.truth()
    assert truth.is_in("block", cell.scenario.places["tray"])
    assert (truth.collisions, truth.toppled, truth.grasps) == ((), (), GraspCount(1, 1))


def test_fingers_that_hit_the_desk_collide_once_each():
    cell = rig.cell()
    rig.move(cell, (0.4, -0.1, 0.05), seconds=1.0)
    began_s = cell.time_s
    rig.move(cell, (0.4, -0.1, -0.015))
    rig.move(cell, (0.4, -0.1, 0.05))
    truth = cell.truth()
    assert sorted(collision.between for collision in truth.collisions) == [
        ("panda_leftfinger", "desk"),
        ("panda_rightfinger", "desk"),
    ]
    assert all(c.force_n > 5 and began_s < c.time_s < began_s + 0.6 for c in truth.collisions)
    assert Truth.from_json(truth.to_json()) == truth
    cell.restart()
    assert cell.truth().collisions == ()


def test_a_finger_that_lands_on_an_object_collides():
    cell = rig.cell()
    rig.move(cell, (0.5, 0.145, 0.1), seconds=1.0)
    rig.move(cell, (0.5, 0.145, 0.025))
    assert hit(cell) == {"block"}


def test_a_load_that_is_dragged_into_a_rim_collides():
    cell = rig.cell()
    rig.pick(cell)
    rig.move(cell, (0.45, -0.15, 0.1), seconds=1.0)
    rig.move(cell, (0.45, -0.15, 0.022))
    rig.move(cell, (0.45, -0.2, 0.022))
    assert ("block", "tray") in [collision.between for collision in cell.truth().collisions]


def test_a_load_that_is_pressed_down_and_carried_on_collides():
    cell = rig.cell()
    rig.pick(cell)
    for z in (0.012, 0.1, 0.1):
        rig.move(cell, (0.5, 0.1, z))
    rig.put(cell, 0.45, -0.32)
    assert [collision.between for collision in cell.truth().collisions] == [("block", "desk")]


@pytest.mark.parametrize(("position", "collides"), [(0.0, False), (0.04, True)])
def test_shut_fingers_push_and_open_ones_collide(position, collides):
    cell = rig.cell(objects=[rig.BLOCK | {"size": [0.12, 0.36, 0.04]}])
    rig.grip(cell, position)
    for x, z in ((0.39, 0.15), (0.39, 0.025), (0.44, 0.025)):
        rig.move(cell, (x, 0.1, z), seconds=1.0)
    assert cell.truth().objects["block"].centre[0] > 0.505
    assert (bool(hit(cell)), cell.truth().grasps.tried) == (collides, 0)


def sweep(cell, z, from_y, to_y):
    for at in ((0.5, from_y, 0.25), (0.5, from_y, z), (0.5, to_y, z)):
        rig.move(cell, at, seconds=1.0)
    cell.advance(1.0)


def test_a_bottle_that_the_load_knocks_over_is_toppled():
    cell = rig.cell(objects=[rig.BLOCK, BOTTLE])
    rig.pick(cell)
    sweep(cell, 0.12, 0.1, -0.08)
    assert cell.truth().toppled == ("bottle",)


def test_a_pen_that_rolls_is_not_toppled():
    cell = rig.cell(
        objects=[{"name": "pen", "shape": "pen", "at": [0.5, 0], "size": [0.1, 0.03, 0.03]}]
    )
    rig.grip(cell, 0.0)
    sweep(cell, 0.024, 0.06, -0.06)
    assert cell.truth().objects["pen"].centre[1] < -0.03
    assert cell.truth().toppled == ()


def test_only_what_the_robot_sends_off_the_table_is_toppled():
    other = {"name": "other", "at": [0.4, -0.1]}
    cell = rig.cell(objects=[rig.BLOCK | {"at": [0.3, 0.45]}, other])
    cell.fire(Event(Trigger(seconds=0), move="other", to=(1.2, 0.0)))
    rig.pick(cell)
    rig.put(cell, 0.2, 0.66, tips_z=0.05)
    cell.advance(0.5)
    assert [item.rests_on for item in cell.truth().objects.values()] == [("floor",)] * 2
    assert cell.truth().toppled == ("block",)


def test_slips_and_near_misses_are_tried_and_not_held():
    cell = rig.cell(faults={"slip": 1})
    rig.pick(cell)
    assert cell.truth().grasps == GraspCount(1, 0)
    for z, tried in ((0.2, 1), (0.05, 2)):
        rig.grip(cell, 0.04)
        rig.move(cell, (0.5, 0.1, z))
        rig.grip(cell, 0.0)
        cell.advance(0.05)
        assert cell.truth().grasps == GraspCount(tried, 0)
    assert cell.truth().collisions == ()
