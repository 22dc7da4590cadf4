"""Finding out whether a server really answers."""

import time
from typing import Any

from action_msgs.srv import CancelGoal
from rclpy.client import Client
from rclpy.node import Node
from rclpy.task import Future

_RETRY_S = 0.5


class Probe:
    """Repeats a request, which must be safe to repeat, until one is answered.

    A killed server lingers in the graph, so a client can seem ready before it has met the
    restarted one, and would lose its request.
    """

    def __init__(self, client: Client, request: Any) -> None:
        self._client, self._request = client, request
        self._reply, self._sent_s = Future(), 0.0

    @classmethod
    def of_action(cls, node: Node, action: str) -> "Probe":
        """Make it after the action's client: endpoints are discovered in order."""
        request = CancelGoal.Request()
        request.goal_info.goal_id.uuid[:] = 0xFF  # No goal has this id; zeros would cancel all.
        return cls(node.create_client(CancelGoal, f"{action}/_action/cancel_goal"), request)

    def restart(self) -> None:
        self._reply.cancel()
        self._reply, self._sent_s = Future(), 0.0

    @property
    def reply(self) -> Any:
        return self._reply.result()

    def answered(self) -> bool:
        if self._reply.done():
            return True
        if time.monotonic() - self._sent_s > _RETRY_S and self._client.service_is_ready():
            self._reply.cancel()
            self._reply, self._sent_s = self._client.call_async(self._request), time.monotonic()
        return False
