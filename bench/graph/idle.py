"""The CPU that the three nodes take while they wait among busy sensors.

python -m bench.graph.idle [--seconds N]
"""

import argparse
import time

from bench.graph.cell import DEMO, graph_of, node_processes
from planner_loop_ros.config.parameter_files import NODES
from planner_loop_ros.sim.graph import CELL

_STARTING_S = 10.0
VARIANTS = {"ours": {}, "plain": {name: f"bench.graph.plain_node {name}" for name in NODES}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30.0)
    seconds = parser.parse_args().seconds
    for variant, modules in VARIANTS.items():
        modules = modules | {CELL: "bench.graph.busy_sensors"}
        with graph_of(DEMO, {"use_sim_time": False}, modules) as (graph, _):
            time.sleep(_STARTING_S)
            family = node_processes(graph)
            for process in family:
                process.cpu_percent()
            time.sleep(seconds)
            percent = sum(process.cpu_percent() for process in family)
            graph.check()
            late_s = graph.log(CELL).split()[-1]
        print(f"{variant}: {percent:.1f}% of a core; the sensors ended {late_s} s late")


if __name__ == "__main__":
    main()
