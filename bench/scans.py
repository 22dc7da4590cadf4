"""Desks of five scanned objects, judged by ground truth.

python -m bench.scans FOLDER [--part tuning|held-out|all] [--first-seed N] [--count N]

FOLDER holds one folder for each object, with its model.xml. Every third, by name, is held out.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np

from bench.timed_episode import TimedCell, TimedEpisode
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.perception.observer import Observer
from planner_loop_ros.sim.random_desks import scanned_desk

_SETTLING_S = 1.0


def models(folder: Path, part: str) -> list[Path]:
    paths = sorted(folder.glob("*/model.xml"))
    held_out = paths[1::3]
    return {"all": paths, "held-out": held_out}.get(part) or sorted({*paths} - {*held_out})


def time_looks(looks: list[tuple[float, int]]) -> None:
    """From here on, note each look's CPU seconds and how many objects it counts."""
    observe = Observer.observe

    def timed(*arguments):
        started_s = time.process_time()
        look = observe(*arguments)
        looks.append((time.process_time() - started_s, len(look.objects)))
        return look

    Observer.observe = timed


def run_desk(scenario, looks: list[tuple[float, int]], verbose: bool) -> Counter[str]:
    first = len(looks)
    with TimedCell(scenario) as cell:
        episode = TimedEpisode(cell, {}, max_picks=np.inf)
        ending = episode.run(
            lambda now: verbose and print(f"{cell.time_s:6.2f} {now.kind:8} {now.text}")
        )
        seconds = cell.time_s
        cell.advance(_SETTLING_S)
        truth = cell.truth()
    left, done = truth.not_cleared(episode.settings), ending.outcome == Outcome.DONE
    tally = Counter(
        {
            "desks": 1,
            "done": done,
            "false done": done and bool(left),
            "desks with a collision": bool(truth.collisions),
            "desks with something toppled": bool(truth.toppled),
            "latched stops": bool(episode.store.latch),
            "first look counted right": looks[first][1] == len(scenario.objects),
            "grasps tried": truth.grasps.tried,
            "grasps held": truth.grasps.held,
            "calls": ending.skill_calls,
            "objects cleared": len(scenario.objects) - len(left),
            "seconds": seconds,
        }
    )
    if verbose or not done or left or truth.collisions or truth.toppled:
        names = ", ".join(item.name for item in scenario.objects)
        print(f"seed {scenario.seed} ({names}): {ending.outcome}: {ending.reason}")
        print(f"  left {left}; toppled {truth.toppled}; {truth.collisions}", flush=True)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("tuning", "held-out", "all"), default="all")
    parser.add_argument("--first-seed", type=int, default=10_000)
    parser.add_argument("--count", type=int, default=100)
    given, looks, total = parser.parse_args(), [], Counter()
    time_looks(looks)
    for seed in range(given.first_seed, given.first_seed + given.count):
        scenario = scanned_desk(seed, models(given.folder, given.part))
        total.update(run_desk(scenario, looks, verbose=given.count == 1))
    for name, count in total.items():
        print(f"{name}: {count:.0f}")
    median, high = np.percentile([cpu_s for cpu_s, _ in looks], (50, 95)) * 1000
    print(f"CPU for a look: median {median:.0f} ms, 95th percentile {high:.0f} ms")


if __name__ == "__main__":
    main()
