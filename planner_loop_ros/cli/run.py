"""`planner-loop run`."""

import argparse
from functools import partial
from pathlib import Path

import yaml

from planner_loop_ros.action import RunTask
from planner_loop_ros.cli.client import PlannerClient, add_graph_arguments, caught_signals
from planner_loop_ros.cli.confirm import run_confirmed
from planner_loop_ros.cli.display import Display
from planner_loop_ros.config.yaml_file import read_yaml


def add_task_arguments(parser: argparse.ArgumentParser) -> None:
    add_graph_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("task", nargs="?", help='such as "clear the desk"')
    what.add_argument("--goal", type=Path, metavar="FILE", help="the goal as predicates in YAML")
    parser.add_argument("--dry-run", action="store_true", help="plan, but move nothing")
    add_task_arguments(parser)


def send(goal: RunTask.Goal, arguments: argparse.Namespace) -> int:
    display = Display(arguments.json)
    with caught_signals() as caught, PlannerClient(arguments.namespace, arguments.wait) as client:
        once = partial(client.run, show=display.progress, interrupted=lambda: caught)
        return display.result(run_confirmed(once, goal, lambda: caught))


def run(arguments: argparse.Namespace) -> int:
    goal_yaml = yaml.safe_dump(read_yaml(arguments.goal)) if arguments.goal else ""
    goal = RunTask.Goal(task=arguments.task or "", goal_yaml=goal_yaml, dry_run=arguments.dry_run)
    return send(goal, arguments)
