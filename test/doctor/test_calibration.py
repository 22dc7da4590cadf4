from dataclasses import replace

import numpy as np
import pytest

from planner_loop_ros.config.parameter_files import build_settings
from planner_loop_ros.config.share import share_dir
from planner_loop_ros.doctor import calibration, reach
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.perception.eyes import arm_view
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.cell_settings import cell_parameters
from planner_loop_ros.sim.random_desks import cluttered_desk
from planner_loop_ros.sim.scenario import load_scenario


def shipped(name):
    return load_scenario(share_dir() / "config" / "scenarios" / f"{name}.yaml")


class Seen:
    def __init__(self, scenario):
        self.settings = build_settings(cell_parameters(scenario))
        self.robot = Robot(self.settings)
        with Cell(scenario) as cell:
            self.frame, self.joints = cell.frame(), cell.arm.positions.copy()

    def told(self, *error_m):
        pose = self.frame.camera_pose.copy()
        pose[:3, 3] += error_m
        return replace(self.frame, camera_pose=pose)

    def complaints(self, frame):
        table, pose = calibration.check_table(self.settings, frame)
        findings = [table, calibration.check_registration(frame)]
        findings += reach.check_view(self.settings, self.robot, self.joints, frame)
        if pose is not None:
            arm = arm_view(self.robot, self.joints, self.settings.gripper.max_width_m)
            findings += calibration.check_landmarks(self.settings, frame, pose, arm)
        return {f.subject: f"{f.level}: {f.text}" for f in findings if f.level != "ok"}


@pytest.fixture(scope="module")
def seen():
    return Seen(shipped("blocks"))


@pytest.mark.parametrize(
    "scenario", [shipped("ur5"), shipped("wrist_camera"), *map(cluttered_desk, range(3))]
)
def test_sound_and_noisy_cells_raise_no_alarm(scenario):
    seen = Seen(scenario)
    assert seen.complaints(seen.frame) == {}


@pytest.mark.parametrize(
    ("error_m", "level", "words"),
    [(0.012, "warn", "1.2 cm too high"), (-0.03, "FAIL", "3.0 cm too low"), (0.2, "FAIL", "20.0")],
)
def test_a_height_error_is_measured(seen, error_m, level, words):
    complaint = seen.complaints(seen.told(0, 0, error_m))["table"]
    assert complaint.startswith(level)
    assert words in complaint


@pytest.mark.parametrize("error_m", [(0.03, 0, 0), (0, 0.03, 0), (-0.03, 0, 0), (0.02, -0.02, 0)])
def test_a_sideways_error_shows_at_the_rim_or_the_arm(seen, error_m):
    assert seen.complaints(seen.told(*error_m)).keys() & {"rim", "arm in view"}


def test_unaligned_depth_under_the_colour_frames_name(seen):
    shifted = replace(seen.frame, depth_m=np.roll(seen.frame.depth_m, 12, axis=1))
    assert "12 pixels apart" in calibration.check_registration(shifted).text


def test_a_place_out_of_view(seen):
    settings = build_settings(cell_parameters(shipped("blocks")) | {"places.tray.at": [0, 2]})
    _, tray = reach.check_view(settings, seen.robot, seen.joints, seen.frame)
    assert (tray.level, tray.text) == ("FAIL", "0% of places.tray is in the camera's view")
