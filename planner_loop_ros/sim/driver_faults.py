"""Faults of the simulated drivers, switched on by lines of text while the cell runs."""

import math
import time
from collections.abc import Callable

from planner_loop_ros.core.declared import suggest
from planner_loop_ros.core.errors import BadInput

FAULTS: dict[str, float] = {
    "camera frozen": 0,
    "camera silent": 0,
    "camera lagging": 2.0,
    "camera skewed": 5.0,
    "joints stale": 0,
    "joints silent": 0,
    "joints partial": 0,
    "joints split": 0,
    "joints unsorted": 0,
    "controller reject": 0,
    "controller abort": 0,
    "controller hang": 0,
    "controller slow": 0.3,
    "gripper silent": 0,
    "gripper no_result": 0,
    "gripper abort": 0,
    "clock pause": 0,
    "clock jump": 100.0,
}
"""Each fault's default amount, or 0 if it takes none."""
_AMOUNTS = {"camera lagging": (0, 10), "controller slow": (0, 1)}
_ANY_AMOUNT = (-1e9, 1e9)


class DriverFaults:
    """Durations run on the steady clock, as the simulated one may itself be paused."""

    def __init__(self, steady_s: Callable[[], float] = time.monotonic) -> None:
        self._steady_s = steady_s
        self._on: dict[str, tuple[float, float]] = {}

    def switch_on(self, line: str) -> None:
        """`DEVICE FAULT SECONDS [AMOUNT]`; `inf` seconds is until further notice, 0 ends it."""
        words = line.lower().split()
        name = " ".join(words[:2])
        if name not in FAULTS:
            raise BadInput(f"unknown command '{name:.60}'; {suggest(name, FAULTS)}")
        usage = f"write `{name} SECONDS{' [AMOUNT]' if FAULTS[name] else ''}`, not `{line:.80}`"
        try:
            seconds, *amounts = map(float, words[2:])
        except ValueError:
            raise BadInput(usage) from None
        if math.isnan(seconds) or seconds < 0 or len(amounts) > bool(FAULTS[name]):
            raise BadInput(usage)
        amount, (low, high) = (*amounts, FAULTS[name])[0], _AMOUNTS.get(name, _ANY_AMOUNT)
        if not low <= amount <= high:
            raise BadInput(f"the amount of {name} is {amount}; it must be from {low} to {high}")
        self._on[name] = (self._steady_s() + seconds, amount)

    def clear(self) -> None:
        self._on.clear()

    def __contains__(self, name: str) -> bool:
        return name in self._on and self._steady_s() < self._on[name][0]

    def amount(self, name: str, otherwise: float = 0.0) -> float:
        return self._on[name][1] if name in self else otherwise
