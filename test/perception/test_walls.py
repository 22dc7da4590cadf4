import numpy as np
import pytest

from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.segmentation.walls import wall_mask
from planner_loop_ros.perception.snapshot import take_snapshot
from test.perception.frames import Box, render

RED, BLUE = (200, 40, 40), (40, 60, 200)


def facing(yaw_deg, away_m, size, aside_m=0.0, **more):
    """A box whose back, or for a wall whose front, is `away_m` from the origin."""
    yaw = np.radians(yaw_deg)
    away_m += size[1] / 2 * (-1 if more else 1)
    at = aside_m * np.cos(yaw) - away_m * np.sin(yaw), aside_m * np.sin(yaw) + away_m * np.cos(yaw)
    return Box(at, size, yaw_deg, **more)


def wall(yaw_deg, away_m=0.25):
    return facing(yaw_deg, away_m, (6, 0.1, 2.5))


def shares_masked(*boxes, **view):
    frame, labels = render(*boxes, **view)
    cloud = Cloud(frame, frame.camera_pose, 0.0)
    mask = wall_mask(cloud, cloud.raised)
    return [mask[cloud.raised & (labels == n + 1)].mean() for n in range(len(boxes))]


@pytest.mark.parametrize("noise_m", [0, 0.003])
@pytest.mark.parametrize("yaw_deg", [0, 20, -45, 70, -90])
def test_a_wall_is_masked_but_not_what_stands_against_it(yaw_deg, noise_m):
    box = facing(yaw_deg, 0.25, (0.25, 0.07, 0.2), color=RED)
    of_wall, of_box = shares_masked(wall(yaw_deg), box, noise_m=noise_m)
    assert of_wall > 0.995
    assert of_box < 0.1


@pytest.mark.parametrize("pitch_deg", [25, 45, 75])
@pytest.mark.parametrize("yaw_deg", [0, 30, 45])
def test_a_corner_leaves_only_the_things_on_the_desk(yaw_deg, pitch_deg):
    things = facing(yaw_deg, 0.25, (0.1, 0.06, 0.08), color=RED), Box((0, 0), (0.05,) * 3, 0, BLUE)
    frame, _ = render(wall(yaw_deg), wall(yaw_deg - 90, 0.3), *things, pitch_deg=pitch_deg)
    assert sorted(seen.color for seen in take_snapshot(frame).look.objects) == ["blue", "red"]


def test_a_partition_with_desk_behind_it_is_a_wall():
    partition, behind = facing(70, 0.15, (1.0, 0.02, 0.2)), Box((-0.5, 0.45), (0.1, 0.1, 0.3))
    of_partition, of_behind = shares_masked(partition, behind)
    assert of_partition > 0.98
    assert of_behind == 0


@pytest.mark.parametrize(
    "boxes",
    [
        [Box((0, 0.1), (0.5, 0.3, 0.35), 20)],
        [Box((0, 0.25), (0.3, 0.03, 0.4))],
        [Box((0.45, 0.1), (0.4, 0.3, 0.3), -30)],
        [Box((0, 0.1), (0.8, 0.2, 0.15))],
        [Box((x, 0.2), (0.22, 0.03, 0.3)) for x in (-0.42, -0.14, 0.14, 0.42)],
    ],
    ids=["carton", "book out of the top", "carton out of the side", "long box", "row of books"],
)
def test_large_things_are_not_walls(boxes):
    assert max(shares_masked(*boxes)) == 0


def test_a_thin_board_against_the_wall_is_kept():
    board = facing(0, 0.25, (0.2, 0.013, 0.15), color=BLUE)
    assert shares_masked(wall(0), board)[1] < 0.1


def test_only_candidates_are_masked():
    frame, _ = render(wall(0))
    cloud = Cloud(frame, frame.camera_pose, 0.0)
    left = cloud.raised & (np.arange(640) < 320)
    assert np.array_equal(wall_mask(cloud, left), left)
    assert not wall_mask(cloud, np.zeros_like(left)).any()
