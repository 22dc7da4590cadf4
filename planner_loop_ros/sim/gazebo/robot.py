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
from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.launching.moveit_config import package_file
from planner_loop_ros.motion.hardware import ArmSettings, GripperSettings
from planner_loop_ros.sim.gazebo.sdf import element, words
from planner_loop_ros.sim.gazebo.world import camera_sensor
from planner_loop_ros.sim.robots import OPTICAL_FRAME, SimulatedRobot, cell_config, start_positions
from planner_loop_ros.sim.scenario import Scenario

CONTROLLERS = ("joint_state_broadcaster", "arm_controller", "gripper_controller")
_FINGER_SLACK_M = 0.002
_PAD_M, _STUD_RADIUS_M = 0.003, 0.002
"""How far a finger's hard face is behind its nominal one, and the size of the studs in between."""
_STUDS_M = (
    *((across, back) for across in (-0.007, 0.0, 0.007) for back in (0.002, 0.017)),
    *((across, 0.008) for across in (-0.006, 0.006)),
)
"""Each stud's place across a finger, and back from its tip."""
# Of a joint's force, the physics engine passes only m / (m + damping dt + stiffness dt^2) on to a
# contact. So these parts are heavy, which makes that a fifth for a stud and half for a finger.
_STUD_N_M, _STUD_N_S_M, _STUD_KG = 30_000, 3, 0.03
_FINGER_N_S_M, _FINGER_KG = 150, 0.4
_STUD_PROUD_M = 0.0008
"""Of the nominal face. A grasp presses them back by about as much."""
_FRICTION = 1.5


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
    ET.SubElement(body, "origin", xyz=words(0, side * (thickness_m + _PAD_M) / 2, reach_m / 2))
    element(body, "geometry/box").set("size", words(breadth_m, thickness_m - _PAD_M, reach_m))
    for x, back_m in _STUDS_M:
        _add_stud(urdf, name, (x, side * (_STUD_RADIUS_M - _STUD_PROUD_M), reach_m - back_m))
    _add_mass_and_friction(urdf, link, _FINGER_KG, (1e-4, 1e-4, 4e-5))
    # The physics engine locks a joint that rests on its limit.
    joint[:] = [part for part in joint if part.tag not in ("limit", "dynamics")]
    low, high = hand.joint_range[0] - _FINGER_SLACK_M, hand.joint_range[1] + _FINGER_SLACK_M
    ET.SubElement(joint, "limit", lower=str(low), upper=str(high), effort="500", velocity="2")
    ET.SubElement(joint, "dynamics", damping=str(_FINGER_N_S_M))


def _add_stud(urdf: ET.Element, finger: str, at: Vec3) -> None:
    """On a spring, as part of a rubber pad. Gazebo has no twisting friction, and a rigid finger
    meets a curved object in one point, about which that then swings.
    """
    name = f"{finger}_stud_{len(urdf)}"
    link = ET.SubElement(urdf, "link", name=name)
    element(link, "collision/geometry/sphere").set("radius", str(_STUD_RADIUS_M))
    _add_mass_and_friction(urdf, link, _STUD_KG, (1e-6,) * 3)
    joint = ET.SubElement(urdf, "joint", name=f"{name}_spring", type="prismatic")
    ET.SubElement(joint, "parent", link=finger)
    ET.SubElement(joint, "child", link=name)
    ET.SubElement(joint, "origin", xyz=words(*at))
    ET.SubElement(joint, "axis", xyz="0 1 0")
    ET.SubElement(joint, "limit", lower="-1", upper="1", effort="1000", velocity="100")
    ET.SubElement(joint, "dynamics", damping=str(_STUD_N_S_M))
    spring = ET.SubElement(urdf, "gazebo", reference=f"{name}_spring")
    element(spring, "springStiffness", _STUD_N_M)
    element(spring, "springReference", 0)


def _add_mass_and_friction(urdf: ET.Element, link: ET.Element, kg: float, inertia: Vec3) -> None:
    inertial = ET.SubElement(link, "inertial")
    ET.SubElement(inertial, "mass", value=str(kg))
    ixx, iyy, izz = map(str, inertia)
    ET.SubElement(inertial, "inertia", ixx=ixx, iyy=iyy, izz=izz, ixy="0", ixz="0", iyz="0")
    friction = ET.SubElement(urdf, "gazebo", reference=link.attrib["name"])
    element(friction, "mu1", _FRICTION)
    element(friction, "mu2", _FRICTION)
