"""The scenario's robot for Gazebo, from its ROS description package."""

import itertools
import xml.etree.ElementTree as ET
from dataclasses import replace
from pathlib import Path
from typing import Any

import xacro

from planner_loop_ros.config.share import share_dir
from planner_loop_ros.config.yaml_file import read_yaml
from planner_loop_ros.core.declared import build
from planner_loop_ros.launching.moveit_config import package_file
from planner_loop_ros.motion.hardware import ArmSettings, GripperSettings
from planner_loop_ros.sim.gazebo.sdf import element, words
from planner_loop_ros.sim.gazebo.world import camera_sensor
from planner_loop_ros.sim.robots import OPTICAL_FRAME, SimulatedRobot, cell_config, start_positions
from planner_loop_ros.sim.scenario import Scenario

CONTROLLERS = ("joint_state_broadcaster", "arm_controller", "gripper_controller")
_FINGER_SLACK_M = 0.002
_STUD_M, _STUD_APART_M, _STUDS_BACK_M = 0.0015, 0.011, (0.003, 0.014)
"""A fingertip's four studs: their height, their spacing across, and their rows from the tip."""


def sources(scenario: Scenario) -> dict[str, Any]:
    return read_yaml(share_dir() / "config" / "gazebo" / "robots.yaml")[scenario.robot]


def load_robot(scenario: Scenario) -> SimulatedRobot:
    """The same arm, hand and camera as in MuJoCo, as a driver would describe them."""
    cell, source = cell_config(scenario.robot, scenario.camera), sources(scenario)
    arm = replace(build(ArmSettings, cell["parameters"]["arm"]), group=source["group"])
    urdf, srdf = (
        ET.fromstring(
            xacro.process_file(package_file(source[key]), mappings=source["args"]).toxml()
        )
        for key in ("urdf", "srdf")
    )
    hand_links = [name for name in cell["hand_links"] if urdf.findall(f"link[@name='{name}']")]
    for file in (*cell.get("attach", ()), *cell["camera"].get("attach", ())):
        text = (share_dir() / "config" / "robots" / file).read_text()
        attachment = ET.fromstring(text.replace("$tool", arm.tool_frame))
        for link in attachment.findall("link[collision]"):
            hand_links.append(link.attrib["name"])
            ET.SubElement(link, "visual").extend(link.findall("collision/*"))
        urdf.extend(attachment)
    for one, other in itertools.combinations(hand_links, 2):
        ET.SubElement(srdf, "disable_collisions", link1=one, link2=other, reason="Never")
    if not urdf.findall("link[@name='world']"):
        ET.SubElement(urdf, "link", name="world")
        mount = ET.SubElement(urdf, "joint", name="base_mount", type="fixed")
        ET.SubElement(mount, "parent", link="world")
        ET.SubElement(mount, "child", link=arm.base_frame)
        srdf[:] = [entry for entry in srdf if entry.tag != "virtual_joint"]
    gripper = build(GripperSettings, cell["parameters"]["gripper"])
    (follower,) = urdf.findall("joint[mimic]")
    robot = SimulatedRobot(
        urdf="",
        srdf=ET.tostring(srdf, encoding="unicode"),
        arm=arm,
        gripper=gripper,
        finger_joints=(gripper.joint, follower.attrib["name"]),
        camera_pose=tuple(cell["parameters"]["camera"].get("pose", ())),
        camera_fovy_deg=cell["camera"]["fovy_deg"],
    )
    start = start_positions(scenario, replace(robot, urdf=ET.tostring(urdf, encoding="unicode")))
    urdf.append(_ros2_control(robot, start))
    return replace(robot, urdf=ET.tostring(urdf, encoding="unicode"))


def _ros2_control(robot: SimulatedRobot, start: tuple[float, ...]) -> ET.Element:
    system = ET.Element("ros2_control", name="gazebo", type="system")
    element(system, "hardware/plugin", "gz_ros2_control/GazeboSimSystem")
    (driven, follower), opened = robot.finger_joints, robot.gripper.joint_range[1]
    joints = [(name, at, "position") for name, at in zip(robot.arm.joints, start, strict=True)]
    # Fingers driven by position let an object drift out; the follower is driven by its <mimic>.
    for name, at, command in (*joints, (driven, opened, "effort"), (follower, opened, "")):
        joint = ET.SubElement(system, "joint", name=name)
        if command:
            ET.SubElement(joint, "command_interface", name=command)
        position = ET.SubElement(joint, "state_interface", name="position")
        ET.SubElement(position, "param", name="initial_value").text = str(at)
        ET.SubElement(joint, "state_interface", name="velocity")
    return system


def controller_parameters(robot: SimulatedRobot) -> dict[str, Any]:
    parameters = read_yaml(share_dir() / "config" / "gazebo" / "controllers.yaml")
    parameters["/**/arm_controller"]["ros__parameters"]["joints"] = list(robot.arm.joints)
    gripper = parameters["/**/gripper_controller"]["ros__parameters"]
    gripper["joint"] = robot.gripper.joint
    gripper["gains"] = {robot.gripper.joint: gripper["gains"]["finger"]}
    return parameters


def finger_links(robot: SimulatedRobot) -> list[str]:
    urdf = ET.fromstring(robot.urdf)
    return [
        urdf.findall(f"joint[@name='{name}']/child")[0].attrib["link"]
        for name in robot.finger_joints
    ]


def spawned_urdf(
    scenario: Scenario, robot: SimulatedRobot, controllers: Path, namespace: str
) -> str:
    """What Gazebo simulates: quick to draw without a GPU, and with fingers that grip."""
    urdf = ET.fromstring(robot.urdf)
    for mesh in urdf.iter("mesh"):
        mesh.set("filename", f"file://{package_file(mesh.attrib['filename'])}")
    for link in urdf.findall("link[collision]"):
        link[:] = [part for part in link if part.tag != "visual"]
        for collision in link.findall("collision"):
            visual = ET.SubElement(link, "visual")
            visual.extend(collision)
            ET.SubElement(ET.SubElement(visual, "material", name="shell"), "color").set(
                "rgba", "0.88 0.88 0.9 1"
            )
    # The base stands on the table, and that contact would be solved anew at every step.
    for link in urdf.findall("link[collision]"):
        if link.attrib["name"].startswith(robot.arm.base_frame):
            link[:] = [part for part in link if part.tag != "collision"]
    for joint, name, side in zip(robot.finger_joints, finger_links(robot), (1, -1), strict=True):
        _make_finger(urdf, joint, name, side, robot.gripper, sources(scenario)["finger_reach_m"])
    if not robot.camera_pose:
        mount = ET.SubElement(urdf, "gazebo", reference=OPTICAL_FRAME)
        mount.append(camera_sensor(robot.camera_fovy_deg))
    plugin = element(urdf, "gazebo/plugin")
    plugin.set("filename", "gz_ros2_control-system")
    plugin.set("name", "gz_ros2_control::GazeboSimROS2ControlPlugin")
    element(plugin, "parameters", controllers)
    element(plugin, "position_proportional_gain", 0.5)
    element(plugin, "ros/namespace", namespace)
    return ET.tostring(urdf, encoding="unicode")


def _make_finger(
    urdf: ET.Element, joint_name: str, name: str, side: int, hand: GripperSettings, reach_m: float
) -> None:
    (link,) = urdf.findall(f"link[@name='{name}']")
    (joint,) = urdf.findall(f"joint[@name='{joint_name}']")
    link[:] = [part for part in link if part.tag not in ("collision", "inertial")]
    breadth_m, thickness_m = hand.finger_size_m
    body = ET.SubElement(link, "collision")
    ET.SubElement(body, "origin", xyz=words(0, side * (thickness_m + _STUD_M) / 2, reach_m / 2))
    element(body, "geometry/box").set("size", words(breadth_m, thickness_m - _STUD_M, reach_m))
    # Two flat faces can meet in one computed contact, about which the object then swings.
    for x, back_m in itertools.product((-_STUD_APART_M / 2, _STUD_APART_M / 2), _STUDS_BACK_M):
        stud = ET.SubElement(link, "collision")
        ET.SubElement(stud, "origin", xyz=words(x, side * 2 * _STUD_M, reach_m - back_m))
        element(stud, "geometry/sphere").set("radius", str(2 * _STUD_M))
    inertial = ET.SubElement(link, "inertial")
    ET.SubElement(inertial, "mass", value="0.1")
    ET.SubElement(
        inertial, "inertia", ixx="3e-5", iyy="3e-5", izz="1e-5", ixy="0", ixz="0", iyz="0"
    )
    friction = ET.SubElement(urdf, "gazebo", reference=name)
    element(friction, "mu1", 1.5)
    element(friction, "mu2", 1.5)
    # The physics engine locks a joint that rests on its limit.
    joint[:] = [part for part in joint if part.tag not in ("limit", "dynamics")]
    low, high = hand.joint_range[0] - _FINGER_SLACK_M, hand.joint_range[1] + _FINGER_SLACK_M
    ET.SubElement(joint, "limit", lower=str(low), upper=str(high), effort="500", velocity="2")
    ET.SubElement(joint, "dynamics", damping="200")
