import pytest

from test.perception.scenes import desk, ids, thing

NOISE = {"depth_noise": 0.001}


def test_a_bar_behind_a_post_is_one_object():
    bar = thing("red", [0.5, 0.0], size=[0.03, 0.18, 0.03])
    with desk(bar, thing("blue", [0.54, 0.0], size=[0.03, 0.03, 0.14]), faults=NOISE) as scene:
        look = scene.look()
    assert ids(look) == ["blue block", "red block"]
    assert look.find("red block").size[0] == pytest.approx(0.18, abs=0.005)


def test_look_alikes_on_both_sides_of_a_block_stay_two():
    post = thing("blue", [0.5, 0.0], size=[0.04, 0.04, 0.08])
    sides = (thing("red", [0.5, y], name=str(y)) for y in (-0.04, 0.04))
    with desk(post, *sides, faults=NOISE) as scene:
        assert ids(scene.look()) == ["blue block", "red block", "red block 2"]


@pytest.mark.parametrize(
    "other",
    [
        thing("red", [0.5, 0.145], "cylinder"),
        thing("red", [0.5, 0.153], "mug"),
        thing("red", [0.527, 0.13], "pen", yaw=1.5708),
    ],
    ids=["cylinder", "mug", "pen"],
)
def test_touching_things_of_one_colour_are_parted_by_their_crease(other):
    with desk(thing("red", [0.5, 0.1], name="cube"), other, faults=NOISE) as scene:
        assert len(scene.look().objects) == 2


def test_a_block_on_a_wider_one_of_its_colour_is_parted():
    base = thing("red", [0.5, 0.1], name="base", size=[0.07, 0.07, 0.03])
    with desk(base, thing("red", "base", yaw=0.3), faults=NOISE) as scene:
        assert [seen.support for seen in scene.look().objects].count("desk") == 1
        assert len(scene.look().objects) == 2
