"""Dead nodes and broken drivers: the outcome names the cause, and the run can be resumed."""

import resource
import signal
import time
from pathlib import Path

import pytest

from planner_loop_ros.journal.reader import read_run
from test.graph.rig import RESUME


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ("camera frozen inf", "image_raw is frozen"),
        ("camera silent inf", "/camera/color/image_raw is silent"),
        ("camera lagging inf 1.5", "image_raw lags"),
        ("camera skewed inf", "clock is skewed"),
        ("joints stale inf", "/joint_states is stale"),
        ("joints partial inf", "panda_joint1"),
        ("controller reject inf", "follow_joint_trajectory rejected"),
        ("gripper silent inf", "gripper_cmd"),
        ("clock pause inf", "/clock is paused"),
        ("clock jump 3", "/clock jumped"),
    ],
)
def test_a_broken_driver_is_named(rig, fault, named):
    result = rig.run(when="call pick", after_s=0.1, then=lambda: rig.graph.command(fault))
    assert result.outcome == "fault"
    assert named in result.reason


@pytest.mark.parametrize(
    "quirks",
    [
        ["camera silent 1.2", "joints silent 0.3", "gripper abort inf", "joints unsorted inf"],
        ["controller slow inf", "joints split inf", "gripper no_result inf", "clock pause 0.4"],
    ],
)
def test_hiccups_and_driver_quirks_are_ridden_out(rig, quirks):
    result = rig.run(when="call pick", then=lambda: [rig.graph.command(each) for each in quirks])
    assert (result.outcome, rig.in_tray()) == ("done", True), result.reason
    assert rig.calls(besides="look") == ["pick", "place"]


@pytest.mark.parametrize("node", ["planner", "skills"])
def test_a_killed_node_stops_the_arm_and_the_run_resumes(rig, node):
    rig.graph.command("controller slow inf 0.15")
    result = rig.run(when="call place", after_s=0.6, then=lambda: rig.signal(node))
    assert result.outcome == "fault"
    assert node in result.reason
    assert rig.commands(kinds=["trajectory"])[-1]["status"] == "canceled"
    killed_s = rig.acted_s

    rig.graph.command("recover")
    rig.restart(node)
    rig.await_nodes()
    assert rig.commands(killed_s) == []
    result = rig.run(RESUME)
    assert (result.outcome, rig.in_tray()) == ("done", True)
    assert result.skill_calls == 2 + len(rig.calls())
    assert rig.calls(besides="look") == ["place"]
    assert read_run(Path(result.journal)).outcome == "done"
    assert rig.run(RESUME).outcome == "rejected"


def test_without_the_goal_checker_nothing_is_done(rig):
    result = rig.run(when="call place", then=lambda: rig.signal("goal_checker"))
    assert (result.outcome, rig.in_tray()) == ("fault", True)
    assert "goal_checker" in result.reason


def test_a_call_that_was_given_up_never_runs_late(rig):
    result = rig.run(when="look", then=lambda: rig.signal("skills", signal.SIGSTOP))
    rig.signal("skills", signal.SIGCONT)
    thawed_s = time.monotonic()
    assert result.outcome == "fault"
    rig.wait(1.5)
    assert rig.commands(thawed_s) == []


def test_a_full_disk_stops_the_task_before_the_next_motion(rig):
    pid, unlimited = rig.graph.processes["planner"].pid, resource.RLIM_INFINITY

    def fill():
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, unlimited))

    result = rig.run(when="call pick", after_s=0.2, then=fill)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert (result.outcome, result.skill_calls) == ("fault", 1)
    assert result.journal in result.reason
    assert read_run(Path(result.journal)).resumable


def test_a_dead_controller_is_a_fault(rig):
    result = rig.run(when="call pick", after_s=0.3, then=lambda: rig.signal("embedded_cell"))
    assert result.outcome == "fault"
    assert "/clock" in result.reason or "/joint_states" in result.reason
