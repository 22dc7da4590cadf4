"""Asks the operator whether a goal that a language model made is the one that was meant."""

import select
import sys
import termios
from collections.abc import Callable

from planner_loop_ros.action import RunTask


def run_confirmed(
    send: Callable[[RunTask.Goal], RunTask.Result],
    goal: RunTask.Goal,
    interrupted: Callable[[], object],
) -> RunTask.Result:
    result = send(goal)
    if result.proposed_goal and _agrees(result.reason, interrupted):
        return send(RunTask.Goal(goal_yaml=result.proposed_goal, dry_run=goal.dry_run))
    return result


def _agrees(proposal: str, interrupted: Callable[[], object]) -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    # A "y" that was typed before the goal was shown confirms nothing.
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
    print(f"{proposal}\nRun this goal? [y/N] ", end="", file=sys.stderr, flush=True)
    while not interrupted():
        if select.select([sys.stdin], [], [], 0.1)[0]:
            return sys.stdin.readline().strip().lower() in ("y", "yes")
    return False
