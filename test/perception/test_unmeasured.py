import cv2
import numpy as np
import pytest

from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.segmentation.unmeasured import unmeasured_patches
from planner_loop_ros.perception.snapshot import take_snapshot
from test.perception.frames import VARIED, WOOD, Box, d435, needs_real_frames, render

BLACK, WHITE = (12, 12, 12), (240, 240, 240)
SPOT = np.s_[300:340, 400:450]


def patches_of(frame):
    cloud = Cloud(frame, frame.camera_pose, 0.0)
    return unmeasured_patches(cloud, cloud.raised)


@pytest.mark.parametrize(
    ("color", "depth_scale", "no_depth_share"),
    [(BLACK, 0, 1), (WOOD, 0, 1), (WOOD, 1.1, 1), (BLACK, 1, 0), (WHITE, 1, 0)],
    ids=["black hole", "clear hole", "glass reads as a pit", "black film", "white paper"],
)
def test_what_depth_misses_is_reported(color, depth_scale, no_depth_share):
    frame, _ = render()
    frame.color[SPOT] = color
    frame.depth_m[SPOT] *= depth_scale
    (patch,) = patches_of(frame)
    assert patch.extent() == pytest.approx((400, 300, 450, 340), abs=4)
    assert patch.size_m == pytest.approx((0.07, 0.065), abs=0.015)
    assert patch.no_depth_share == pytest.approx(no_depth_share, abs=0.1)


def test_a_small_black_thing_near_an_object_is_reported():
    black = Box((0.06, 0), (0.015,) * 3, color=BLACK)
    frame, labels = render(Box((0, 0), (0.05, 0.05, 0.1)), black)
    frame.depth_m[labels == 2] = 0
    assert len(patches_of(frame)) == 1


@pytest.mark.parametrize("side", [-1, 1])
def test_a_stereo_shadow_is_not_reported(side):
    frame, labels = render(Box((0, 0), (0.06, 0.06, 0.25)))
    rows, cols = np.nonzero(labels)
    behind_m = render()[0].depth_m[rows, cols]
    widths = 520 * 0.07 * (1 / frame.depth_m[rows, cols] - 1 / behind_m)
    for share in np.linspace(0, 1, 5):
        beside = cols + side * np.rint(share * widths).astype(int)
        frame.depth_m[rows, beside] *= labels[rows, beside]
    assert (frame.depth_m == 0).sum() > 2000
    assert patches_of(frame) == []


def test_shade_grain_dropouts_and_a_blind_border_are_not_reported():
    frame, _ = render()
    grain = cv2.resize(np.random.default_rng(0).normal(0, 1, (120, 8)), (640, 480))
    frame.color[:] = np.clip(frame.color + grain[..., None] * (14, 14, 6), 0, 255)
    frame.color[SPOT] = frame.color[SPOT] * (0.45, 0.47, 0.52)
    frame.depth_m[:, :50] = frame.depth_m[-20:] = frame.depth_m[200:210, 200:212] = 0
    assert patches_of(frame) == []


def test_a_frame_with_no_bare_table_has_no_patches():
    frame, _ = render()
    cloud = Cloud(frame, frame.camera_pose, 0.0)
    assert unmeasured_patches(cloud, np.ones_like(cloud.raised)) == []


@needs_real_frames
@pytest.mark.parametrize("vary", VARIED)
@pytest.mark.parametrize(
    ("name", "count"), [("clear_bottles", 4), ("painted_bottles", 0), ("notebook", 0)]
)
def test_only_the_clear_bottles_are_reported(name, count, vary):
    assert len(take_snapshot(vary(d435(name))).unmeasured) == count


@needs_real_frames
def test_the_lying_bottle_is_a_patch_and_has_no_id():
    snapshot = take_snapshot(d435("clear_bottles"))
    body = (900, 520)
    (patch,) = [p for p in snapshot.unmeasured if cv2.pointPolygonTest(p.outline, body, False) > 0]
    assert patch.extent() == pytest.approx((715, 415, 1045, 630), abs=30)
    assert not snapshot.mask[460:630, 780:1045].any()
