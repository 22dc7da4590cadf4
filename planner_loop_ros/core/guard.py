"""The loop guard: it catches going round in circles while every call succeeds."""

import hashlib
from dataclasses import dataclass, field

from planner_loop_ros.core.calls import Step
from planner_loop_ros.core.world.history import ObjectHistory

MAX_RETURNS = 3
_DIGEST_BYTES = 8


@dataclass
class Guard:
    state: str = ""
    """A digest of what stands where. Exact positions are left out, since no two places agree."""
    visits: dict[str, int] = field(default_factory=dict)
    counted: list[str] = field(default_factory=list)
    """States seen since the world was last acted on; looking twice is not a return."""
    shifted: dict[str, str] = field(default_factory=dict)
    """Objects moved without changing what they stand on, which is progress the first time."""
    succeeded: Step | None = None
    succeeded_in: str = ""

    def see(self, objects: ObjectHistory, subtask: int) -> None:
        spots = [(name, known.spot) for name, known in objects.known.items() if known.real]
        text = repr((subtask, spots, self.shifted))
        self.state = hashlib.blake2b(text.encode(), digest_size=_DIGEST_BYTES).hexdigest()
        self.succeeded_in = self.succeeded_in or self.state
        if self.state not in self.counted:
            self.counted.append(self.state)
            self.visits[self.state] = self.visits.get(self.state, 0) + 1

    def acted(self) -> None:
        self.counted.clear()

    def success(self, step: Step | None) -> None:
        self.succeeded, self.succeeded_in = step, ""

    def failure(self) -> None:
        """From here on the failure cap governs."""
        self.visits.clear()
        self.counted.clear()
        self.succeeded = None

    def is_repeat(self, step: Step) -> bool:
        return step == self.succeeded and self.state == self.succeeded_in

    @property
    def is_circling(self) -> bool:
        return self.visits.get(self.state, 0) > MAX_RETURNS
