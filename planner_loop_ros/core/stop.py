"""The stop signal and the deadline, shared by the loop and by every adapter that waits."""

import math
import time
from collections.abc import Callable

from planner_loop_ros.core.errors import Stopped


class Stop:
    """One for each run. `request` and `due` are safe from any thread."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.deadline_s = math.inf
        """On `clock`; the loop sets it as the run starts."""
        self.why = ""

    def request(self, why: str = "an operator stopped the task") -> None:
        self.why = self.why or why

    @property
    def seconds_left(self) -> float:
        return self.deadline_s - self.clock()

    @property
    def due(self) -> bool:
        return bool(self.why) or self.seconds_left <= 0

    def check(self) -> None:
        if self.due:
            raise Stopped(self.why or "the time budget ran out")
