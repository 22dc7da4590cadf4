"""`planner-loop resume`."""

import argparse

from planner_loop_ros.action import RunTask
from planner_loop_ros.cli.run import add_task_arguments, send

add_arguments = add_task_arguments


def run(arguments: argparse.Namespace) -> int:
    return send(RunTask.Goal(resume=True), arguments)
