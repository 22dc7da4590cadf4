import pytest

from test.perception.scenes import desk, ids, thing

NOISE = {"depth_noise": 0.0015}


@pytest.mark.parametrize("yaw", [0.0, 0.25, 0.8])
@pytest.mark.parametrize("at", [[0.5, 0.0], [0.4, 0.3]])
def test_every_block_of_an_aligned_stack_is_measured(at, yaw):
    cubes = [thing(c, on, yaw=yaw) for c, on in (("red", at), ("green", "red"), ("blue", "green"))]
    with desk(*cubes, faults=NOISE) as scene:
        look = scene.look()
    assert ids(look) == ["blue block", "green block", "red block"]
    for level, (color, on) in enumerate(
        [("red", "desk"), ("green", "red block"), ("blue", "green block")]
    ):
        cube = look.find(f"{color} block")
        assert cube.support == on
        assert cube.center == pytest.approx((*at, 0.02 + 0.04 * level), abs=0.004)
        assert cube.size == pytest.approx((0.04,) * 3, abs=0.007)


def test_a_cylinder_under_a_block_is_a_cylinder():
    with desk(thing("red", [0.5, 0.1], "cylinder"), thing("blue", "red"), faults=NOISE) as scene:
        look = scene.look()
    assert look.find("blue block").support == "red cylinder"
    assert look.find("red cylinder").center == pytest.approx((0.5, 0.1, 0.04), abs=0.003)


def test_a_block_in_a_bowl_rests_on_it():
    with desk(thing("red", [0.5, 0.1], "bowl"), thing("blue", "red"), faults=NOISE) as scene:
        look = scene.look()
    assert {seen.id: seen.support for seen in look.objects} == {
        "red object": "desk",
        "blue block": "red object",
    }


def test_a_pen_before_a_tin_does_not_carry_it():
    pen = thing("red", [0.532, 0.0], "pen", yaw=1.5708)
    with desk(pen, thing("blue", [0.5, 0.0], "cylinder"), faults=NOISE) as scene:
        assert [seen.support for seen in scene.look().objects] == ["desk", "desk"]


def test_a_block_in_the_air_has_no_support():
    with desk(thing("red", [0.5, 0.1])) as scene:
        scene.hover("red", (0.5, 0.1, 0.12))
        (cube,) = scene.look().objects
    assert cube.support is None
    assert cube.center == pytest.approx((0.5, 0.1, 0.12), abs=0.003)
