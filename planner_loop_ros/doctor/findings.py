"""What one check found."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    WARN = "warn"
    FAIL = "FAIL"
    SKIP = "skip"


@dataclass(frozen=True)
class Diagnosis:
    level: Level
    subject: str
    text: str
    fix: str = ""


def ok(subject: str, text: str) -> Diagnosis:
    return Diagnosis(Level.OK, subject, text)


def warn(subject: str, text: str, fix: str) -> Diagnosis:
    return Diagnosis(Level.WARN, subject, text, fix)


def fail(subject: str, text: str, fix: str = "") -> Diagnosis:
    """`fix` is empty when the text is an error's own, which says what to change."""
    return Diagnosis(Level.FAIL, subject, text, fix)


def skip(subject: str, needed: str) -> Diagnosis:
    return Diagnosis(Level.SKIP, subject, f"not checked without {needed}")
