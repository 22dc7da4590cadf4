"""The three nodes and the embedded cell as child processes, which never outlive their parent."""

import ctypes
import json
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from planner_loop_ros.config.parameter_files import NODES, Flat
from planner_loop_ros.core.errors import BadInput, Fault

CELL = "embedded_cell"
_PR_SET_PDEATHSIG = 1
_EXIT_S = 6.0
_LIBC = ctypes.CDLL(None)


def _end_with_parent() -> None:
    _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


class SimGraph:
    def __init__(
        self,
        folder: Path,
        environment: Mapping[str, str],
        parameters: Flat,
        cell_arguments: Sequence[str],
        params_file: Path | None = None,
        ros_arguments: Sequence[str] = (),
    ) -> None:
        self._folder, self._truth_file = folder, folder / "truth.json"
        # Small matrices gain nothing from threads, and four processes would each start a pool.
        self._environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **environment}
        self._environment["ROS_LOG_DIR"] = str(folder)
        cell_file = folder / "cell.yaml"
        parameters = {"state_file": str(folder / "skills.state")} | parameters
        cell_file.write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
        ros = ["--ros-args", *ros_arguments]
        files = [word for f in (cell_file, params_file) if f for word in ("--params-file", str(f))]
        self._arguments = {name: [*ros, *files] for name in NODES}
        own = ["--truth", str(self._truth_file), "--commands", "-"]
        self._arguments[CELL] = [*cell_arguments, *own, *ros]
        self.programs = {
            name: [sys.executable, "-m", f"planner_loop_ros.nodes.{name}"]
            for name in self._arguments
        }
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "SimGraph":
        for name in (CELL, *NODES):
            self.start(name)
        return self

    def __exit__(self, *_: object) -> None:
        # The nodes go first, so that the arm is still there to be stopped.
        self.end(NODES)
        self.end([CELL])

    def start(self, name: str) -> None:
        with (self._folder / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [*self.programs[name], *self._arguments[name]],
                env=self._environment,
                stdin=subprocess.PIPE if name == CELL else subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                bufsize=0,
                # Ctrl-C is for the parent, which stops the task before it ends the graph.
                start_new_session=True,
                preexec_fn=_end_with_parent,
            )

    def end(self, names: Iterable[str]) -> None:
        ending = [self.processes[name] for name in names]
        for process in ending:
            process.terminate()
        for process in ending:
            try:
                process.wait(_EXIT_S)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def log(self, name: str) -> str:
        return (self._folder / f"{name}.log").read_text(errors="replace")

    def check(self) -> None:
        """Raise, in its own words, if a process has ended."""
        for name, process in self.processes.items():
            if (status := process.poll()) is not None:
                last = self.log(name).strip().rpartition("\n")[2].removeprefix("error: ")
                if status == 2:
                    raise BadInput(last)
                raise Fault(f"the {name} process ended with status {status}: {last}")

    def command(self, line: str) -> None:
        """One of the cell's commands, such as `reset` or `camera frozen 3`."""
        pipe = self.processes[CELL].stdin
        assert pipe
        pipe.write(f"{line}\n".encode())

    def truth(self) -> dict[str, Any]:
        """The simulator's ground truth: now, or as it was when the cell ended."""
        cell = self.processes[CELL]
        if cell.poll() is None:
            self._truth_file.unlink(missing_ok=True)
            self.command("truth")
            while not self._truth_file.exists() and cell.poll() is None:
                time.sleep(0.005)
        return json.loads(self._truth_file.read_text())
