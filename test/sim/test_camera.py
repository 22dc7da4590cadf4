import os
import subprocess
import sys

import numpy as np
import pytest

from planner_loop_ros.core.world.palette import RGB
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.scenario import load_scenario
from test.sim import rig


def frame_of(**keys):
    with rig.cell(**keys) as cell:
        return cell.frame()


def points(frame):
    v, u = np.indices(frame.depth_m.shape)
    rays = np.stack([u, v, np.ones_like(u)], axis=-1) @ np.linalg.inv(frame.intrinsics).T
    return rays * frame.depth_m[..., None] @ frame.camera_pose[:3, :3].T + frame.camera_pose[:3, 3]


def top_centre(frame):
    cloud = points(frame)[100:]
    return cloud[(np.abs(cloud[..., 2] - 0.1) < 0.01)].mean(axis=0)


@pytest.mark.parametrize("shape", ["box", "cylinder"])
def test_an_object_is_seen_whole_in_its_place_and_colour(shape):
    frame = frame_of(objects=[rig.BLOCK | {"shape": shape, "size": [0.1] * 3, "color": "orange"}])
    cloud = points(frame)
    near = (np.abs(cloud[..., :2] - (0.5, 0.1)).max(axis=-1) < 0.06) & (cloud[..., 2] > 0.002)
    top = cloud[near & (cloud[..., 2] > 0.0999)]
    assert (top.min(axis=0) + top.max(axis=0)) / 2 == pytest.approx((0.5, 0.1, 0.1), abs=0.001)
    brightness = frame.color[near] / 255 / RGB["orange"]
    assert brightness.min() > 0.55
    assert np.ptp(brightness, axis=1).max() < 0.08


def test_noise_and_holes_are_as_stated():
    clean, rough = frame_of(), frame_of(faults={"depth_noise": 0.002, "depth_holes": 0.05})
    kept = rough.depth_m > 0
    assert 1 - kept.mean() == pytest.approx(0.05, abs=0.01)
    assert (rough.depth_m - clean.depth_m)[kept].std() == pytest.approx(0.002, rel=0.03)


def test_a_calibration_error_shifts_the_scene_but_not_the_stated_pose():
    tall = [rig.BLOCK | {"size": [0.1] * 3}]
    right, wrong = (
        frame_of(objects=tall),
        frame_of(objects=tall, faults={"calibration_error": 0.005}),
    )
    assert (right.camera_pose == wrong.camera_pose).all()
    assert np.linalg.norm(top_centre(right) - top_centre(wrong)) == pytest.approx(0.005, abs=0.002)


def test_a_frozen_camera_repeats_its_frame_and_stamp():
    with rig.cell(events=[{"when": {"seconds": 0.2}, "freeze_camera": 1}]) as cell:
        rig.move(cell, (0.5, 0, 0.2), seconds=1)
        assert cell.frame().stamp_s == pytest.approx(0.22, abs=0.03)
        cell.advance(0.3)
        assert cell.frame().stamp_s == cell.time_s


def test_the_parked_arm_hides_the_block():
    (path,) = (path for path in rig.SCENARIOS if path.stem == "hidden_behind_arm")
    with Cell(load_scenario(path)) as cell:
        for pose, visible in (
            (cell.scenario.arm_at, False),
            (cell.robot.arm.look_poses["a_home"], True),
        ):
            cell.arm.put(pose)
            _, green, blue = cell.frame().color.astype(int).T
            assert (blue > green + 60).any() == visible


def test_missing_gl_names_the_packages(tmp_path):
    code = "from planner_loop_ros.sim import cell; cell.Cell(cell.Scenario('wait')).frame()"
    no_drivers = os.environ | {"__EGL_VENDOR_LIBRARY_DIRS": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", code], env=no_drivers, capture_output=True, text=True
    )
    assert "BadInput: the simulated camera needs OpenGL" in run.stderr
    assert "apt install libegl1" in run.stderr
