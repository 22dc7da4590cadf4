"""Cells broken on purpose, against one embedded cell in a process of its own."""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from unittest import mock

import cv2
import pytest
import yaml

from planner_loop_ros.cli import doctor
from planner_loop_ros.config.parameter_files import build_settings, read_parameters
from planner_loop_ros.config.share import share_dir
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.cell_settings import cell_parameters
from planner_loop_ros.sim.graph import CELL, SimGraph
from planner_loop_ros.sim.isolation import private_environment
from planner_loop_ros.sim.scenario import load_scenario

SCENARIO = share_dir() / "config" / "scenarios" / "blocks.yaml"
GOOD = cell_parameters(load_scenario(SCENARIO))

# What a camera's driver and robot_state_publisher add to the cell.
DRIVERS = """
import sys, rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data as sensor
from sensor_msgs.msg import Image
from std_msgs.msg import String
rclpy.init()
node = rclpy.create_node("drivers")
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_publisher(String, "robot_description", latched).publish(String(data=sys.stdin.read()))
unaligned = node.create_publisher(Image, "camera/depth/image_rect_raw", sensor)
def relay(image):
    image.header.frame_id = "camera_depth_optical_frame"
    unaligned.publish(image)
node.create_subscription(Image, "camera/aligned_depth_to_color/image_raw", relay, sensor)
rclpy.spin(node)
"""


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cell")
    with private_environment() as environment:
        environment["ROS_LOG_DIR"] = str(folder)
        graph = SimGraph(folder, environment, GOOD, [str(SCENARIO), "--camera-rate", "5"])
        graph.start(CELL)
        try:
            while "ready" not in graph.log(CELL):
                graph.check()
                time.sleep(0.05)
            with mock.patch.dict(os.environ, environment, clear=True):
                yield graph
            assert graph.truth()["goals"] == [], "the doctor must never send a goal"
        finally:
            graph.end(graph.processes)


@contextmanager
def drivers():
    with subprocess.Popen([sys.executable, "-c", DRIVERS], stdin=subprocess.PIPE) as process:
        try:
            process.stdin.write(GOOD["robot_description"].encode())
            process.stdin.close()
            yield
        finally:
            process.terminate()


def command(*words):
    parser = argparse.ArgumentParser()
    doctor.add_arguments(parser)
    return doctor.run(parser.parse_args(["--listen", "0.8", *map(str, words)]))


@pytest.fixture
def examine(graph, tmp_path, capsys):
    """The failures, by subject, for the good cell with some parameters changed."""

    def examine(changes, wait_s=10):
        file = tmp_path / "cell.yaml"
        file.write_text(yaml.safe_dump(GOOD | changes))
        status = command(
            "--params", file, "--json", "--wait", wait_s, "--image", tmp_path / "a.png"
        )
        found = json.loads(capsys.readouterr().out)["findings"]
        failures = {f["subject"]: f"{f['text']}; {f['fix']}" for f in found if f["level"] == "FAIL"}
        assert status == bool(failures)
        return failures

    return examine


def test_a_sound_cell_passes_and_its_frame_is_saved(examine, tmp_path):
    assert examine({}) == {}
    assert cv2.imread(str(tmp_path / "a.png")).shape == (480, 640, 3)


def test_wrong_topic_and_wrong_gripper_action(examine):
    failures = examine({"camera.color_topic": "camera/rgb/image", "gripper.action": "hand/cmd"}, 5)
    assert failures.keys() == {"camera color", "gripper action"}
    assert "nothing publishes /camera/rgb/image" in failures["camera color"]
    assert "set camera.color_topic to /camera/color/image_raw" in failures["camera color"]
    assert "set gripper.action to /gripper_controller/gripper_cmd" in failures["gripper action"]


def test_silent_camera(examine, graph):
    graph.command("camera silent inf")
    try:
        failures = examine({}, 5)
    finally:
        graph.command("recover")
    assert failures.keys() == {"camera color", "camera depth", "camera info"}
    assert "/camera/color/image_raw is silent" in failures["camera color"]


def test_camera_pose_3_cm_too_high(examine):
    x, y, z, *turn = GOOD["camera.pose"]
    failures = examine({"camera.pose": [x, y, z + 0.03, *turn]})
    assert failures.keys() == {"table"}
    assert "the camera's pose is 3.0 cm too high" in failures["table"]


def test_wrong_joint_names(examine):
    failures = examine({"arm.joints": [f"fr3_joint{number}" for number in range(1, 8)]})
    assert failures.keys() == {"arm joints", "robot"}
    assert "no position for fr3_joint1" in failures["arm joints"]
    assert "panda_joint1, panda_joint2" in failures["arm joints"]


def test_unreachable_tray(examine):
    failures = examine({"places.tray.at": [0.84, -0.48], "places.tray.size": [0.15, 0.15]})
    assert failures.keys() == {"reach"}
    assert "places.tray is out of the arm's reach" in failures["reach"]


def test_unregistered_depth_and_a_starter_file_with_the_urdf_from_its_topic(examine, tmp_path):
    with drivers():
        changes = {"camera.depth_topic": "camera/depth/image_rect_raw", "robot_description": ""}
        failures = examine(changes, 20)
        assert command("--write-cell", tmp_path / "starter.yaml", "--wait", 5) == 0
    assert failures.keys() == {"frame"}
    assert "is not registered to colour" in failures["frame"]
    guessed = build_settings(read_parameters(tmp_path / "starter.yaml", "planner"))
    real = build_settings(GOOD)
    assert guessed.camera.depth_topic == real.camera.depth_topic
    assert (guessed.arm.joints, guessed.arm.tool_frame) == (real.arm.joints, "panda_hand")
    assert guessed.gripper.joint_range == real.gripper.joint_range
    assert guessed.arm.look_poses["a_home"] == pytest.approx(
        real.arm.look_poses["a_home"], abs=0.01
    )


def test_without_a_file_it_checks_the_running_nodes_parameters(graph, capsys, tmp_path):
    with pytest.raises(BadInput, match="--params FILE"):
        command("--wait", 0.5)
    graph.start("goal_checker")
    assert command("--wait", 40, "--image", tmp_path / "a.png") == 0
    assert "not running: planner, skills" in capsys.readouterr().out


def test_a_cell_file_is_never_overwritten(tmp_path):
    (file := tmp_path / "cell.yaml").write_text("mine")
    with pytest.raises(BadInput, match="exists"):
        command("--write-cell", file)
    assert file.read_text() == "mine"
