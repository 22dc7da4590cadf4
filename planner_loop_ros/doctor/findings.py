"""What one check found."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    WARN = "warn"
    FAIL = "FAIL"
    SKIP = "skip"


@dataclass(frozen=True)
class Finding:
    level: Level
    subject: str
    text: str
    fix: str = ""


def ok(subject: str, text: str) -> Finding:
    return Finding(Level.OK, subject, text)


def warn(subject: str, text: str, fix: str) -> Finding:
    return Finding(Level.WARN, subject, text, fix)


def fail(subject: str, text: str, fix: str = "") -> Finding:
    """`fix` is empty when the text is an error's own, which says what to change."""
    return Finding(Level.FAIL, subject, text, fix)


def skip(subject: str, needed: str) -> Finding:
    return Finding(Level.SKIP, subject, f"not checked without {needed}")
