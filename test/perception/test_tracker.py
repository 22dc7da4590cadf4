import random
from dataclasses import replace

import numpy as np
import pytest

from planner_loop_ros.perception.observer import Observer
from planner_loop_ros.perception.settings import PerceptionSettings
from planner_loop_ros.sim.random_desks import cluttered_desk
from test.perception.scenes import NOISY, Scene, desk, ids, thing

TWINS = thing("red", [0.5, 0.1], name="a"), thing("red", [0.5, 0.25], name="b")


def id_at(look, x, y):
    return min(look.objects, key=lambda seen: np.hypot(seen.center[0] - x, seen.center[1] - y)).id


def lost(look):
    return {item.last_seen.id: item.hidden for item in look.missing}


def test_still_needs_two_looks_at_one_spot():
    with desk(thing("red", [0.5, 0.1]), faults=NOISY) as scene:
        stills = [scene.look().objects[0].still for _ in range(2)]
        scene.happen(move="red", to=[0.5, 0.115])
        stills += [scene.look().objects[0].still for _ in range(2)]
    assert stills == [False, True, False, True]


def test_look_alikes_keep_their_ids_when_one_is_carried():
    with desk(*TWINS, faults=NOISY) as scene:
        first = scene.look()
        scene.hover("a", (2, 2, 2))
        assert lost(scene.look(holds=True)) == {id_at(first, 0.5, 0.1): False}
        scene.happen(move="a", to=[0.45, -0.3])
        last = scene.look()
    assert id_at(last, 0.45, -0.3) == id_at(first, 0.5, 0.1)
    assert (ids(last), last.missing) == (ids(first), ())


@pytest.mark.parametrize("to", [[0.5, 0.25], [0.5, 0.2099]], ids=["on top", "flush"])
def test_look_alikes_put_together_stay_two(to):
    with desk(*TWINS, faults={"depth_noise": 0.001}) as scene:
        first = scene.look()
        scene.happen(move="a", to=to)
        looks = [scene.look() for _ in range(3)]
        real = scene.cell.truth().centres()["a"]
    for look in looks:
        assert (ids(look), look.missing) == (ids(first), ())
        assert look.find(id_at(first, 0.5, 0.1)).center == pytest.approx(real, abs=0.005)


def test_a_removed_object_stays_gone_even_behind_the_arm():
    with desk(*TWINS) as scene:
        gone = id_at(scene.look(), 0.5, 0.25)
        scene.happen(remove="b")
        assert lost(scene.look()) == {gone: False}
        scene.put_tool((0.6, 0.22, 0.1))
        assert lost(scene.look())[gone] is False


def test_an_object_behind_the_arm_or_another_object_is_hidden():
    small = thing("red", [0.5, 0.0], size=[0.025] * 3)
    with desk(small, thing("blue", [0.5, 0.3], size=[0.06, 0.08, 0.12])) as scene:
        scene.look()
        scene.put_tool((0.56, 0.0, 0.06))
        assert [(m.hidden, m.covered_by) for m in scene.look().missing] == [(True, None)]
        scene.put_look_pose(0)
        scene.happen(move="blue", to=[0.55, 0.0])
        assert [(m.hidden, m.covered_by) for m in scene.look().missing] == [(True, "blue block")]


def test_a_half_hidden_object_keeps_its_box():
    with desk(
        thing("red", [0.5, 0.0]), thing("blue", [0.5, 0.3], size=[0.04, 0.04, 0.12])
    ) as scene:
        scene.look()
        scene.happen(move="blue", to=[0.55, 0.02])
        cube = scene.look().find("red block")
    assert cube.still
    assert cube.size == pytest.approx((0.04,) * 3, abs=0.003)


def test_a_revealed_look_alike_does_not_hide_a_loss():
    screen = thing("blue", [0.56, 0.0], size=[0.06, 0.1, 0.15])
    with desk(thing("red", [0.5, 0.0], name="a"), TWINS[1], screen) as scene:
        assert ids(scene.look()) == ["blue block", "red block"]
        scene.happen(remove="b")
        scene.happen(move="blue", to=[0.7, 0.4])
        assert lost(scene.look()) == {"red block": False}


def test_another_object_in_its_place_does_not_hide_a_loss():
    with desk(thing("red", [0.5, 0.1]), thing("blue", [0.5, 0.25])) as scene:
        scene.look()
        scene.happen(remove="red")
        scene.happen(move="blue", to=[0.5, 0.1])
        assert lost(scene.look()) == lost(scene.look()) == {"red block": False}


def test_one_frame_of_the_wrong_colour_is_survived():
    with desk(thing("red", [0.5, 0.1])) as scene:
        scene.look()
        frame = scene.cell.frame()
        scene.observer.observe(replace(frame, color=frame.color[..., ::-1].copy()), scene.arm())
        look = scene.look()
    assert (ids(look), look.missing) == (["red block"], ())


def test_halves_that_turn_out_to_be_one_leave_no_phantom():
    with desk(thing("red", [0.5, 0.1], size=[0.03, 0.16, 0.03])) as scene:
        frame = scene.cell.frame()
        middle = int(np.nonzero(frame.color[..., 1] < 0.3 * frame.color[..., 0])[1].mean())
        depth_m = frame.depth_m.copy()
        depth_m[:, middle - 10 : middle + 10] = 0
        assert (
            len(scene.observer.observe(replace(frame, depth_m=depth_m), scene.arm()).objects) == 2
        )
        look = scene.look()
    assert (len(look.objects), look.missing) == (1, ())


def test_a_toppled_cylinder_is_the_same_cylinder():
    with desk(thing("green", [0.5, 0.1], "cylinder")) as scene:
        scene.look()
        scene.look()
        scene.hover("green", (0.45, -0.3, 0.025), quaternion=(0.7071, 0.7071, 0, 0))
        (seen,) = scene.look().objects
    assert (seen.id, seen.shape) == ("green cylinder", "cylinder")
    assert seen.size == pytest.approx((0.08, 0.05, 0.05), abs=0.006)


def test_ids_survive_a_restart():
    with desk(*TWINS, thing("blue", [0.6, 0.0])) as scene:
        scene.look()
        scene.happen(remove="blue")
        before = scene.look()
        bare = tuple(replace(seen, points=np.empty((0, 3))) for seen in before.objects)
        scene.observer = Observer(scene.layout, PerceptionSettings())
        scene.observer.restore(replace(before, objects=bare))
        scene.happen(move="b", to=[0.45, -0.3])
        after = scene.look()
    assert id_at(after, 0.45, -0.3) == id_at(before, 0.5, 0.25)
    assert (ids(after), lost(after)) == (ids(before), {"blue block": False})


@pytest.mark.parametrize("seed", range(3))
def test_clearing_a_cluttered_desk_loses_no_identity(seed):
    scenario = cluttered_desk(seed)
    with Scene(scenario) as scene:
        scene.look()
        for item in random.Random(seed).sample(scenario.objects, 3):
            scene.hover(item.name, (2, 2, 2))
            scene.look(holds=True)
            scene.put_in_tray(item)
            assert not [gone for gone in scene.look().missing if not gone.hidden]


def test_a_scrap_that_leaves_with_its_body_is_not_owed():
    body, tab = (
        thing("red", [0.5, 0.1], size=[0.06] * 3),
        thing("red", [0.5, 0.145], name="tab", size=[0.03, 0.03, 0.02]),
    )
    with desk(body, tab) as scene:
        assert len(scene.look().objects) == 2
        scene.happen(remove="red")
        assert len(scene.look(holds=True).missing) == 1
        scene.happen(remove="tab")
        assert len(scene.look(holds=True).missing) == 2, "seen alone, it is a thing of its own"
    with desk(body, tab) as scene:
        scene.look()
        scene.happen(remove="red")
        scene.happen(remove="tab")
        scene.put_tool((0.5, 0.11, 0.25))
        look = scene.look(holds=True)
    assert (lost(look), look.merged) == ({"red block": False}, {"red block 2": "red block"})
    assert look.load.object == "red block"
    assert look.missing[0].last_seen.size[0] == pytest.approx(0.09, abs=0.006)


def test_a_block_keeps_its_id_on_a_tower_that_it_hides():
    tower = thing("green", [0.5, -0.05]), thing("blue", "green")
    with desk(thing("red", [0.5, 0.2]), *tower) as scene:
        first = scene.look()
        scene.hover("red", (0.515, -0.05, 0.1))
        last = scene.look()
    assert ids(last) == ids(first)
    assert last.find("red block").support == "blue block"


@pytest.mark.parametrize("y", [-0.03, -0.02, 0.02, 0.03])
def test_a_block_half_behind_a_tower_keeps_its_size(y):
    tower = thing("green", [0.45, 0.0], size=[0.04, 0.04, 0.14])
    with desk(thing("red", [0.5, 0.2]), tower) as scene:
        scene.look()
        scene.happen(move="red", to=[0.405, y])
        red = scene.look().find("red block")
    assert (*red.center, *red.size) == pytest.approx((0.405, y, 0.02, *[0.04] * 3), abs=0.006)


@pytest.mark.parametrize("y", [0.066, 0.07, 0.074, 0.08, 0.134, 0.14])
def test_a_sliver_beside_the_hand_is_not_taken_for_the_whole(y):
    with desk(thing("red", [0.5, 0.35])) as scene:
        scene.look()
        scene.put_tool((0.54, 0.1, 0.08))
        scene.hover("red", (0.47, y, 0.02))
        look = scene.look()
    assert all(seen.size[1] > 0.025 for seen in look.objects)
    assert len(look.objects) + len(look.missing) == 1


def test_a_block_that_hides_all_of_its_base_does_not_reach_down_to_the_desk():
    with desk(thing("red", [0.5, 0.2]), thing("green", [0.6, 0.0])) as scene:
        scene.look()
        scene.hover("red", (0.619, 0.0, 0.06))
        red = scene.look().find("red block")
    assert red.support != "desk"
    assert red.bottom == pytest.approx(0.04, abs=0.004)


def test_a_release_that_was_cut_off_keeps_the_id_after_a_restart():
    with desk(thing("red", [0.5, 0.1])) as scene:
        scene.look()
        scene.hover("red", (2, 2, 2))
        carrying = scene.look(holds=True)
        scene.happen(move="red", to=[0.45, -0.3])
        scene.observer = Observer(scene.layout, PerceptionSettings())
        scene.observer.restore(carrying)
        look = scene.look(holds=True)
    assert (ids(look), look.missing) == (["red block"], ())
