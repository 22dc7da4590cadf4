"""The command line's side of the planner node."""

import argparse
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from planner_loop_ros.action import RunTask
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.msg import TaskStatus
from planner_loop_ros.nodes import names
from planner_loop_ros.nodes.command_node import CommandNode
from planner_loop_ros.nodes.heartbeat import Heartbeat
from planner_loop_ros.nodes.probe import Probe

_ANSWER_S, _STOPPING_S, _SILENCE_S = 10.0, 15.0, 3.0
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def add_graph_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="the cell's ROS namespace")
    parser.add_argument(
        "--wait", type=float, default=10.0, metavar="SECONDS", help="for the planner node to appear"
    )


@contextmanager
def caught_signals() -> Iterator[list[int]]:
    """Ctrl-C and its kin land in the list, so that the arm is stopped before we leave."""
    caught: list[int] = []
    before = [signal.signal(each, lambda number, _: caught.append(number)) for each in _SIGNALS]
    try:
        yield caught
    finally:
        for each, handler in zip(_SIGNALS, before, strict=True):
            signal.signal(each, handler)


class PlannerClient(CommandNode):
    def __init__(
        self, namespace: str = "", wait_s: float = 10.0, domain: int | None = None
    ) -> None:
        super().__init__("planner_loop", namespace, domain)
        self._wait_s = wait_s
        self._tasks = ActionClient(self.node, RunTask, names.RUN_TASK)
        self._probe = Probe.of_action(self.node, names.RUN_TASK)
        self._stop = self.node.create_client(Trigger, names.STOP)
        self._beats = Heartbeat(self.node, names.RUNNING_TASK)

    def __exit__(self, *details: object) -> None:
        self._tasks.destroy()
        super().__exit__(*details)

    def _await_planner(self, ready: Callable[[], object]) -> None:
        if not self.spin_until(ready, self._wait_s):
            raise Fault(
                f"no planner node in namespace {self.node.get_namespace()} on ROS domain "
                f"{self.context.get_domain_id()}; is it launched, and are --namespace and "
                "ROS_DOMAIN_ID right?"
            )

    def stop(self) -> str:
        self._await_planner(self._stop.service_is_ready)
        request = Probe(self._stop, Trigger.Request())
        if not self.spin_until(request.answered, _ANSWER_S):
            raise Fault("the planner node does not answer; use the robot's own stop")
        return request.reply.message

    def run(
        self,
        goal: RunTask.Goal,
        show: Callable[[TaskStatus], None] = lambda status: None,
        interrupted: Callable[[], object] = lambda: False,
    ) -> RunTask.Result:
        """Cancels the task once `interrupted`, and still waits for its result."""
        self._probe.restart()
        # The probe does not cover the action's result service, which is discovered after it.
        self._await_planner(
            lambda: interrupted() or (self._probe.answered() and self._tasks.server_is_ready())
        )
        if interrupted():
            return RunTask.Result(outcome="canceled", reason="the task was not started")
        sent = self._tasks.send_goal_async(goal, lambda message: show(message.feedback.status))
        if not self.spin_until(sent.done, _ANSWER_S):
            # It may have been received all the same.
            self._stop.call_async(Trigger.Request())
            raise Fault("the planner node does not answer")
        result = sent.result().get_result_async()
        goal_id, running_s = bytes(sent.result().goal_id.uuid).hex(), time.monotonic()

        def ended() -> bool:
            nonlocal running_s
            if self._beats.text == goal_id:
                running_s = max(running_s, self._beats.heard_s)
            return result.done() or time.monotonic() - running_s > _SILENCE_S

        self.spin_until(lambda: ended() or interrupted(), float("inf"))
        if not ended():
            sent.result().cancel_goal_async()
            self.spin_until(ended, _STOPPING_S)
        if not self.spin_until(result.done, 0.5):
            # The first request may have been lost. A restarted planner answers with no outcome.
            result = sent.result().get_result_async()
        if not (self.spin_until(result.done, 0.5) and result.result().result.outcome):
            # If it is only hung, it must not carry on with a task that we report as failed.
            sent.result().cancel_goal_async()
            reason = "the planner node is gone; once it is back, `planner-loop resume` continues"
            return RunTask.Result(outcome="fault", reason=reason)
        return result.result().result
