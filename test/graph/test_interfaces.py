"""The nodes as another ROS program meets them."""

import math
import time
import uuid

import pytest
from planner_loop_ros.action import Pick, RunTask
from planner_loop_ros.msg import SkillResult
from planner_loop_ros.srv import CheckGoal
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.parameter import Parameter
from rclpy.task import Future

from planner_loop_ros.core.calls import Call, Reason, Step
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.nodes import names
from planner_loop_ros.nodes.messages import call_message, goal_messages
from planner_loop_ros.nodes.probe import Probe
from planner_loop_ros.planning.grammar import parse_task
from test.graph.rig import TASK, Rig
from test.test_yaml_file import NESTED_ALIASES

BLOCK = SeenObject("red block", "red", "block", (0.5, 0.1, 0.02), (0.04, 0.04, 0.04))


def pick_goal():
    call = Call(uuid.uuid4().hex, Step("pick", BLOCK.id))
    goal = Pick.Goal(object=BLOCK.id, call=call_message(call, Look(0.0, (BLOCK,)), "panda_link0"))
    goal.call.supervised = False
    return goal


@pytest.fixture
def send(rig):
    client = ActionClient(rig.client.node, Pick, "pick")
    assert rig.client.spin_until(client.server_is_ready, 10)
    yield lambda goal: rig.await_result(client.send_goal_async(goal))
    client.destroy()


def result_of(rig, handle):
    return rig.await_result(handle.get_result_async()).result.result


def test_reason_codes_agree():
    assert all(getattr(SkillResult, reason.name) == reason for reason in Reason)


def test_one_goal_at_a_time_and_each_id_once_even_after_a_restart(rig, send):
    goal = pick_goal()
    running = send(goal)
    assert not send(pick_goal()).accepted
    first = result_of(rig, running)
    assert (first.reason, first.holding) == (SkillResult.OK, True)

    rig.signal("skills")
    rig.restart("skills")
    rig.await_nodes()
    replayed_s = time.monotonic()
    assert result_of(rig, send(goal)) == first
    assert rig.commands(replayed_s) == []


def test_bad_calls_are_refused_without_motion(rig, send):
    began_s = time.monotonic()
    not_a_number, unknown_frame, no_id, unsupervised = (pick_goal() for _ in range(4))
    not_a_number.call.scene.objects[0].center[0] = math.nan
    unknown_frame.call.scene.header.frame_id = "map"
    no_id.call.id = ""
    for goal, word in ((not_a_number, "not a number"), (unknown_frame, "'map'"), (no_id, "id")):
        result = result_of(rig, send(goal))
        assert result.reason == SkillResult.REFUSED
        assert word in result.message
    unsupervised.call.supervised = True
    assert result_of(rig, send(unsupervised)).reason == SkillResult.FAULT
    assert rig.commands(began_s) == []


def test_a_second_task_is_rejected_and_the_first_carries_on(rig):
    tasks, second = ActionClient(rig.client.node, RunTask, "run_task"), []
    result = rig.run(
        when="call pick", then=lambda: second.append(tasks.send_goal_async(RunTask.Goal(task=TASK)))
    )
    refusal = rig.await_result(second[0].result().get_result_async()).result
    tasks.destroy()
    assert (refusal.outcome, refusal.reason) == ("rejected", "another task is running")
    assert (result.outcome, rig.in_tray()) == ("done", True)

    # The hand may hide the block that it has just put down, which takes one look to see.
    assert (rig.run().outcome, rig.calls(besides="look")) == ("done", [])
    finished_s = time.monotonic()
    again = rig.run()
    assert (again.outcome, again.skill_calls, rig.commands(finished_s)) == ("done", 0, [])


@pytest.mark.parametrize(
    ("goal", "outcome"),
    [
        (RunTask.Goal(task=TASK, dry_run=True), "dry_run"),
        (RunTask.Goal(task="make me a sandwich"), "rejected"),
        (RunTask.Goal(task="put the mug in the tray"), "rejected"),
        (RunTask.Goal(task="clear the desk " * 10_000), "rejected"),
        (RunTask.Goal(goal_yaml="{"), "rejected"),
        (RunTask.Goal(), "rejected"),
    ],
)
def test_these_move_nothing(rig, goal, outcome):
    began_s = time.monotonic()
    assert (rig.run(goal).outcome, rig.commands(began_s)) == (outcome, [])


def test_a_goal_of_nested_aliases_is_rejected_at_once(rig):
    result = rig.run(RunTask.Goal(goal_yaml=NESTED_ALIASES), timeout_s=10)
    assert (result.outcome, "aliases" in result.reason) == ("rejected", True)


def test_the_checker_refuses_a_stamp_from_a_skewed_host_and_carries_on(rig):
    client = rig.client.node.create_client(CheckGoal, names.CHECK_GOAL)
    assert rig.client.spin_until(Probe(client, CheckGoal.Request()).answered, 10)
    goal = goal_messages(parse_task(TASK, rig.settings))

    def fault(not_before_s):
        request = CheckGoal.Request(task_id="t", goal=goal, subtask=1, not_before_s=not_before_s)
        return rig.await_result(client.call_async(request), 10).fault

    assert "skewed" in fault(time.time() + 3600)
    assert fault(0.0) == ""
    rig.client.node.destroy_client(client)


def test_budgets_are_described_and_cannot_be_raised(rig):
    name, node = "budget.max_skill_calls", rig.client.node
    assert "max_skill_calls 50" in rig.graph.log("planner")
    describe = node.create_client(DescribeParameters, "planner/describe_parameters")
    change = node.create_client(SetParameters, "planner/set_parameters")
    assert rig.client.spin_until(
        lambda: describe.service_is_ready() and change.service_is_ready(), 10
    )
    request = DescribeParameters.Request(names=[name])
    assert "Calls" in rig.await_result(describe.call_async(request)).descriptors[0].description
    request = SetParameters.Request(parameters=[Parameter(name, value=999).to_parameter_msg()])
    assert not rig.await_result(change.call_async(request)).results[0].successful


def test_a_cell_in_another_namespace_is_left_alone(rig, environment, tmp_path):
    """The second cell also has the other kind of gripper action."""
    kind = "parallel_gripper_command"
    options = {"namespace": "right", "cell": [f"--gripper={kind}"]}
    with Rig(tmp_path, environment, parameters={"gripper.kind": kind}, **options) as right:
        right.await_nodes()
        began_s = time.monotonic()
        result = right.run(when="call place", then=rig.client.stop)
        assert (result.outcome, right.in_tray()) == ("done", True), result.reason
        assert "/journals/right/" in result.journal
        assert rig.commands(began_s) == []
        began_s = time.monotonic()
        assert (rig.run().outcome, right.commands(began_s)) == ("done", [])


def test_the_client_asks_again_for_a_result_that_was_lost(rig, monkeypatch):
    ask, lost = ClientGoalHandle.get_result_async, [Future()]
    monkeypatch.setattr(
        ClientGoalHandle, "get_result_async", lambda handle: lost.pop() if lost else ask(handle)
    )
    assert rig.run(RunTask.Goal(task=TASK, dry_run=True)).outcome == "dry_run"
    assert not lost
