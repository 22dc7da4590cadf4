"""A first cell file, guessed from a graph. What only a ruler can tell is marked for measuring."""

import json
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

from planner_loop_ros.config.parameter_files import Flat
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.doctor import survey as kinds
from planner_loop_ros.doctor.survey import Graph, Survey, named

Entry = tuple[Any, str]
"""A value and its comment."""

_HEADER = """\
# A cell file for planner_loop_ros, guessed from a running graph. Settle each CHECK and MEASURE,
# then run `planner-loop doctor --params` on it. Metres and radians, in arm.base_frame.
/**:
  ros__parameters:
"""


def _best(graph: Graph, names: Sequence[str], *hints: str) -> str:
    """The name in the cell's namespace that has the earliest hints; relative if it can be."""
    prefix = graph.resolve("")

    def merit(name: str) -> tuple[int, ...]:
        return (name.startswith(prefix), *(hint in name for hint in hints), -len(name))

    return max(names, key=merit, default="").removeprefix(prefix)


def guess_names(graph: Graph) -> Flat:
    """The topics and actions; those that the graph lacks are left out."""
    images = [name for name in named(graph.topics, kinds.IMAGE) if "annotated" not in name]
    depths = [name for name in images if "depth" in name]
    colors = [name for name in images if name not in depths]
    color = _best(graph, colors, "color", "rgb", "image")
    beside_color = f"{color.rpartition('/')[0]}/camera_info"
    gripper = _best(graph, named(graph.actions, *kinds.GRIPPER_ACTIONS.values()))
    served = [offer.type for offer in graph.actions.get(graph.resolve(gripper), [])]
    guesses = {
        "camera.color_topic": color,
        "camera.depth_topic": _best(graph, depths, "aligned", "registered", "image"),
        "camera.info_topic": _best(graph, named(graph.topics, kinds.CAMERA_INFO), beside_color),
        "arm.joint_states_topic": _best(graph, named(graph.topics, kinds.JOINT_STATE)),
        "arm.controller_action": _best(
            graph, named(graph.actions, kinds.TRAJECTORY_ACTION), "scaled", "arm", "joint_traj"
        ),
        "gripper.action": gripper,
        "gripper.kind": next((k for k, t in kinds.GRIPPER_ACTIONS.items() if t in served), ""),
    }
    return {key: value for key, value in guesses.items() if value}


def _robot(urdf: str, survey: Survey, arm_topic: str) -> dict[str, Entry]:
    """The fingers are the outermost driven joint, and the arm is the chain that leads to them."""
    try:
        joints = ElementTree.fromstring(urdf or "<robot/>").findall("joint")
    except ElementTree.ParseError as error:
        raise BadInput(f"robot_description is not valid XML: {error}") from None

    def link(joint: ElementTree.Element, role: str) -> str:
        return next((each.get("link", "") for each in joint.findall(role)), "")

    by_child = {link(joint, "child"): joint for joint in joints}

    def chain(joint: ElementTree.Element) -> list[ElementTree.Element]:
        found = [joint]
        while len(found) <= len(joints) and link(found[0], "parent") in by_child:
            found.insert(0, by_child[link(found[0], "parent")])
        return [each for each in found if each.get("type") != "fixed"]

    driven = [j for j in joints if j.get("type") != "fixed" and j.find("mimic") is None]
    longest = max(map(chain, driven), key=len, default=[])
    followed = {mimic.get("joint") for joint in joints for mimic in joint.findall("mimic")}
    if len(longest) < 2 or not (
        longest[-1].get("type") == "prismatic" or longest[-1].get("name") in followed
    ):
        missing = "CHECK: found no robot_description with a gripper"
        names = ("arm.base_frame", "arm.tool_frame", "gripper.joint")
        return {"arm.joints": ([], missing)} | dict.fromkeys(names, ("", missing))
    *arm, finger = longest
    names_in_order, finger_name = [joint.attrib["name"] for joint in arm], finger.attrib["name"]
    limit = next((each.attrib for each in finger.findall("limit")), {})
    travel = [float(limit.get(end, 0)) for end in ("lower", "upper")]
    # Sliding fingers usually open as their joint grows, and hinged ones close.
    travel = travel if finger.get("type") == "prismatic" else travel[::-1]
    # A UR's first joint hangs on a helper link that is half a turn from base_link.
    base = "base_link" if link(arm[0], "parent") == "base_link_inertia" else link(arm[0], "parent")
    entries: dict[str, Entry] = {
        "arm.joints": (names_in_order, ""),
        "arm.base_frame": (base, "CHECK: its z must point up"),
        "arm.tool_frame": (link(finger, "parent"), "CHECK: its z must point along the approach"),
        "gripper.joint": (finger_name, ""),
        "gripper.joint_range": (travel, "CHECK: the joint's position when [closed, fully open]"),
        "gripper.command_range": (travel, "CHECK: the position to command for the same"),
    }
    heard = survey.joints.get(arm_topic, {})
    if heard.keys() >= set(names_in_order):
        now = [round(heard[name].latest[-1], 3) for name in names_in_order]
        entries["arm.look_poses"] = {"a_home": now}, "CHECK: where the arm stood"
    own = [topic for topic, names in survey.joints.items() if finger_name in names]
    if own and arm_topic not in own:
        entries["gripper.joint_states_topic"] = _best(survey.graph, own), ""
    return entries


def starter_cell(survey: Survey, urdf: str) -> str:
    guessed, defaults = guess_names(survey.graph), Settings()
    entries: dict[str, Entry] = {"use_sim_time": (survey.sim_time, "")}
    for key in (
        *("camera.color_topic", "camera.depth_topic", "camera.info_topic"),
        *("arm.controller_action", "arm.joint_states_topic", "gripper.action", "gripper.kind"),
    ):
        section, name = key.split(".")
        default = getattr(getattr(defaults, section), name)
        entries[key] = guessed.get(key, default), "" if key in guessed else "CHECK: none was found"
    entries |= _robot(urdf, survey, survey.graph.resolve(entries["arm.joint_states_topic"][0]))
    gripper, tray = defaults.gripper, {"at": [0.45, -0.3], "size": [0.25, 0.2], "rim": 0.02}
    entries |= {
        "camera.pose": ([], "CHECK: [x, y, z, qx, qy, qz, qw] of the optical frame; [] means TF"),
        "camera.on_wrist": (False, "CHECK"),
        "arm.group": ("", "CHECK: the arm's planning group in the SRDF"),
        "arm.tool_offset_m": (0.1, "MEASURE: from the tool frame to the ends of the fingers"),
        "arm.tool_yaw": (0.0, "CHECK: the turn about z that puts y along the fingers' travel"),
        "arm.speed": (defaults.arm.speed, "raise it once tasks run well"),
        "gripper.max_width_m": (gripper.max_width_m, "MEASURE: the gap when fully open"),
        "gripper.finger_length_m": (gripper.finger_length_m, "MEASURE: from the palm to the tips"),
        "gripper.force_n": (gripper.force_n, "CHECK"),
        "desk.at": (defaults.desk.at, "MEASURE: the centre of the region that tasks cover"),
        "desk.size": (defaults.desk.size, "MEASURE"),
        "desk.z": (defaults.desk.z, "MEASURE: the height of the table top"),
        "places.tray": (tray, "MEASURE: centre, inner size, height"),
    }
    return _HEADER + "".join(f"    {line}\n" for line in _lines(entries))


def _lines(entries: dict[str, Entry]) -> list[str]:
    sections: dict[str, list[str]] = {}
    for key, (value, comment) in entries.items():
        section, _, name = key.rpartition(".")
        line = f"{name}: {json.dumps(value)}" + (f"  # {comment}" if comment else "")
        sections.setdefault(section, [f"{section}:"] if section else []).append(
            f"  {line}" if section else line
        )
    return [line for lines in sections.values() for line in lines]
