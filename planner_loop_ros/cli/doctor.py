"""`planner-loop doctor`."""

import argparse
import json
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import cv2

from planner_loop_ros.cli.display import Display
from planner_loop_ros.config.parameter_files import NODES, Flat, build_settings, read_parameters
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.doctor.examination import Examination
from planner_loop_ros.doctor.findings import Diagnosis, Level
from planner_loop_ros.doctor.starter import guess_names, starter_cell
from planner_loop_ros.nodes.drivers.camera_feed import decoder
from planner_loop_ros.nodes.surveyor import Surveyor

_FROM_THE_LAUNCH = ("robot_description", "use_sim_time")


def _seconds(text: str) -> float:
    if not 0.1 <= (value := float(text)) <= 120:
        raise argparse.ArgumentTypeError(f"{text} is not from 0.1 to 120 seconds")
    return value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--params",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="the cell's file, and any that override it; by default the running nodes' parameters",
    )
    source.add_argument(
        "--write-cell", type=Path, metavar="FILE", help="write a starter cell file from the graph"
    )
    parser.add_argument("--namespace", default="", help="the cell's ROS namespace")
    parser.add_argument("--image", type=Path, metavar="FILE.png", help="for the annotated frame")
    for name, default, purpose in (
        ("--wait", 5.0, "for a topic, action or transform to appear"),
        ("--listen", 2.0, "to measure rates and ages over"),
    ):
        parser.add_argument(name, type=_seconds, default=default, metavar="SECONDS", help=purpose)
    parser.add_argument("--json", action="store_true", help="print the findings as one JSON object")


def _write_cell(arguments: argparse.Namespace, surveyor: Surveyor) -> int:
    graph = surveyor.discover()
    if not (names := guess_names(graph)):
        raise Fault(
            "found no camera, joints or controller; start the drivers, on this ROS_DOMAIN_ID"
        )
    survey = surveyor.listen(build_settings(names), "/clock" in graph.topics, arguments.listen)
    text, path = starter_cell(survey, surveyor.description(graph)), arguments.write_cell
    try:
        with path.open("x") as file:
            file.write(text)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    print(f"wrote {path}; settle each CHECK and MEASURE in it, then check it with --params")
    return 0


def _parameters(given: Flat | None, surveyor: Surveyor) -> Flat:
    graph = surveyor.discover(
        lambda graph: (
            (given or {}).get("robot_description")
            or any(graph.resolve(node) in graph.nodes for node in NODES)
            or (given and graph.resolve("robot_description") in graph.topics)
        )
    )
    running = surveyor.running_parameters(graph)
    if given is None and not running:
        raise BadInput(
            f"the nodes are not running in namespace {graph.namespace}; name the cell's file with "
            "--params FILE, or start one with --write-cell FILE"
        )
    flat = running
    if given is not None:
        flat = {key: running[key] for key in _FROM_THE_LAUNCH if key in running} | given
    return flat | {
        "robot_description": flat.get("robot_description") or surveyor.description(graph)
    }


def _decode(settings: Settings, message: Any) -> Any:
    try:
        return decoder(settings.decoder)(message)
    except ImportError as error:
        raise Fault(
            f"{error.name} is not installed; `decoder` is cv_bridge on ROS, and rosbags with pip"
        ) from None


def _save(picture: Any, path: Path | None) -> Path:
    data = cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
    path = path or Path(tempfile.mkdtemp(prefix="planner-loop-")) / "doctor.png"
    try:
        path.write_bytes(data)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    return path


def _show(finding: Diagnosis, display: Display) -> None:
    display.say(f"{finding.level:4}  {finding.subject:14}  {finding.text}")
    if finding.fix:
        display.say(f"{'':20}  fix: {finding.fix}")


def run(arguments: argparse.Namespace) -> int:
    given: Flat = {}
    for path in arguments.params:
        given |= read_parameters(path, "planner", arguments.namespace)
    build_settings(given)  # A mistake in the file is told before any wait.
    if arguments.write_cell and arguments.write_cell.exists():
        raise BadInput(f"{arguments.write_cell} exists; name a new file")
    if arguments.image and arguments.image.suffix.lower() != ".png":
        raise BadInput(f"the image {arguments.image} must end in .png")
    display, findings = Display(arguments.json), []
    with Surveyor(arguments.namespace, arguments.wait) as surveyor:
        if arguments.write_cell:
            return _write_cell(arguments, surveyor)
        flat = _parameters(given if arguments.params else None, surveyor)
        settings = build_settings(flat)
        survey = surveyor.listen(settings, bool(flat.get("use_sim_time")), arguments.listen)
        examination = Examination(
            settings, survey, partial(surveyor.locate, settings), partial(_decode, settings)
        )
        for finding in examination.findings():
            findings.append(finding)
            _show(finding, display)
    image = "" if (picture := examination.picture()) is None else _save(picture, arguments.image)
    if image:
        display.say(f"annotated frame: {image}")
    levels = [finding.level for finding in findings]
    failures, warnings = levels.count(Level.FAIL), levels.count(Level.WARN)
    display.say(f"{failures} failed, {warnings} to look at; nothing was moved")
    if arguments.json:
        fields = {"ok": not failures, "findings": list(map(asdict, findings)), "image": str(image)}
        print(json.dumps(fields))
    return 1 if failures else 0
