import pytest

from test.sim import rig

NOW = {"seconds": 0}


def test_approached_fires_within_12_cm_and_once_an_approach():
    cell = rig.cell(events=[{"when": {"approached": "block"}, "freeze_camera": 1, "times": 9}])
    for z, count in ((0.15, 0), (0.13, 1), (0.1, 1), (0.2, 1), (0.1, 2)):
        rig.move(cell, (0.5, 0.1, z), seconds=0.8)
        assert rig.happenings(cell).count("camera_frozen") == count


def test_lifted_can_drop():
    cell = rig.cell(events=[{"when": {"lifted": "block"}, "drop": "block"}])
    rig.pick(cell)
    cell.advance(0.3)
    assert rig.happenings(cell) == ["grasped", "lifted", "dropped"]
    assert cell.truth().is_settled("block")


def test_placed_moves_it_back_as_many_times_as_stated():
    back = {"when": {"placed": "block"}, "move": "block", "to": [0.5, 0.1], "times": 2}
    cell = rig.cell(events=[back])
    for stays in (False, False, True):
        rig.pick(cell)
        rig.put(cell, 0.45, -0.32)
        assert cell.truth().is_in("block", cell.scenario.places["tray"]) == stays


def test_seconds_count_from_the_first_motion_and_what_is_above_falls():
    cell = rig.cell(
        objects=[rig.BLOCK, {"name": "top", "on_top_of": "block"}],
        events=[{"when": {"seconds": 0.5}, "remove": "block"}],
    )
    cell.advance(2)
    rig.move(cell, (0.45, 0, 0.3), seconds=1)
    ((when_s, what, _),) = cell.truth().happened
    assert (when_s, what) == (pytest.approx(2.5, abs=0.05), "removed")
    assert list(cell.truth().objects) == ["top"]
    assert cell.truth().objects["top"].rests_on == ("desk",)


def test_moved_past_the_edge_it_falls_to_the_floor():
    cell = rig.cell(events=[{"when": NOW, "move": "block", "to": [1.1, 0]}])
    rig.move(cell, (0.45, 0, 0.3), seconds=2)
    assert cell.truth().objects["block"].rests_on == ("floor",)


def test_added_objects_land_on_what_is_there():
    add = {"when": {"seconds": 0.3}, "add": {"name": "new", "at": [0.5, 0.1]}, "times": 2}
    cell = rig.cell(events=[add])
    assert list(cell.truth().objects) == ["block"]
    rig.move(cell, (0.45, 0, 0.3), seconds=1.2)
    assert cell.truth().is_on("new", "block")
    assert cell.truth().is_on("new 2", "new")


def test_a_hand_reaches_in_and_leaves():
    with rig.cell(events=[{"when": NOW, "reach_in": {"to": [0.7, 0.3], "seconds": 1}}]) as cell:
        before = cell.frame().depth_m[150:]
        rig.move(cell, (0.4, 0, 0.37), seconds=1)
        assert (cell.frame().depth_m[150:] < before - 0.03).sum() > 2000
        cell.advance(2)
        assert (cell.frame().depth_m[150:] == before).all()
        assert 0.3 < cell.truth().closest_to_visitor_m < 0.6
