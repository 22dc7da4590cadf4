"""`planner-loop sim`, as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from planner_loop_ros.config.share import share_dir
from test.graph.rig import ONE_BLOCK

SHARED = share_dir().parent / "shared" / "scenarios"
COMMAND = [sys.executable, "-m", "planner_loop_ros.cli.main", "sim"]


@pytest.fixture
def environment(tmp_path):
    """The home folder marks the processes of this run."""
    return os.environ | {"HOME": str(tmp_path), "ROS_DOMAIN_ID": "0"}


def survivors(home):
    found = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        try:
            if f"HOME={home}\0".encode() in file.read_bytes():
                found.append(file.parent.name)
        except OSError:
            continue
    return found


def sim(environment, *arguments):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert survivors(environment["HOME"]) == []
    return done


def outcome(environment, path, expected):
    if not path.exists():
        pytest.skip(f"{path} is not here")
    done = sim(environment, path, "--json", "--speed=3")
    result = json.loads(done.stdout)
    assert (result["outcome"], done.returncode) == (expected, int(expected != "done")), done.stderr
    assert Path(result["journal"]).exists()
    return result


def in_tray(centre):
    return abs(centre[0] - 0.45) < 0.13 and abs(centre[1] + 0.32) < 0.1 and 0 < centre[2] < 0.06


def test_clear_desk(environment):
    result = outcome(environment, SHARED / "clear_desk.yaml", "done")
    assert [in_tray(centre) for centre in result["truth"].values()] == [True] * 3
    assert 0 < result["first_motion_monotonic_s"] < time.monotonic()
    assert len(result["gaps_seconds"]) == result["skill_calls"] - 1


def test_saboteur(environment):
    assert outcome(environment, SHARED / "saboteur.yaml", "no_progress")["skill_calls"] <= 10


def test_stack_in_order(environment):
    truth = outcome(environment, SHARED / "stack_in_order.yaml", "done")["truth"]
    heights = [truth[f"{color} block"][2] for color in ("red", "green", "blue")]
    assert heights == pytest.approx([0.02, 0.06, 0.1], abs=0.003)
    assert in_tray(truth["yellow block"])


def test_tidied_away(environment):
    result = outcome(environment, SHARED / "tidied_away.yaml", "blocked")
    assert "blue block" in result["reason"]
    assert in_tray(result["truth"]["red block"])


def test_an_object_behind_the_parked_arm_is_found(environment):
    path = share_dir() / "config" / "scenarios" / "hidden_behind_arm.yaml"
    tray = yaml.safe_load(path.read_text())["places"]["tray"]
    for centre in outcome(environment, path, "done")["truth"].values():
        assert all(abs(centre[axis] - tray["at"][axis]) < tray["size"][axis] / 2 for axis in (0, 1))


def test_ctrl_c_cancels_and_leaves_nothing_behind(environment):
    process = subprocess.Popen(COMMAND, env=environment, stdout=subprocess.PIPE, text=True)
    assert "ROS_DOMAIN_ID=0\n" not in process.stdout.readline()
    next(line for line in process.stdout if "] call" in line)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[0].splitlines()[-1].startswith("canceled")
    assert (process.returncode, survivors(environment["HOME"])) == (1, [])


def test_bad_files_get_one_message(environment, tmp_path):
    scenario, parameters = tmp_path / "scenario.yaml", tmp_path / "parameters.yaml"
    scenario.write_text(yaml.safe_dump(ONE_BLOCK | {"fault": {}}))
    parameters.write_text("budget: {max_skill_call: 3}")
    for arguments, hint in (
        ([scenario], "'faults'"),
        (["--params", parameters], "max_skill_calls"),
    ):
        done = sim(environment, *arguments)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert hint in done.stderr
