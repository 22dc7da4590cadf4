import pytest

from test.perception.scenes import NOISY, desk, ids, thing


@pytest.mark.parametrize("at", [[0.341, -0.32], [0.45, -0.399], [0.559, -0.32], [0.45, -0.193]])
def test_a_block_against_a_rim_keeps_its_size(at):
    with desk(thing("red", at), faults=NOISY) as scene:
        (cube,) = scene.look().objects
    assert cube.size == pytest.approx((0.04,) * 3, abs=0.005)


def test_a_pen_along_a_rim_is_kept():
    with desk(thing("red", [0.327, -0.32], "pen", yaw=1.5708), faults=NOISY) as scene:
        assert ids(scene.look()) == ["red object"]


def test_a_fixed_obstacle_is_no_object():
    wall = {"at": [0.6, 0.2, 0.06], "size": [0.04, 0.2, 0.12]}
    with desk(thing("red", [0.641, 0.2]), obstacles={"wall": wall}, faults=NOISY) as scene:
        assert ids(scene.look()) == ["red block"]


@pytest.mark.parametrize("camera", ["fixed", "wrist"])
@pytest.mark.parametrize("tool_at", [(0.45, 0.2, 0.05), (0.6, -0.1, 0.25), (0.45, -0.32, 0.1)])
def test_the_arm_is_no_object(camera, tool_at):
    with desk(faults=NOISY, camera=camera) as scene:
        scene.put_tool(tool_at)
        look = scene.look()
    assert (look.objects, look.intruders) == ((), ())
