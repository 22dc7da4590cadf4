"""Progress lines and results, for people and for scripts."""

import json
import sys
from contextlib import suppress
from typing import Any

from planner_loop_ros.action import RunTask
from planner_loop_ros.msg import TaskStatus

_EXIT_STATUS = {"done": 0, "dry_run": 0}


def _printable(text: str) -> str:
    """A label or a model's words must not be able to steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


class Display:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._lines = sys.stderr if as_json else sys.stdout

    def say(self, line: str) -> None:
        # A closed pipe must not cut short the stopping of the arm.
        with suppress(BrokenPipeError):
            print(_printable(line), file=self._lines, flush=True)

    def progress(self, status: TaskStatus) -> None:
        if status.kind != "ending":
            left = f"{status.calls_left:2} calls {status.seconds_left:4.0f} s left"
            self.say(f"[{status.subtask}/{status.subtasks} {left}] {status.kind:8} {status.text}")

    def result(self, result: RunTask.Result, **more: Any) -> int:
        """Prints it, and returns the exit status."""
        if self._as_json:
            fields = {name: getattr(result, name) for name in result.get_fields_and_field_types()}
            print(json.dumps(fields | more))
        else:
            if result.journal:
                self.say(f"journal: {result.journal}")
            spent = f"{result.skill_calls} skill calls, {result.seconds:.1f} s"
            self.say(f"{result.outcome}: {result.reason} ({spent})")
        return _EXIT_STATUS.get(result.outcome, 1)
