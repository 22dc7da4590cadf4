"""A stored run, for resuming it or reporting on it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from planner_loop_ros.core.codec import from_json
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.outcome import RESUMABLE, Ending
from planner_loop_ros.core.world import Look
from planner_loop_ros.journal.schema import reading

T = TypeVar("T")


@dataclass(frozen=True)
class Record:
    id: int
    at_s: float
    """Steady seconds since the task began."""
    kind: str
    json: str

    @property
    def data(self) -> Any:
        return json.loads(self.json)

    def read(self, cls: type[T]) -> T:
        return from_json(cls, self.json)


@dataclass(frozen=True)
class RunState:
    path: Path
    started: str
    """ISO 8601, UTC."""
    memory: Memory
    outcome: str | None
    """None while it runs, and after a crash."""

    @property
    def resumable(self) -> bool:
        accepted = self.memory.goal is not None and not self.memory.dry_run
        return accepted and self.outcome in (None, *RESUMABLE)


@dataclass(frozen=True)
class StoredRun(RunState):
    records: tuple[Record, ...]

    @property
    def ending(self) -> Ending | None:
        return self._last("ending", Ending) if self.outcome else None

    @property
    def last_look(self) -> Look | None:
        return self._last("look", Look)

    def frame(self, record: Record) -> bytes:
        """Empty if none was stored."""
        with reading(self.path) as database:
            row = database.execute("SELECT frame FROM records WHERE id = ?", (record.id,))
            return row.fetchone()[0] or b""

    def _last(self, kind: str, cls: type[T]) -> T | None:
        return next((each.read(cls) for each in reversed(self.records) if each.kind == kind), None)


_RUN = "SELECT started, memory, outcome FROM run"


def read_state(path: Path) -> RunState:
    with reading(path) as database:
        started, memory, outcome = database.execute(_RUN).fetchone()
    return RunState(path, started, from_json(Memory, memory), outcome)


def read_run(path: Path) -> StoredRun:
    with reading(path) as database:
        started, memory, outcome = database.execute(_RUN).fetchone()
        rows = database.execute("SELECT id, at_s, kind, data FROM records ORDER BY id")
        records = tuple(Record(*row) for row in rows)
    return StoredRun(path, started, from_json(Memory, memory), outcome, records)
