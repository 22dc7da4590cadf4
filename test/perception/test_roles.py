import pytest

from test.perception.scenes import NOISY, desk, ids, thing


@pytest.mark.parametrize("shape", ["box", "pen", "bottle", "mug"])
def test_what_the_gripper_holds_is_missing_not_seen(shape):
    with desk(thing("red", [0.5, 0.1], shape), faults=NOISY) as scene:
        scene.look()
        scene.put_tool((0.5, -0.1, 0.25))
        scene.hover("red", (0.5, -0.1, {"bottle": 0.2, "mug": 0.23}.get(shape, 0.25)))
        look = scene.look(holds=True)
    assert (look.objects, look.intruders) == ((), ())
    assert [lost.hidden for lost in look.missing] == [False]


@pytest.mark.parametrize("holds", [False, True])
def test_a_gripper_over_an_object_does_not_hide_it(holds):
    with desk(thing("red", [0.5, 0.1])) as scene:
        scene.look()
        scene.put_tool((0.5, 0.1, 0.08))
        assert ids(scene.look(holds=holds)) == ["red block"]


@pytest.mark.parametrize("to", [[0.6, 0.3], [0.8, 0.0], [0.5, -0.5]])
def test_a_hand_is_an_intruder_and_is_never_owed(to):
    with desk(thing("red", [0.4, 0.1]), faults=NOISY) as scene:
        scene.happen(reach_in={"to": to, "seconds": 1.5})
        scene.cell.advance(1.0)
        during = scene.look()
        scene.cell.advance(4.0)
        after = scene.look()
    assert during.intruders
    assert ids(during) == ids(after) == ["red block"]
    assert (after.intruders, after.missing) == ((), ())


def test_what_fell_to_the_floor_is_gone():
    with desk(thing("red", [0.5, 0.1])) as scene:
        scene.look()
        scene.happen(move="red", to=[0.4, 0.75])
        scene.cell.advance(1.0)
        look = scene.look()
    assert (ids(look), [lost.hidden for lost in look.missing]) == ([], [False])


@pytest.mark.parametrize("holds", [False, True])
def test_an_object_with_the_hand_down_around_it_is_hidden_not_a_sliver(holds):
    with desk(thing("red", [0.5, 0.1])) as scene:
        scene.look()
        scene.put_tool((0.5, 0.1, 0.015))
        look = scene.look(holds=holds)
        assert (ids(look), [lost.hidden for lost in look.missing]) == ([], [True])
        scene.put_look_pose(0)
        assert ids(scene.look()) == ["red block"]


@pytest.mark.parametrize("height_m", [0.01, 0.04])
def test_an_object_first_seen_half_behind_the_arm_is_an_unseen_patch(height_m):
    with desk(thing("red", [0.5, 0.1], size=[0.12, 0.04, height_m])) as scene:
        scene.put_tool((0.51, 0.1, 0.08))
        look = scene.look()
        assert look.objects == ()
        assert any(area.contains(0.55, 0.1) for area in look.unseen)
        scene.put_look_pose(0)
        assert ids(scene.look()) == ["red block"]
