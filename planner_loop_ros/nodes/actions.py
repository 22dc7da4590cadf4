"""Actions used from a worker thread. rclpy itself is only touched on the executor's."""

import threading
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future

from planner_loop_ros.skills.drivers import Status

_ENDINGS = {
    GoalStatus.STATUS_SUCCEEDED: Status.SUCCEEDED,
    GoalStatus.STATUS_CANCELED: Status.CANCELED,
}


class SentGoal:
    """One goal's progress, to be polled against the caller's own deadline."""

    def __init__(self, node: Node, client: ActionClient, goal: Any) -> None:
        self.status, self.result = Status.PENDING, None
        self.ended = threading.Event()
        self._executor, self._handle, self._unwanted = node.executor, None, False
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
        if status == Status.SUCCEEDED and getattr(self.result, "error_code", 0):
            status = Status.ABORTED
        # Some controllers report a goal that they stopped on request as aborted.
        self._end(Status.CANCELED if self._unwanted and status == Status.ABORTED else status)

    def _end(self, status: Status) -> None:
        self.status = status
        self.ended.set()


async def in_thread(node: Node, work: Callable[[], Any]) -> Any:
    """Awaits blocking work, and leaves the executor free to hear a cancel meanwhile."""
    executor, done = node.executor, Future()

    def run() -> None:
        try:
            executor.create_task(done.set_result, work())
        except Exception as error:
            executor.create_task(done.set_exception, error)

    threading.Thread(target=run, daemon=True).start()
    return await done
