"""Writes one run's journal. What `commit` has stored survives `kill -9`."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from planner_loop_ros.core.codec import to_json
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.outcome import Ending
from planner_loop_ros.journal import directory
from planner_loop_ros.journal.directory import JournalSettings, Log, default_log
from planner_loop_ros.journal.reader import read_state
from planner_loop_ros.journal.schema import SCHEMA, SUFFIX

_PRUNE_TO = 0.8
"""Of the cap, so that pruning rarely falls between two motions."""


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise Fault(f"the journal {path} cannot be written: {error}") from None


class Journal:
    """The loop's `Recorder`. Use it from one thread, and close it."""

    def __init__(
        self,
        path: Path,
        spent_s: float,
        settings: JournalSettings | None,
        log: Log,
        clock: Callable[[], float],
    ) -> None:
        self.path, self._settings, self._log, self._clock = path, settings, log, clock
        self._zero_s = clock() - spent_s
        self._rows: list[tuple[float, str, str, bytes | None]] = []
        self._outcome: str | None = None
        self._keeps_frames = True
        with _writing(path):
            self._used_bytes = self._prune()
            self._database = sqlite3.connect(path)
            # In WAL mode this commits without waiting for the disk, and cannot corrupt the file.
            self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")

    @classmethod
    def create(
        cls,
        settings: JournalSettings,
        memory: Memory,
        log: Log = default_log,
        clock: Callable[[], float] = time.monotonic,
    ) -> Self:
        now = datetime.now(UTC)
        with _writing(settings.path):
            settings.path.mkdir(parents=True, exist_ok=True)
            number = str(directory.next_number(settings)).zfill(directory.NUMBER_DIGITS)
            name = f"{directory.PREFIX}{number}-{now:%Y%m%dT%H%M%S.%f}"
            # Built under another name, so that a crash cannot leave an unreadable journal.
            draft = settings.path / f"{name}.draft"
            try:
                with closing(sqlite3.connect(draft)) as database, database:
                    database.executescript(f"PRAGMA journal_mode = MEMORY; {SCHEMA}")
                    row = now.isoformat(timespec="seconds"), to_json(memory)
                    database.execute("INSERT INTO run VALUES (?, ?, NULL)", row)
                path = draft.rename(draft.with_suffix(SUFFIX))
            finally:
                draft.unlink(missing_ok=True)
        return cls(path, memory.seconds, settings, log, clock)

    @classmethod
    def reopen(
        cls,
        path: Path,
        settings: JournalSettings | None = None,
        log: Log = default_log,
        clock: Callable[[], float] = time.monotonic,
    ) -> Self:
        """Go on with an unfinished run. Without `settings` there is no disk cap."""
        run = read_state(path)
        if not run.resumable:
            raise BadInput(f"{path} cannot be resumed: it ended {run.outcome or 'before it began'}")
        journal = cls(path, run.memory.seconds, settings, log, clock)
        journal.record("resume", {"after": run.outcome or "a crash"})
        return journal

    def record(self, kind: str, data: object, frame: bytes = b"") -> None:
        text = to_json(data)
        self._used_bytes += len(text)
        kept = frame if frame and self._has_room_for(len(frame)) else None
        self._rows.append((self._clock() - self._zero_s, kind, text, kept))
        if isinstance(data, Ending):
            self._outcome = data.outcome

    def commit(self, memory: Memory) -> None:
        with _writing(self.path), self._database as database:
            database.executemany("INSERT INTO records VALUES (NULL, ?, ?, ?, ?)", self._rows)
            database.execute(
                "UPDATE run SET memory = ?, outcome = ?", (to_json(memory), self._outcome)
            )
        self._rows.clear()

    def close(self) -> None:
        with closing(self._database), suppress(sqlite3.Error):
            # One self-contained file, unless a reader has it open or the disk is full.
            self._database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _prune(self) -> int:
        if self._settings is None:
            return 0
        keep_bytes = round(self._settings.max_bytes * _PRUNE_TO)
        return directory.prune(self._settings, keep_bytes, self._log)

    def _has_room_for(self, size: int) -> bool:
        settings = self._settings
        if settings and self._keeps_frames and self._used_bytes + size > settings.max_bytes:
            with _writing(self.path):
                self._used_bytes = self._prune()
            if self._used_bytes + size > settings.max_bytes:
                self._keeps_frames = False
                self._log(
                    f"unfinished runs fill the {settings.max_megabytes:g} MB of {settings.path};"
                    " this run stores no more frames"
                )
        self._used_bytes += size if self._keeps_frames else 0
        return self._keeps_frames
