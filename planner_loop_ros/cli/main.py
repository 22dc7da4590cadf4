"""`planner-loop`. Exit status: 0 for done or success, 1 for any other outcome, 2 for bad input."""

import argparse
import importlib
import io
import sys
from typing import cast

from planner_loop_ros.core.errors import BadInput, Fault

COMMANDS = {
    "sim": "start the graph on the embedded simulator and run a scenario's task",
    "run": "give a task to a graph that is already running",
    "stop": "stop the running task, and the arm",
    "resume": "clear a latched stop and continue the last task",
    "doctor": "check a cell without moving the arm",
    "report": "write a run as one self-contained page",
    "perceive": "find the objects in saved images",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="planner-loop", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the command in use is imported, so that `stop` is quick.
        if sys.argv[1:2] == [name]:
            module = importlib.import_module(f"planner_loop_ros.cli.{name}")
            module.add_arguments(command)
    arguments = parser.parse_args()
    # A name that the terminal cannot show must not end a running task's client.
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        sys.exit(module.run(arguments))
    except KeyboardInterrupt:
        sys.exit(1)
    except (BadInput, Fault) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)


if __name__ == "__main__":
    main()
