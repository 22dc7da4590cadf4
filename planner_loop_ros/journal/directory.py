"""The directory of journals: one file for each run, under a disk cap."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from planner_loop_ros.core.declared import declare
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.journal.reader import read_state
from planner_loop_ros.journal.schema import SUFFIX

Log = Callable[[str], object]
default_log: Log = logging.getLogger("planner_loop_ros.journal").warning
PREFIX = "run-"
NUMBER_DIGITS = 8


SIM_DIRECTORY = "~/.ros/planner_loop_sim"
"""Apart from a robot's journals, where `resume` would find a simulated task."""


@dataclass(frozen=True)
class JournalSettings:
    directory: str = declare("~/.ros/planner_loop", "Where runs are stored; one for each cell.")
    max_megabytes: float = declare(1000.0, "Disk cap; the oldest finished runs go first.", 1, 1e7)

    @property
    def path(self) -> Path:
        return Path(self.directory).expanduser()

    @property
    def max_bytes(self) -> int:
        return round(self.max_megabytes * 1e6)


def journals(settings: JournalSettings) -> list[Path]:
    """Oldest first. Files are numbered, since a robot's date can jump backwards."""
    return sorted(settings.path.glob(f"{PREFIX}{'[0-9]' * NUMBER_DIGITS}-*{SUFFIX}"))


def next_number(settings: JournalSettings) -> int:
    return max((int(path.name.split("-")[1]) for path in journals(settings)), default=0) + 1


def latest_journal(settings: JournalSettings) -> Path:
    if paths := journals(settings):
        return paths[-1]
    raise BadInput(f"there is no journal in {settings.path}")


def journal_to_resume(settings: JournalSettings) -> Path:
    """The last task that was accepted, if it is unfinished. Older ones have been overtaken."""
    for path in reversed(journals(settings)):
        run = read_state(path)
        if run.resumable:
            return path
        if run.memory.goal and not run.memory.dry_run and run.outcome != Outcome.REJECTED:
            raise BadInput(f"nothing to resume: the last task ended {run.outcome}")
    raise BadInput(f"nothing to resume: there is no unfinished task in {settings.path}")


def size_bytes(path: Path) -> int:
    size = 0
    for file in _files(path):
        with suppress(FileNotFoundError):
            size += file.stat().st_size
    return size


def prune(settings: JournalSettings, keep_bytes: int, log: Log) -> int:
    """Delete the oldest finished runs until `keep_bytes` are left; return what is left."""
    sizes = {path: size_bytes(path) for path in journals(settings)}
    total = sum(sizes.values())
    for path, size in sizes.items():
        if total <= keep_bytes:
            break
        with suppress(BadInput):  # What we cannot read may be another release's unfinished run.
            run = read_state(path)
            if run.outcome and not run.resumable:
                for file in _files(path):
                    file.unlink(missing_ok=True)
                total -= size
                log(
                    f"pruned {path} ({run.outcome}, {size / 1e6:.1f} MB) to stay under the disk cap"
                )
    return total


def _files(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in ("", "-wal", "-shm")]
