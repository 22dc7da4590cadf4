"""ROS time for stamps, watched for pauses and jumps against the steady clock."""

import threading
import time

from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.nodes.drivers.polled_topics import drain, withdraw

_JUMP_S = 1.0
_FASTEST_SIMULATION = 30.0


class WatchedClock:
    def __init__(self, node: Node, timeout_s: float) -> None:
        self._clock, self._timeout_s = node.get_clock(), timeout_s
        self._ticks = next((each for each in node.subscriptions if each.msg_type is Clock), None)
        if self._ticks:
            # A simulator ticks a thousand times a second, and only the last tick matters.
            withdraw(self._ticks)
        self._name = "/clock" if self._ticks else "the system clock"
        self._lock = threading.Lock()
        self._last_s, self._advanced_s, self._jump_s = 0.0, time.monotonic(), 0.0

    def now_s(self) -> float:
        with self._lock:
            if self._ticks:
                for tick in drain(self._ticks):
                    self._ticks.callback(tick)
            steady_s, now_s = time.monotonic(), self._clock.now().nanoseconds * 1e-9
            if now_s != self._last_s:
                rate = _FASTEST_SIMULATION if self._ticks else 1.0
                allowed_s = _JUMP_S + rate * (steady_s - self._advanced_s)
                if self._last_s and not -0.1 < now_s - self._last_s < allowed_s:
                    self._jump_s = now_s - self._last_s
                self._last_s, self._advanced_s = now_s, steady_s
            return now_s

    @property
    def silent_s(self) -> float:
        self.now_s()
        return time.monotonic() - self._advanced_s

    def forgive(self) -> None:
        """A jump or a pause while nothing ran did no harm."""
        self.now_s()
        self._jump_s, self._advanced_s = 0.0, time.monotonic()

    def check(self) -> None:
        if self.silent_s > self._timeout_s:
            symptom = "is paused" if self._last_s else "is not published, but use_sim_time is set"
            raise Fault(f"{self._name} {symptom}")
        # Raised once, so that the stop that follows can still be confirmed.
        jump_s, self._jump_s = self._jump_s, 0.0
        if jump_s:
            raise Fault(f"{self._name} jumped by {jump_s:+.1f} s")
