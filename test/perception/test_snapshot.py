import cv2
import numpy as np
import pytest

from planner_loop_ros.cli.perceive import read_frame
from planner_loop_ros.perception.snapshot import take_snapshot
from test.perception.frames import RGBD, VARIED, cropped, d435, needs_real_frames

pytestmark = needs_real_frames

# A pixel on each thing, as (column, row). Model-labelled.
THINGS = {
    "notebook": [
        (390, 490), (600, 410), (875, 245), (1080, 285), (590, 190), (690, 150), (800, 615),
        (950, 640),
    ],
    "painted_bottles": [(260, 270), (485, 350), (665, 300), (955, 320), (890, 520), (1150, 230)],
}  # fmt: skip


def test_real_scenes_are_segmented():
    found = total = 0
    for scene in sorted((RGBD / "scenes").iterdir()):
        frame = read_frame(scene / "color.jpg", scene / "depth.png", RGBD / "camera.yaml")
        snapshot = take_snapshot(frame)
        truth = cv2.imread(str(scene / "labels.png"), cv2.IMREAD_UNCHANGED)
        for label in np.unique(truth)[1:]:
            real = truth == label
            guess = snapshot.mask == np.bincount(snapshot.mask[real], minlength=2)[1:].argmax() + 1
            found += (real & guess).sum() >= 0.75 * (real | guess).sum()
        total += len(np.unique(truth)) - 1 + len(snapshot.look.objects)
    assert 2 * found / total >= 0.94


@pytest.mark.parametrize("name", THINGS)
def test_each_thing_before_a_wall_has_its_own_id(name):
    mask = take_snapshot(d435(name)).mask
    ids = sorted(mask[row, col] for col, row in THINGS[name])
    assert ids == list(range(1, len(THINGS[name]) + 1))
    assert not mask[:100].any()


@pytest.mark.parametrize("vary", VARIED)
@pytest.mark.parametrize("name", THINGS)
def test_the_count_holds_when_the_frame_is_varied(name, vary):
    assert len(take_snapshot(vary(d435(name))).look.objects) == len(THINGS[name])


def test_a_thing_in_a_corner_of_the_view_is_on_the_table():
    mask = take_snapshot(cropped(d435("painted_bottles"), left=0, top=60, right=1220)).mask
    assert mask[170, 1150] > 0


def test_a_wall_that_fills_most_of_the_view_is_not_the_table():
    mask = take_snapshot(cropped(d435("notebook"), left=0, top=0, right=760)).mask
    assert mask[490, 390] > 0
    assert not mask[:300, :300].any()
