"""`planner-loop sim`."""

import argparse
import os
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from planner_loop_ros.action import RunTask
from planner_loop_ros.cli.client import PlannerClient, caught_signals
from planner_loop_ros.cli.confirm import run_confirmed
from planner_loop_ros.cli.display import Display
from planner_loop_ros.config.parameter_files import NODES, build_settings, read_parameters
from planner_loop_ros.config.share import share_dir
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.ports import Progress
from planner_loop_ros.msg import TaskStatus
from planner_loop_ros.sim.cell_settings import cell_parameters
from planner_loop_ros.sim.graph import SimGraph
from planner_loop_ros.sim.isolation import private_environment
from planner_loop_ros.sim.scenario import Scenario, load_scenario
from planner_loop_ros.sim.truth import GraspCount

_START_S = 300.0
"""A detector may have to be downloaded first; a node that fails is noticed at once."""
_SLOWEST, _FASTEST = 0.01, 1000

Show = Callable[[TaskStatus], None]
Finished = tuple[RunTask.Result, dict[str, Any]]
"""A task's result, and the ground truth after it."""


def _speed(text: str) -> float:
    with suppress(ValueError):
        if _SLOWEST <= float(text) <= _FASTEST:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text} is not from {_SLOWEST} to {_FASTEST}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    default = share_dir() / "config" / "scenarios" / "clear_desk.yaml"
    parser.add_argument("scenario", nargs="?", type=Path, default=default, help="a scenario file")
    parser.add_argument("--seed", type=int, help="in place of the scenario's")
    parser.add_argument("--task", help="in place of the scenario's")
    parser.add_argument("--params", type=Path, metavar="FILE", help="a ROS parameter file")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    parser.add_argument("--speed", type=_speed, help="times real time, if the CPU allows")
    parser.add_argument("--fast", action="store_true", help="one process, in simulated time")
    parser.add_argument("--view", action="store_true", help="open MuJoCo's viewer")
    parser.add_argument("--video", type=Path, metavar="FILE", help="record an .mp4 or a .gif")


def _cell_arguments(arguments: argparse.Namespace) -> list[str]:
    words = [str(arguments.scenario.resolve()), f"--speed={arguments.speed or 1}"]
    words += [f"--seed={arguments.seed}"] if arguments.seed is not None else []
    words += [f"--video={arguments.video}"] if arguments.video else []
    return words + (["--view"] if arguments.view else [])


def gaps_s(goals: list[dict[str, Any]], calls_s: list[float]) -> list[float]:
    """From the end of one skill's last motion to the next skill's first, on the steady clock."""
    motions = [goal for goal in goals if goal["kind"] != "cancel"]
    gaps = {}
    for call_s in calls_s:
        ends = [m["ended_steady_s"] or 0.0 for m in motions if m["received_steady_s"] < call_s]
        starts = [m["received_steady_s"] for m in motions if m["received_steady_s"] >= call_s]
        if ends and starts:
            gaps[min(starts)] = round(min(starts) - max(ends), 3)
    return list(gaps.values())


def _on_the_graph(
    arguments: argparse.Namespace,
    scenario: Scenario,
    goal: RunTask.Goal,
    display: Display,
    show: Show,
) -> Finished:
    parameters = cell_parameters(scenario)
    with (
        caught_signals() as caught,
        tempfile.TemporaryDirectory(prefix="planner-loop-") as folder,
        private_environment() as environment,
    ):
        os.environ.clear()
        os.environ.update(environment | {"ROS_LOG_DIR": folder})
        domain = environment["ROS_DOMAIN_ID"]
        with (
            SimGraph(
                Path(folder), environment, parameters, _cell_arguments(arguments), arguments.params
            ) as graph,
            PlannerClient(wait_s=_START_S) as client,
        ):
            client.check = graph.check
            display.say(f"simulating on this machine alone, with ROS_DOMAIN_ID={domain}")
            once = partial(client.run, show=show, interrupted=lambda: caught)
            result = run_confirmed(once, goal, lambda: caught)
            client.check = lambda: None
            return result, graph.truth() if result.journal else {}


def _in_one_process(
    arguments: argparse.Namespace,
    scenario: Scenario,
    goal: RunTask.Goal,
    display: Display,
    show: Show,
) -> Finished:
    with caught_signals() as caught, ExitStack() as stack:
        # The graph's client needs none of these, and starts sooner without them.
        from planner_loop_ros.nodes.planner import task_result
        from planner_loop_ros.sim.cell import Cell
        from planner_loop_ros.sim.fast_run import FastRun, shared_parameters

        parameters = shared_parameters(arguments.params) if arguments.params else {}
        cell = stack.enter_context(Cell(scenario))
        cell.frame()  # Finds a missing GL library now, as bad input.
        if arguments.view or arguments.video:
            from planner_loop_ros.sim.mujoco.spectators import spectating

            stack.enter_context(spectating(cell, arguments.view, arguments.video))
        fast = FastRun(cell, parameters, arguments.speed)

        def interrupt(number: int, _: object) -> None:
            caught.append(number)
            fast.cancel()

        def report(progress: Progress) -> None:
            show(TaskStatus(**vars(progress) | {"seconds_left": float(progress.seconds_left)}))

        def once(request: RunTask.Goal) -> RunTask.Result:
            if caught:
                fast.cancel()
            task = fast.run(request.task, request.goal_yaml, report)
            result = task_result(task.ending, task.journal)
            result.proposed_goal = task.proposed_goal
            return result

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, interrupt)
        display.say("simulating in this process alone, in simulated time")
        return run_confirmed(once, goal, lambda: caught), fast.truth()


def run(arguments: argparse.Namespace) -> int:
    if missing := [name for name in ("mujoco", "roboplan") if not find_spec(name)]:
        raise BadInput(
            f"the embedded simulator needs {' and '.join(missing)}, which the pip install brings; "
            "with ROS, use `ros2 launch planner_loop_ros gazebo.launch.py`"
        )
    scenario = load_scenario(arguments.scenario, arguments.seed)
    parameters = cell_parameters(scenario)
    for node in NODES if arguments.params else ():
        build_settings(parameters | read_parameters(arguments.params, node))
    display, looks_s = Display(arguments.json), []

    def show(status: TaskStatus) -> None:
        # The arm stands still at a look, so these moments tell one skill's motions from the next's.
        if status.kind == "look":
            looks_s.append(time.monotonic())
        display.progress(status)

    goal = RunTask.Goal(task=arguments.task or scenario.task)
    simulate = _in_one_process if arguments.fast else _on_the_graph
    result, truth = simulate(arguments, scenario, goal, display, show)
    goals = truth.get("goals", [])
    return display.result(
        result,
        sim_seconds=truth.get("sim_seconds", 0.0),
        gaps_seconds=gaps_s(goals, looks_s),
        first_motion_monotonic_s=goals[0]["received_steady_s"] if goals else None,
        truth=truth.get("centres", {}),
        collisions=truth.get("collisions", []),
        toppled=truth.get("toppled", []),
        grasps=truth.get("grasps", asdict(GraspCount())),
    )
