"""The real graph with default parameters, and chosen programs in some of its roles."""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import psutil

from planner_loop_ros.cli.client import PlannerClient
from planner_loop_ros.config.parameter_files import NODES, Flat
from planner_loop_ros.sim.cell_settings import cell_parameters
from planner_loop_ros.sim.graph import SimGraph
from planner_loop_ros.sim.scenario import load_scenario
from test.graph.rig import private_graph

DEMO = Path("config/scenarios/clear_desk.yaml")
ROS_WORKSPACE = Path("build/ros/install/setup.bash")
"""Left by `make test-ros`."""


def node_processes(graph: SimGraph) -> list[psutil.Process]:
    """The three nodes and the motion planner's process."""
    nodes = [psutil.Process(graph.processes[name].pid) for name in NODES]
    return nodes + [child for node in nodes for child in node.children()]


@contextmanager
def graph_of(
    scenario: Path, parameters: Flat, modules: Mapping[str, str], backend: str = "roboplan"
) -> Iterator[tuple[SimGraph, PlannerClient]]:
    """With MoveIt, the skills node runs on the ROS installation, and the rest on this Python."""
    with private_graph() as environment, tempfile.TemporaryDirectory() as folder:
        flat = cell_parameters(load_scenario(scenario)) | {"journal.directory": folder}
        flat |= {"motion.backend": backend, "watchdog.startup_s": 60.0} | parameters
        graph = SimGraph(Path(folder), environment, flat, [str(scenario)])
        for name, module in modules.items():
            graph.programs[name] = [sys.executable, "-m", *module.split()]
        if backend == "moveit":
            # Without the safe path, the source tree would hide the workspace's package.
            script = 'source "$0" && PYTHONSAFEPATH=1 exec python3 "$@"'
            graph.programs["skills"][:1] = ["bash", "-c", script, str(ROS_WORKSPACE)]
        with graph, PlannerClient("", 90, int(os.environ["ROS_DOMAIN_ID"])) as client:
            client.check = graph.check
            yield graph, client
