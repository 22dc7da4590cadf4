"""Whatever asks for a stop, the arm stops, keeps what it holds, and waits to be told."""

import signal
import time

import pytest
from planner_loop_ros.action import RunTask
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool

from test.graph.rig import RESUME, TASK, Rig

CARRY = {"when": "call place", "after_s": 0.35}


def assert_stopped_holding(rig):
    ended_s = time.monotonic()
    rig.wait(0.4)
    assert rig.commands(ended_s) == []
    assert rig.commands(kinds=["trajectory"])[-1]["status"] != "succeeded"
    assert rig.truth().centres()["red block"][2] > 0.04


def test_cancel_keeps_the_object_until_resume(rig):
    result = rig.run(**CARRY, then=lambda: "cancel")
    assert (result.outcome, result.skill_calls) == ("canceled", 2)
    assert_stopped_holding(rig)
    result = rig.run(RESUME)
    assert (result.outcome, rig.calls(besides="look"), rig.in_tray()) == ("done", ["place"], True)


def test_stop_service_then_a_new_task_puts_the_object_down(rig):
    assert rig.run(**CARRY, then=rig.client.stop).outcome == "canceled"
    assert_stopped_holding(rig)
    result = rig.run()
    assert (result.outcome, rig.in_tray()) == ("done", True), rig.statuses


def test_stop_before_any_motion_still_reaches_the_controller(rig):
    began_s = time.monotonic()
    assert rig.run(when="goal", then=rig.client.stop).outcome == "canceled"
    assert rig.commands(began_s) == []
    assert rig.commands(began_s, ["cancel"])


@pytest.mark.parametrize(
    ("node", "number"), [("planner", signal.SIGINT), ("skills", signal.SIGTERM)]
)
def test_a_signal_stops_the_arm_before_the_node_exits(rig, node, number):
    assert rig.run(**CARRY, then=lambda: rig.signal(node, number)).outcome == "canceled"
    assert rig.graph.processes[node].wait(5) == 0
    assert_stopped_holding(rig)


@pytest.mark.parametrize("fault", ["abort", "hang"])
def test_a_controller_that_stops_itself_latches(rig, fault):
    result = rig.run(**CARRY, then=lambda: rig.graph.command(f"controller {fault} inf"))
    assert result.outcome == "fault"
    assert "follow_joint_trajectory" in result.reason
    rig.graph.command("recover")
    if fault == "abort":
        rig.signal("skills")
        rig.restart("skills")
    released_s = time.monotonic()
    retry = rig.run()
    assert (retry.outcome, rig.commands(released_s)) == ("rejected", [])
    assert "resume" in retry.reason
    assert (rig.run(RESUME).outcome, rig.in_tray()) == ("done", True)


def test_time_cap_and_safety_topic(environment, tmp_path):
    parameters = {"safety.topic": "estop", "budget.max_seconds": 7, "arm.speed": 0.01}
    with Rig(tmp_path, environment, parameters=parameters, namespace="guarded", speed=1) as rig:
        rig.await_nodes()
        result = rig.run()
        assert (result.outcome, rig.commands()) == ("fault", [])
        assert "estop has not said" in result.reason

        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        publish = rig.client.node.create_publisher(Bool, "estop", latched).publish
        publish(Bool(data=False))
        rig.wait(1)
        assert rig.run().outcome == "out_of_time"
        assert rig.commands(kinds=["trajectory"])[-1]["status"] == "canceled"

        result = rig.run(when="call pick", after_s=0.6, then=lambda: publish(Bool(data=True)))
        assert result.outcome == "fault"
        assert "estop reports a stop" in rig.run(RESUME).reason
        publish(Bool(data=False))
        rig.wait(0.3)
        released_s = time.monotonic()
        assert (rig.run(RunTask.Goal(task=TASK)).outcome, rig.commands(released_s)) == (
            "rejected",
            [],
        )
        assert rig.run(RESUME).outcome == "out_of_time"
        assert rig.commands(released_s)
