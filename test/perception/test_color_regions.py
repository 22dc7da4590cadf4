import pytest

from planner_loop_ros.core.world.palette import RGB
from test.perception.scenes import desk, ids, thing

PAIRS = [
    "red orange",
    "orange brown",
    "red pink",
    "gray white",
    "white gray",
    "black gray",
    "blue cyan",
]


def test_all_twelve_colours_are_named():
    cubes = [
        thing(c, [0.35 + 0.12 * (i % 4), 0.13 * (i // 4)], yaw=i / 2) for i, c in enumerate(RGB)
    ]
    with desk(*cubes) as scene:
        assert ids(scene.look()) == sorted(f"{color} block" for color in RGB)


@pytest.mark.parametrize("pair", PAIRS)
def test_flush_blocks_are_told_apart_by_colour(pair):
    one, other = pair.split()
    stack = thing(one, [0.5, 0.25], name="low", yaw=0.4), thing(other, "low", name="high", yaw=0.4)
    row = thing(one, [0.6, 0.0]), thing(other, [0.6, 0.04])
    with desk(*stack, *row, faults={"depth_noise": 0.001}) as scene:
        found = sorted((seen.color, seen.shape) for seen in scene.look().objects)
    assert found == sorted([(one, "block"), (other, "block")] * 2)
