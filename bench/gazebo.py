"""Clears varied desks through gazebo.launch.py, and judges each run by Gazebo's own poses.

In a sourced ROS workspace: python3 bench/gazebo.py [--runs 20] [--robot ur5] [--camera wrist]
With `--models FOLDER`, each desk has five of the scans at FOLDER/*/model.xml.
"""

import argparse
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import count, islice
from pathlib import Path

import yaml

from planner_loop_ros.sim.gazebo.poses import not_cleared
from planner_loop_ros.sim.random_desks import SCANS_PER_DESK, scanned_desk, simple_desk
from planner_loop_ros.sim.scenario import Scenario, SceneObject

OBJECTS = 3
_TASK_EXITED = re.compile(r"\[task-\d+\]: process has")
_RESULT = re.compile(r"\[task-\d+\] (\w+: .* s\))\n")


def scenario_text(scenario: Scenario) -> str:
    def entry(item: SceneObject) -> dict[str, object]:
        keys = ("model",) if item.model else ("shape", "size", "color")
        return {key: getattr(item, key) for key in ("name", "at", "yaw", *keys)}

    data = {key: asdict(scenario)[key] for key in ("task", "robot", "camera", "places")}
    return yaml.safe_dump(data | {"objects": [entry(item) for item in scenario.objects]})


def desks(first_seed: int, models: list[Path]) -> Iterator[Scenario]:
    for seed in count(first_seed):
        if models:
            yield scanned_desk(seed, models)
        elif len((desk := simple_desk(seed)).objects) >= OBJECTS:
            yield replace(desk, objects=desk.objects[:OBJECTS])


def run(scenario: Scenario, log: Path) -> tuple[str, list[str]]:
    """The task's last line, and the objects that are not in the tray."""
    (file := log.with_suffix(".yaml")).write_text(scenario_text(scenario))
    command = ["ros2", "launch", "planner_loop_ros", "gazebo.launch.py", "headless:=true"]
    command += [f"scenario:={file}", f"task:={scenario.task}"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as launch:
        try:
            while launch.poll() is None and not _TASK_EXITED.search(log.read_text()):
                time.sleep(0.5)
            if launch.poll() is not None or not (ended := _RESULT.search(log.read_text())):
                return f"no result; see {log}", [item.name for item in scenario.objects]
            domain = re.findall(r"ROS_DOMAIN_ID=(\d+)", log.read_text())[0]
            partition = {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"planner_loop_{domain}"}
            return ended[1], list(not_cleared(scenario, os.environ | partition))
        finally:
            launch.send_signal(signal.SIGINT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--robot", choices=("panda", "ur5"), default="panda")
    parser.add_argument("--camera", choices=("fixed", "wrist"), default="fixed")
    parser.add_argument("--models", type=Path, metavar="FOLDER", help="scans, in place of blocks")
    arguments = parser.parse_args()
    models = sorted(arguments.models.glob("*/model.xml")) if arguments.models else []
    if arguments.models and len(models) < SCANS_PER_DESK:
        parser.error(f"{arguments.models} needs {SCANS_PER_DESK} folders with a model.xml")
    # A background job ignores SIGINT, and so would each launch, which is stopped by it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    logs, cleared, false_done = Path(tempfile.mkdtemp(prefix="gazebo_bench_")), 0, 0
    for desk in islice(desks(arguments.first_seed, models), arguments.runs):
        scenario = replace(desk, robot=arguments.robot, camera=arguments.camera)
        started_s = time.monotonic()
        ending, left = run(scenario, logs / f"{desk.seed}.log")
        done = ending.startswith("done:")
        cleared, false_done = cleared + (done and not left), false_done + (done and bool(left))
        took_s = time.monotonic() - started_s
        print(f"seed {desk.seed}: {ending}; left: {left or 'nothing'}; {took_s:.0f} s", flush=True)
    print(f"cleared {cleared} of {arguments.runs}; false done: {false_done}; logs: {logs}")


if __name__ == "__main__":
    main()
