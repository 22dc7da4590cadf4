"""A mistake ends `ros2 launch` with one message and a failing status."""

import os
import subprocess

import pytest

from planner_loop_ros.config.share import share_dir

PANDA = "moveit_config:=moveit_resources_panda_moveit_config"


def refusal(*arguments, status=1):
    command = ["ros2", "launch", "planner_loop_ros", *arguments]
    launch = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert launch.returncode == status
    assert "Traceback" not in launch.stdout + launch.stderr
    assert "process started" not in launch.stdout
    (message,) = [line for line in launch.stdout.splitlines() if "[ERROR]" in line]
    return message


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("speed:", "sped:", "did you mean 'speed'"),
        ("tool_frame: panda_hand", "tool_frame: panda_hnd", "did you mean 'panda_hand'"),
    ],
)
def test_a_bad_cell_file(tmp_path, right, wrong, message):
    text = (share_dir() / "config" / "cells" / "franka.yaml").read_text()
    (cell := tmp_path / "cell.yaml").write_text(text.replace(right, wrong))
    assert message in refusal("robot.launch.py", PANDA, f"cell:={cell}")


def test_faults_that_gazebo_cannot_inject():
    assert "slip" in refusal("gazebo.launch.py", "scenario:=clear_desk")


def test_an_event_that_gazebo_cannot_carry_out(tmp_path):
    (scenario := tmp_path / "frozen.yaml").write_text(
        "{task: clear the desk, events: [{when: {seconds: 1}, freeze_camera: 5}]}"
    )
    assert "events[0]" in refusal("gazebo.launch.py", f"scenario:={scenario}", "faults:=off")


def test_a_missing_model(tmp_path):
    (scenario := tmp_path / "desk.yaml").write_text(
        "{task: clear the desk, objects: [{name: drill, model: drill.xml, at: [0.5, 0]}]}"
    )
    message = refusal("gazebo.launch.py", f"scenario:={scenario}", status=2)
    assert f"{tmp_path}/drill.xml does not exist" in message


def test_the_shells_own_domain():
    domain = os.environ.get("ROS_DOMAIN_ID", "0")
    assert "not this shell's own" in refusal("gazebo.launch.py", f"domain:={domain}")
