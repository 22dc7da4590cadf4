"""The simulated robots: their URDF, their SRDF, and the parameters that tell the nodes of them."""

import importlib.metadata
import itertools
import xml.etree.ElementTree as ET
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from planner_loop_ros.config.share import share_dir
from planner_loop_ros.config.yaml_file import read_yaml
from planner_loop_ros.core.declared import build
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.hardware import ArmSettings, GripperSettings
from planner_loop_ros.sim.scenario import Scenario

IMAGE_SIZE = (640, 480)
OPTICAL_FRAME = "camera_optical_frame"
_PACKAGE_URL = "package://example-robot-data/robots"


@dataclass(frozen=True)
class SimulatedRobot:
    urdf: str
    """Collision geometry only, with absolute mesh paths; the root link is the base frame."""
    srdf: str
    arm: ArmSettings
    gripper: GripperSettings
    finger_joints: tuple[str, str]
    """The driven joint and the one that mimics it."""
    camera_pose: tuple[float, ...]
    """As `camera.pose`; empty on the wrist, where the camera is the link `OPTICAL_FRAME`."""
    camera_fovy_deg: float


def load_robot(scenario: Scenario, models_dir: Path | None = None) -> SimulatedRobot:
    """`models_dir` is example-robot-data's `robots` folder; by default that of its wheel."""
    if models_dir is None:
        wheel = importlib.metadata.distribution("example-robot-data")
        models_dir = Path(str(wheel.locate_file("cmeel.prefix/share/example-robot-data/robots")))
    return _robot(scenario.robot, scenario.camera, models_dir)


def start_positions(scenario: Scenario, robot: SimulatedRobot) -> tuple[float, ...]:
    """Where the arm's joints are when the scenario begins."""
    if not scenario.arm_at:
        return robot.arm.look_poses[min(robot.arm.look_poses)]
    if len(scenario.arm_at) != len(robot.arm.joints):
        raise BadInput(
            f"arm_at has {len(scenario.arm_at)} values; "
            f"the {scenario.robot} has {len(robot.arm.joints)} joints"
        )
    urdf = ET.fromstring(robot.urdf)
    for joint, position in zip(robot.arm.joints, scenario.arm_at, strict=True):
        (limit,) = urdf.findall(f"joint[@name='{joint}']/limit")
        low, high = float(limit.attrib["lower"]), float(limit.attrib["upper"])
        if not low <= position <= high:
            raise BadInput(f"arm_at puts {joint} at {position}; its limits are {low} to {high}")
    return scenario.arm_at


def node_parameters(scenario: Scenario) -> dict[str, Any]:
    """What a user would write in the cell's YAML, nested: nothing of objects, faults or events."""
    parameters = cell_config(scenario.robot, scenario.camera)["parameters"]
    for key in ("places", "obstacles", "no_pick"):
        for name, entry in getattr(scenario, key).items():
            parameters.setdefault(key, {})[name] = {
                field: [float(x) for x in value] if isinstance(value, tuple) else float(value)
                for field, value in asdict(entry).items()
            }
    if scenario.clear_into:
        parameters["clear_into"] = scenario.clear_into
    return parameters


def _config_file(name: str) -> Path:
    return share_dir() / "config" / "robots" / name


def cell_config(robot: str, camera: str) -> dict[str, Any]:
    """The robot's file in config/robots, with the camera mount's merged in."""
    cell = read_yaml(_config_file(f"{robot}.yaml"))
    mount = read_yaml(_config_file("cameras.yaml"))[camera]
    cell["parameters"] |= mount["parameters"]
    cell["parameters"]["arm"]["look_poses"] = cell["look_poses"][camera]
    return cell | {"camera": mount}


@cache
def _robot(name: str, camera: str, models_dir: Path) -> SimulatedRobot:
    cell = cell_config(name, camera)
    arm = build(ArmSettings, cell["parameters"]["arm"])
    urdf = ET.parse(models_dir / cell["urdf"]).getroot()
    hand_links = list(cell["hand_links"])
    for file in (*cell.get("attach", ()), *cell["camera"].get("attach", ())):
        attachment = ET.fromstring(_config_file(file).read_text().replace("$tool", arm.tool_frame))
        hand_links += [link.attrib["name"] for link in attachment.findall("link[collision]")]
        urdf.extend(attachment)
    _strip(urdf, arm.base_frame, models_dir)
    gripper = build(GripperSettings, cell["parameters"]["gripper"])
    (follower,) = urdf.findall("joint[mimic]")
    packaged = ET.parse(models_dir / cell["srdf"]).findall("disable_collisions")
    never_collide = [(pair.attrib["link1"], pair.attrib["link2"]) for pair in packaged]
    return SimulatedRobot(
        urdf=ET.tostring(urdf, encoding="unicode"),
        srdf=_srdf(urdf, arm, [*never_collide, *itertools.combinations(hand_links, 2)]),
        arm=arm,
        gripper=gripper,
        finger_joints=(gripper.joint, follower.attrib["name"]),
        camera_pose=tuple(cell["parameters"]["camera"].get("pose", ())),
        camera_fovy_deg=cell["camera"]["fovy_deg"],
    )


def _strip(urdf: ET.Element, base_frame: str, models_dir: Path) -> None:
    """Leave the links from the base frame on, with their inertia and collision geometry."""
    for joint in urdf.findall(f"joint/child[@link='{base_frame}']/.."):
        (parent,) = joint.findall("parent")
        urdf.remove(joint)
        urdf.remove(*urdf.findall(f"link[@name='{parent.attrib['link']}']"))
    urdf[:] = [element for element in urdf if element.tag in ("link", "joint")]
    for link in urdf.findall("link"):
        link[:] = [element for element in link if element.tag != "visual"]
    for mesh in urdf.iter("mesh"):
        mesh.set("filename", mesh.attrib["filename"].replace(_PACKAGE_URL, str(models_dir)))


def _srdf(urdf: ET.Element, arm: ArmSettings, never_collide: list[tuple[str, str]]) -> str:
    srdf = ET.Element("robot", name=urdf.attrib["name"])
    group = ET.SubElement(srdf, "group", name=arm.group)
    ET.SubElement(group, "chain", base_link=arm.base_frame, tip_link=arm.tool_frame)
    for one, other in sorted({tuple(sorted(pair)) for pair in never_collide}):
        ET.SubElement(srdf, "disable_collisions", link1=one, link2=other, reason="Never")
    ET.indent(srdf)
    return ET.tostring(srdf, encoding="unicode")
