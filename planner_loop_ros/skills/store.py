"""What the skills must still know after a restart: past calls, the grip, and a latched stop."""

import sqlite3
import threading
from pathlib import Path
from typing import Any

from planner_loop_ros.core.calls import Reason, Result
from planner_loop_ros.core.codec import from_json, to_json
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.skills.grip import Grip

FORMAT_VERSION = 1
KEPT_CALLS = 100_000
"""At least this many of the newest; each is written at most twice."""
_CUT_OFF = Result(Reason.UNKNOWN, "this call was cut off midway; look before going on")


class SkillStore:
    def __init__(self, path: Path | None) -> None:
        """Without a path, nothing outlasts the process."""
        self._path, self._lock = path, threading.Lock()
        try:
            existed = bool(path and path.exists())
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                path or ":memory:", isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise Fault(f"cannot open {path}: {error}") from None
        if (version := self._run("PRAGMA user_version")) > FORMAT_VERSION:
            raise Fault(f"{path} has format {version}; this release reads {FORMAT_VERSION}")
        self._run("PRAGMA journal_mode=WAL")
        self._run("PRAGMA synchronous=NORMAL")
        self._run("CREATE TABLE IF NOT EXISTS calls (id TEXT PRIMARY KEY, result TEXT NOT NULL)")
        self._run("CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
        # SQLite takes an emptied file for a new one. Latched before the version marks it as sound.
        if existed and not version:
            self.save_latch(f"{path} was found empty, so a latched stop may have been lost")
        self._run(f"PRAGMA user_version={FORMAT_VERSION}")
        self._latch: str = self._state("latch")

    def _run(self, statement: str, *values: str) -> Any:
        try:
            with self._lock:
                rows = self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise Fault(f"cannot use {self._path}: {error}") from None
        return rows[0][0] if rows else None

    def _state(self, key: str) -> str:
        return self._run("SELECT value FROM state WHERE key = ?", key) or ""

    def result(self, call_id: str) -> Result | None:
        stored = self._run("SELECT result FROM calls WHERE id = ?", call_id)
        return from_json(Result, stored) if stored else None

    def save_result(self, call_id: str, result: Result = _CUT_OFF) -> None:
        """Called without a result before a call moves anything, in case it never gets one."""
        self._run("REPLACE INTO calls VALUES (?, ?)", call_id, to_json(result))
        self._run(f"DELETE FROM calls WHERE rowid <= last_insert_rowid() - {2 * KEPT_CALLS}")

    @property
    def grip(self) -> Grip | None:
        stored = self._state("grip")
        return from_json(Grip, stored) if stored else None

    def save_grip(self, grip: Grip | None) -> None:
        self._run("REPLACE INTO state VALUES ('grip', ?)", to_json(grip) if grip else "")

    def is_open_at(self, width_m: float) -> bool:
        """Whether the fingers were sent to this width, as opposed to stopped there by an object."""
        return abs(float(self._state("opening") or "inf") - width_m) < 0.003

    def save_opening(self, width_m: float) -> None:
        self._run("REPLACE INTO state VALUES ('opening', ?)", str(float(width_m)))

    @property
    def latch(self) -> str:
        """Why the arm must not move until an operator resumes; empty if it may."""
        return self._latch

    def save_latch(self, why: str) -> None:
        # Held in memory first, so that a full disk cannot lose a stop.
        self._latch = why
        self._run("REPLACE INTO state VALUES ('latch', ?)", why)
