"""The journal's file format."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from planner_loop_ros.core.errors import BadInput

FORMAT_VERSION = 1
SUFFIX = ".sqlite"
SCHEMA = f"""
BEGIN;
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE run (
    started TEXT NOT NULL,  -- ISO 8601, UTC
    memory TEXT NOT NULL,   -- JSON, as of the last record
    outcome TEXT            -- NULL while it runs, and after a crash
);
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    at_s REAL NOT NULL,     -- steady seconds of the task, leaving out any time before a resume
    kind TEXT NOT NULL,
    data TEXT NOT NULL,     -- JSON
    frame BLOB
);
"""
"""Leaves its transaction open, so that the first row is stored with it."""


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view, even of a journal that is being written."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if not 1 <= version <= FORMAT_VERSION:
                raise BadInput(
                    f"{path} has journal format {version}; this release reads 1 to {FORMAT_VERSION}"
                )
            yield database
    except sqlite3.Error as error:
        raise BadInput(f"cannot read the journal {path}: {error}") from None
