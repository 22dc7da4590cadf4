"""The planner's side of the skills and goal checker nodes: a deadline on every wait."""

import math
import time
from collections.abc import Callable
from typing import Any

from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient
from rclpy.task import Future
from std_msgs.msg import String
from std_srvs.srv import Trigger

from planner_loop_ros.core.calls import Call, Result
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.core.goals.verdict import Question, Verdict
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.core.world import Look
from planner_loop_ros.nodes import messages, names
from planner_loop_ros.nodes.actions import SentGoal
from planner_loop_ros.nodes.base import CellNode
from planner_loop_ros.nodes.drivers.joint_feed import POLL_S, JointFeed
from planner_loop_ros.nodes.drivers.polled_topics import sensor_qos
from planner_loop_ros.nodes.heartbeat import BEAT_S, Heartbeat
from planner_loop_ros.nodes.probe import Probe
from planner_loop_ros.skills.drivers import Status
from planner_loop_ros.skills.execution import await_rest
from planner_loop_ros.srv import CheckGoal

_REPLY_POLL_S = POLL_S / 2
_SUPERVISE_EVERY_S = 0.02
_SAVE_EVERY_S = 1.0
_TIMEOUTS_TO_STOP = 2
"""One for the controller to answer, and one for the arm to come to rest."""
_CHECKER_SILENT_TIMEOUTS = 3
"""The checker's death moves nothing, so it is given longer than the other nodes."""


def await_true(condition: Callable[[], bool], timeout_s: float, stop: Stop, failure: str) -> None:
    deadline_s = time.monotonic() + timeout_s
    while not condition():
        stop.check()
        if time.monotonic() > deadline_s:
            raise Fault(failure)
        time.sleep(_REPLY_POLL_S)


def _reply(
    future: Future, timeout_s: float, stop: Stop, server: str, alive: Callable[[], bool]
) -> Any:
    try:
        failure = f"the {server} node did not answer in {timeout_s:g} s"
        await_true(lambda: future.done() or not alive(), timeout_s, stop, failure)
        if not future.done():
            raise Fault(f"the {server} node has gone silent")
        return future.result()
    finally:
        future.cancel()


class SkillsPeer:
    def __init__(self, node: CellNode, joints: JointFeed) -> None:
        self._node, self._joints, self._settings = node, joints, node.settings
        self._clients = {
            skill: ActionClient(node, kind, skill) for skill, kind in names.SKILL_ACTIONS.items()
        }
        self._probe = Probe.of_action(node, [*self._clients][-1])
        self._clear_latch = node.create_client(Trigger, names.CLEAR_LATCH)
        self._controller = node.create_client(
            CancelGoal, f"{self._settings.arm.controller_action}/_action/cancel_goal"
        )
        self._halting: Future | None = None
        self._wanted = node.create_publisher(String, names.WANTED_CALL, sensor_qos(1))
        self._wanted_id = ""
        self._goal: SentGoal | None = None
        self.latch = Heartbeat(node, names.LATCH)
        node.every(BEAT_S, self._beat)

    def _beat(self) -> None:
        if self._wanted_id:
            self._wanted.publish(String(data=self._wanted_id))

    @property
    def alive(self) -> bool:
        return self.latch.silent_s < self._settings.watchdog.node_timeout_s

    def await_ready(self, stop: Stop) -> None:
        asked_s = time.monotonic()
        self._probe.restart()

        def ready() -> bool:
            served = self._probe.answered() and all(
                client.server_is_ready() for client in self._clients.values()
            )
            # A beat from after the request, so that the latch that it tells of is current.
            return (
                served
                and self.latch.heard_s > asked_s
                and self._wanted.get_subscription_count() > 0
            )

        await_true(ready, self._settings.watchdog.startup_s, stop, "the skills node is not running")

    def clear_latch(self, stop: Stop) -> str:
        """Why the arm must still stay stopped; empty if it need not."""
        client, timeout_s = self._clear_latch, self._settings.execution.timeout_s
        await_true(client.service_is_ready, timeout_s, stop, f"nothing serves {client.srv_name}")
        reply = client.call_async(Trigger.Request())
        return _reply(reply, timeout_s, stop, "skills", lambda: self.alive).message

    def halt(self) -> None:
        """Stop the skill and, without relying on its node, the controller. From any thread."""
        if self._goal:
            self._goal.cancel()
        if self._halting:
            self._halting.cancel()
        # A request that names no goal cancels them all.
        self._halting = self._controller.call_async(CancelGoal.Request())

    def call(self, call: Call, look: Look, stop: Stop, save: Callable[[], None]) -> Result:
        step = call.step
        action = step.skill if step.skill in self._clients else names.CUSTOM
        goal = names.SKILL_ACTIONS[action].Goal()
        goal.call = messages.call_message(call, look, self._settings.arm.base_frame)
        for field in vars(step).keys() & goal.get_fields_and_field_types():
            setattr(goal, field, getattr(step, field))
        timeout_s = self._settings.watchdog.node_timeout_s
        await_true(lambda: self.alive, timeout_s, stop, "the skills node has gone silent")
        stop.check()
        self._wanted_id = call.id
        self._beat()
        self._goal = sent = SentGoal(self._node, self._clients[action], goal)
        try:
            self._supervise(sent, action, stop, save)
        except BaseException as error:
            self.halt()
            try:
                controller = self._settings.arm.controller_action
                await_rest(self._joints, self._settings.execution.timeout_s, controller)
            except Fault as unconfirmed:
                raise Fault(f"{error}; the stop is not confirmed: {unconfirmed}") from error
            raise
        finally:
            self._goal, self._wanted_id = None, ""
        if sent.status == Status.REJECTED:
            raise Fault(f"the skills node refused {action}: it is busy with another caller")
        if sent.result is None:
            stop.check()
            raise Fault(f"the skills node gave no result for {action}")
        return messages.read_result(sent.result.result)

    def _supervise(self, sent: SentGoal, action: str, stop: Stop, save: Callable[[], None]) -> None:
        patience_s = self._settings.execution.timeout_s
        sent_s = saved_s = time.monotonic()
        stopped_s = math.inf
        while not sent.ended.wait(_SUPERVISE_EVERY_S):
            now_s = time.monotonic()
            if stop.due and stopped_s == math.inf:
                stopped_s = now_s
                self.halt()
            if not self.alive:
                raise Fault(f"the skills node went silent during {action}")
            if sent.status == Status.PENDING and now_s - sent_s > patience_s:
                raise Fault(f"the skills node does not answer {action}")
            if now_s - stopped_s > _TIMEOUTS_TO_STOP * patience_s:
                raise Fault(f"the skills node did not end {action} when asked to")
            if now_s - saved_s > _SAVE_EVERY_S:
                saved_s = now_s
                save()


class CheckerPeer:
    def __init__(self, node: CellNode) -> None:
        self._watchdog = node.settings.watchdog
        self._client = node.create_client(CheckGoal, names.CHECK_GOAL)
        self._probe, self._pending = Probe(self._client, CheckGoal.Request()), Future()
        self._beats = Heartbeat(node, names.CHECKER_ALIVE)

    def await_ready(self, stop: Stop) -> None:
        failure = f"the goal_checker node is not running: nothing serves {names.CHECK_GOAL}"
        self._probe.restart()
        startup_s = self._watchdog.startup_s
        await_true(lambda: self._probe.answered() and self.alive(), startup_s, stop, failure)

    def alive(self) -> bool:
        return self._beats.silent_s < _CHECKER_SILENT_TIMEOUTS * self._watchdog.node_timeout_s

    def ask(self, question: Question, motion_ended_s: float, disturbed: bool) -> None:
        self._pending.cancel()
        request = CheckGoal.Request(
            task_id=question.task_id,
            goal=messages.goal_messages(question.goal),
            subtask=question.subtask,
            not_before_s=motion_ended_s,
            disturbed=disturbed,
        )
        self._pending = self._client.call_async(request)

    def answer(self, stop: Stop) -> Verdict:
        timeout_s = self._watchdog.checker_timeout_s
        response = _reply(self._pending, timeout_s, stop, "goal_checker", self.alive)
        if response.fault:
            raise Fault(f"the goal checker cannot see: {response.fault}")
        return messages.read_verdict(response.findings)
