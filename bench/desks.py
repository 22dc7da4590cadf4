"""Random desks through the real loop, skills and perception, judged by simulator ground truth.

python -m bench.desks {plain,slip,cluttered} [--first SEED] [--count N]
"""

import argparse
from collections import Counter

from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.sim.random_desks import cluttered_desk, simple_desk
from planner_loop_ros.sim.scenario import Faults

DESKS = {
    "plain": simple_desk,
    "slip": lambda seed: simple_desk(seed, Faults(slip=0.3)),
    "cluttered": cluttered_desk,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("desk", choices=DESKS)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--count", type=int, default=50)
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    objects = seconds = 0.0
    for seed in range(arguments.first, arguments.first + arguments.count):
        scenario = DESKS[arguments.desk](seed)
        with Cell(scenario) as cell:
            episode = Episode(cell, scenario)
            ending = episode.run()
            cell.advance(0.5)
            left = cell.truth().not_cleared(episode.settings)
        verdict = "FALSE done" if left and ending.outcome == "done" else str(ending.outcome)
        tally[verdict] += 1
        objects, seconds = objects + len(scenario.objects) - len(left), seconds + ending.seconds
        if verdict != "done":
            print(f"seed {seed}: {verdict}: {ending.reason}; really left: {left}", flush=True)
    print(dict(tally), f"{60 * objects / seconds:.1f} objects a simulated minute")


if __name__ == "__main__":
    main()
