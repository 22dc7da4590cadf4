"""Actions used from a worker thread. rclpy itself is only touched on the executor's."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, ActionServer
from rclpy.action.client import ClientGoalHandle
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from rclpy.task import Future

from planner_loop_ros.skills.drivers import Status

_KEEP_RESULTS_S = 30
_ENDINGS = {
    GoalStatus.STATUS_SUCCEEDED: Status.SUCCEEDED,
    GoalStatus.STATUS_CANCELED: Status.CANCELED,
}


class SentGoal:
    """One goal's progress, to be polled against the caller's own deadline."""

    def __init__(self, node: Node, client: ActionClient, goal: Any) -> None:
        self.status = Status.PENDING
        self.result: Any = None
        self.ended = threading.Event()
        assert node.executor
        self._executor, self._unwanted = node.executor, False
        self._handle: ClientGoalHandle | None = None
        # Sent from another thread, a quick reply can overtake its future and never complete it.
        self._executor.create_task(self._send, client, goal)

    @property
    def detail(self) -> str:
        return getattr(self.result, "error_string", "") or "no reason given"

    def cancel(self) -> None:
        self._unwanted = True
        self._executor.create_task(self._cancel)

    def _send(self, client: ActionClient, goal: Any) -> None:
        if self._unwanted:
            self._end(Status.CANCELED)
        else:
            client.send_goal_async(goal).add_done_callback(self._answered)

    def _answered(self, future: Future) -> None:
        if not (handle := future.result()).accepted:
            self._end(Status.REJECTED)
            return
        self._handle, self.status = handle, Status.ACTIVE
        handle.get_result_async().add_done_callback(self._finished)
        self._cancel()

    def _cancel(self) -> None:
        if self._unwanted and self._handle and not self.status.ended:
            self._handle.cancel_goal_async()

    def _finished(self, future: Future) -> None:
        response = future.result()
        self.result, self._handle = response.result, None
        status = _ENDINGS.get(response.status, Status.ABORTED)
        if status == Status.SUCCEEDED and getattr(self.result, "error_code", 0) != 0:
            status = Status.ABORTED
        # Some controllers report a goal that they stopped on request as aborted.
        self._end(Status.CANCELED if self._unwanted and status == Status.ABORTED else status)

    def _end(self, status: Status) -> None:
        self.status = status
        self.ended.set()


class Job(NamedTuple):
    work: Callable[[], Any]
    """Runs on a thread of its own and returns the action's result. It must not raise."""
    succeeded: Callable[[Any], bool]
    release: Callable[[], None] = lambda: None
    """Runs on the executor, before the result is sent."""


class ThreadedActionServer(ActionServer):
    """Leaves the executor free to hear a cancel. Awaiting a thread would make it spin flat out."""

    def __init__(
        self,
        node: Node,
        kind: Any,
        name: str,
        begin: Callable[[ServerGoalHandle], Job],
        **options: Any,
    ) -> None:
        super().__init__(node, kind, name, begin, result_timeout=_KEEP_RESULTS_S, **options)
        self._begin = begin

    def notify_execute(self, goal_handle: ServerGoalHandle, execute_callback: Any) -> None:
        job, schedule = self._begin(goal_handle), super().notify_execute

        def finish(result: Any, handle: ServerGoalHandle) -> Any:
            if job.succeeded(result):
                handle.succeed()
            elif handle.is_cancel_requested:
                handle.canceled()
            else:
                handle.abort()
            job.release()
            return result

        threading.Thread(
            target=lambda: schedule(goal_handle, partial(finish, job.work())), daemon=True
        ).start()
