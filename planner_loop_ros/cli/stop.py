"""`planner-loop stop`."""

import argparse

from planner_loop_ros.cli.client import PlannerClient, add_graph_arguments

add_arguments = add_graph_arguments


def run(arguments: argparse.Namespace) -> int:
    with PlannerClient(arguments.namespace, arguments.wait) as client:
        print(client.stop())
    return 0
