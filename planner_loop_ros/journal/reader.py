"""A stored run, for resuming it or reporting on it."""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from planner_loop_ros.core.codec import from_json
from planner_loop_ros.core.errors import BadInput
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
        try:
            return json.loads(self.json)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"record {self.id} of the journal is not valid JSON: {error}") from None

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


def _run_row(database: sqlite3.Connection, path: Path) -> tuple[str, Memory, str | None]:
    row = database.execute("SELECT started, memory, outcome FROM run").fetchone()
    if row is None:
        raise BadInput(f"cannot read the journal {path}: its `run` table is empty")
    started, memory, outcome = row
    try:
        return started, from_json(Memory, memory), outcome
    except BadInput as error:
        raise BadInput(f"cannot read the journal {path}: {error}") from None


def read_state(path: Path) -> RunState:
    with reading(path) as database:
        return RunState(path, *_run_row(database, path))


def read_run(path: Path) -> StoredRun:
    with reading(path) as database:
        state = _run_row(database, path)
        rows = database.execute("SELECT id, at_s, kind, data FROM records ORDER BY id")
        return StoredRun(path, *state, tuple(Record(*row) for row in rows))
