from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from planner_loop_ros.core.errors import Fault
from test.perception.scenes import desk, thing


@pytest.fixture(scope="module")
def scene():
    with desk(thing("red", [0.5, 0.1])) as scene:
        yield scene


def shifted(frame, z_m, tilt_deg=0.0):
    pose = frame.camera_pose.copy()
    pose[2, 3] += z_m
    pose[:3, :3] = Rotation.from_euler("x", tilt_deg, degrees=True).as_matrix() @ pose[:3, :3]
    return replace(frame, camera_pose=pose)


@pytest.mark.parametrize(("z_m", "tilt_deg"), [(0.012, 0), (-0.012, 0), (0.005, 0.3)])
def test_a_small_calibration_error_is_absorbed(scene, z_m, tilt_deg):
    (cube,) = scene.observer.observe(
        shifted(scene.cell.frame(), z_m, tilt_deg), scene.arm()
    ).objects
    assert cube.top == pytest.approx(0.04, abs=0.001)


@pytest.mark.parametrize(("z_m", "tilt_deg"), [(0.03, 0), (-0.1, 0), (0.4, 0), (0, 6)])
def test_a_table_in_the_wrong_place_is_a_fault(scene, z_m, tilt_deg):
    with pytest.raises(Fault, match=r"desk\.z"):
        scene.observer.observe(shifted(scene.cell.frame(), z_m, tilt_deg), scene.arm())


@pytest.mark.parametrize("scale", [0, 0.001, 0.1, 1000])
def test_a_blind_frame_is_never_an_empty_desk(scene, scale):
    frame = scene.cell.frame()
    with pytest.raises(Fault):
        scene.observer.observe(
            replace(frame, depth_m=frame.depth_m * np.float32(scale)), scene.arm()
        )
