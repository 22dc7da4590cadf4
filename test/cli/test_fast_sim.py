"""`planner-loop sim --fast`, as a user runs it."""

import json
import os
import signal
import subprocess
import sys

import pytest
import yaml
from PIL import Image

from test.sim.rig import BLOCK, TRAY

COMMAND = [sys.executable, "-m", "planner_loop_ros.cli.main"]
DESK = {"task": "clear the desk", "places": {"tray": TRAY}, "objects": [BLOCK]}
FAST = ("sim", "--fast", "desk.yaml")


@pytest.fixture
def start(tmp_path):
    (tmp_path / "desk.yaml").write_text(yaml.safe_dump(DESK))
    options = {"cwd": tmp_path, "env": os.environ | {"HOME": str(tmp_path)}, "text": True}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return lambda *words: subprocess.Popen([*COMMAND, *words], **options, **pipes)


def finish(process):
    out, errors = process.communicate(timeout=120)
    return process.returncode, out, errors


def test_it_gives_the_graphs_output_and_a_journal_to_report(start, tmp_path):
    status, out, progress = finish(start(*FAST, "--json", "--seed=3"))
    result = json.loads(out)
    assert (status, result["outcome"]) == (0, "done")
    assert result["truth"]["block"][1] < -0.22
    assert (result["collisions"], result["toppled"]) == ([], [])
    assert result["grasps"] == {"tried": 1, "held": 1}
    assert len(result["gaps_seconds"]) == result["skill_calls"] - 1
    assert "] call     pick red block" in progress
    assert finish(start("report", "--out", "run.html"))[0] == 0
    assert "red block" in (tmp_path / "run.html").read_text()
    assert (
        json.loads(finish(start("sim", "desk.yaml", "--json", "--task=?"))[1]).keys()
        == result.keys()
    )


def test_parameters_the_task_and_a_video_are_taken(start, tmp_path):
    (tmp_path / "few.yaml").write_text("planner: {ros__parameters: {budget.max_seconds: 1.5}}")
    options = ("--params=few.yaml", "--task=put the red block in the tray", "--video=run.gif")
    status, out, _ = finish(start(*FAST, "--json", *options))
    result = json.loads(out)
    assert (status, result["outcome"]) == (1, "out_of_time")
    assert "red" in result["goal"]
    assert Image.open(tmp_path / "run.gif").n_frames > 5


def test_ctrl_c_cancels(start):
    process = start(*FAST, "--speed=1")
    next(line for line in process.stdout if "] call" in line)
    process.send_signal(signal.SIGINT)
    status, out, errors = finish(process)
    assert (status, out.splitlines()[-1].split(":")[0], errors) == (1, "canceled", "")


@pytest.mark.parametrize("words", [FAST, ("sim", "desk.yaml")])
def test_a_missing_model_gets_one_message(start, tmp_path, words):
    objects = [{"name": "drill", "model": "drill.xml", "at": [0.5, 0.1]}]
    (tmp_path / "desk.yaml").write_text(yaml.safe_dump(DESK | {"objects": objects}))
    status, _, errors = finish(start(*words))
    assert (status, errors.count("\n")) == (2, 1)
    assert f"{tmp_path / 'drill.xml'} does not exist" in errors


def test_nodes_cannot_differ_in_one_process(start, tmp_path):
    speeds = {"planner": 0.2, "skills": 0.3}
    sections = {node: {"ros__parameters": {"arm.speed": speed}} for node, speed in speeds.items()}
    (tmp_path / "two.yaml").write_text(yaml.safe_dump(sections))
    status, _, errors = finish(start(*FAST, "--params=two.yaml"))
    assert status == 2 and "'arm.speed'" in errors
