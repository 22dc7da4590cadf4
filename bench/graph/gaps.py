"""How long the arm waits between skills, on the real graph at real time.

python -m bench.graph.gaps [--backend roboplan|moveit] [--desks N] [--models FOLDER]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from planner_loop_ros.action import RunTask
from scipy import stats

from bench.gazebo import scenario_text
from bench.graph.cell import graph_of, node_processes
from bench.runners.retry_tree import PARAMETERS
from bench.suite import FIRST_REPORTED_SEED
from planner_loop_ros.cli.sim import gaps_s
from planner_loop_ros.journal.reader import read_run
from planner_loop_ros.sim.random_desks import scanned_desk, simple_desk
from planner_loop_ros.sim.scenario import Scenario

RUNNERS = {"ours": ({}, {}), "tree": (PARAMETERS, {"planner": "bench.graph.tree_node"})}


def clear(
    desk: Scenario, runner: str, backend: str
) -> tuple[list[float], list[float], list[float]]:
    """The gaps, the times between the stamps of the planner's frames, and the memory in MB."""
    results_s = []
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        print(scenario_text(desk), file=file, flush=True)
        with graph_of(Path(file.name), *RUNNERS[runner], backend) as (graph, client):
            result = client.run(
                RunTask.Goal(task=desk.task),
                lambda status: status.kind == "result" and results_s.append(time.monotonic()),
            )
            if result.outcome != "done":
                print(f"{runner}, seed {desk.seed}: {result.outcome}: {result.reason}")
            records = read_run(Path(result.journal)).records
            stamps = [record.data["stamp_s"] for record in records if record.kind == "look"]
            megabytes = sum(each.memory_info().rss for each in node_processes(graph)) / 1e6
            return gaps_s(graph.truth()["goals"], results_s), list(np.diff(stamps)), [megabytes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=("roboplan", "moveit"), default="roboplan")
    parser.add_argument("--desks", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=FIRST_REPORTED_SEED)
    parser.add_argument("--runners", nargs="+", choices=RUNNERS, default=list(RUNNERS))
    parser.add_argument("--models", type=Path, metavar="FOLDER", help="scans, in place of blocks")
    options = parser.parse_args()
    models = sorted(options.models.glob("*/model.xml")) if options.models else []
    for runner in options.runners:
        seeds = range(options.first_seed, options.first_seed + options.desks)
        desks = [scanned_desk(seed, models) if models else simple_desk(seed) for seed in seeds]
        runs = [clear(desk, runner, options.backend) for desk in desks]
        gaps, frames_s, megabytes = (np.concatenate(part) for part in zip(*runs, strict=True))
        ms = 1000 * gaps
        low, high = stats.quantile_test(ms).confidence_interval()
        print(
            f"{options.backend}, {runner}: {len(ms)} gaps, median {np.median(ms):.0f} ms "
            f"({low:.0f} to {high:.0f}), 95th percentile {np.quantile(ms, 0.95):.0f} ms"
            f"; the nodes hold at most {megabytes.max():.0f} MB"
            + (f"; frames at least {frames_s.min():.2f} s apart" if len(frames_s) else "")
        )


if __name__ == "__main__":
    main()
