"""A scenario as a Gazebo world. It refers only to files made with it, so nothing is downloaded."""

import math
import re
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from scipy.spatial.transform import Rotation

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.gazebo.objects import add_fixed_parts, object_model
from planner_loop_ros.sim.gazebo.sdf import element
from planner_loop_ros.sim.robots import IMAGE_SIZE, OPTICAL_FRAME
from planner_loop_ros.sim.scenario import Scenario
from planner_loop_ros.sim.scenario.rigid_body import Primitive
from planner_loop_ros.sim.scenario.table import FLOOR_Z, TABLE_TOP

WORLD, ROBOT, CAMERA_TOPIC = "desk", "robot", "/camera"
CAMERA_HZ = 5
_STEP_S = 0.002
"""With longer steps, a held object creeps round between the fingers."""
_TABLE_RGB, _FIXTURE_RGB, _FLOOR_RGB = (0.74, 0.68, 0.58), (0.42, 0.44, 0.47), (0.25, 0.25, 0.27)


def refuse_unsupported(scenario: Scenario) -> None:
    """A run must never pass for one that survived faults which did not happen."""
    faults = scenario.faults
    if named := [field.name for field in fields(faults) if getattr(faults, field.name)]:
        raise BadInput(
            f"Gazebo cannot inject the scenario's faults ({', '.join(named)}); "
            "add faults:=off to run without them, or use `planner-loop sim`"
        )
    for index, event in enumerate(scenario.events):
        if not (event.move or event.remove or event.add):
            raise BadInput(
                f"events[{index}]: Gazebo carries out only move, remove and add; "
                "use `planner-loop sim` for the others"
            )


def model_names(scenario: Scenario) -> dict[str, str]:
    """Gazebo's name for each object. A scenario's names may hold what SDF forbids."""
    return {
        item.name: re.sub("[^a-z0-9]", "_", f"{index}_{item.name}")
        for index, item in enumerate(scenario.every_object())
    }


def world_sdf(
    scenario: Scenario, camera_pose: Sequence[float], camera_fovy_deg: float, folder: Path
) -> str:
    """The objects' meshes and textures are written into `folder`. `heap` adds those that fall."""
    sdf = ET.Element("sdf", version="1.9")
    world = ET.SubElement(sdf, "world", name=WORLD)
    element(
        ET.SubElement(world, "physics", name="default", type="ignored"), "max_step_size", _STEP_S
    )
    _system(world, "physics", "Physics")
    _system(world, "user-commands", "UserCommands")
    element(_system(world, "scene-broadcaster", "SceneBroadcaster"), "dynamic_pose_hertz", 20)
    element(_system(world, "sensors", "Sensors"), "render_engine", "ogre2")
    _light(world)
    floor = Primitive("box", (8.0, 8.0, 0.1), (0.0, 0.0, FLOOR_Z - 0.05))
    fixtures = [part for parts in scenario.fixtures().values() for part in parts]
    furniture = ET.SubElement(world, "model", name="furniture")
    element(furniture, "static", "true")
    link = ET.SubElement(furniture, "link", name="body")
    for parts, rgb in (([TABLE_TOP], _TABLE_RGB), ([floor], _FLOOR_RGB), (fixtures, _FIXTURE_RGB)):
        add_fixed_parts(link, parts, rgb)
    if camera_pose:
        turn = Rotation.from_quat(camera_pose[3:]).as_euler("xyz")
        mount = ET.SubElement(furniture, "link", name=OPTICAL_FRAME)
        element(mount, "pose", *camera_pose[:3], *turn)
        mount.append(camera_sensor(camera_fovy_deg))
    names, centres = model_names(scenario), scenario.start_centres()
    world.extend(
        object_model(names[i.name], i, centres[i.name], folder)
        for i in scenario.objects
        if i.name in centres
    )
    return ET.tostring(sdf, encoding="unicode")


def camera_sensor(fovy_deg: float) -> ET.Element:
    """For a link that is an optical frame: Gazebo's cameras look along x, not z."""
    width, height = IMAGE_SIZE
    sensor = ET.Element("sensor", name="camera", type="rgbd_camera")
    element(sensor, "pose", 0, 0, 0, math.pi / 2, -math.pi / 2, 0)
    element(sensor, "topic", CAMERA_TOPIC)
    element(sensor, "update_rate", CAMERA_HZ)
    camera = element(sensor, "camera")
    element(camera, "optical_frame_id", OPTICAL_FRAME)
    fovx = 2 * math.atan(math.tan(math.radians(fovy_deg) / 2) * width / height)
    element(camera, "horizontal_fov", fovx)
    image, clip = element(camera, "image"), element(camera, "clip")
    element(image, "width", width)
    element(image, "height", height)
    element(image, "anti_aliasing", 0)
    element(clip, "near", 0.02)
    element(clip, "far", 5)
    return sensor


def _system(world: ET.Element, file: str, name: str) -> ET.Element:
    return ET.SubElement(
        world, "plugin", filename=f"gz-sim-{file}-system", name=f"gz::sim::systems::{name}"
    )


def _light(world: ET.Element) -> None:
    """Mostly ambient, so that side faces keep their colour. Shadows are slow without a GPU."""
    scene = element(world, "scene")
    element(scene, "ambient", 0.6, 0.6, 0.6, 1)
    element(scene, "shadows", "false")
    element(scene, "grid", "false")
    sun = ET.SubElement(world, "light", name="sun", type="directional")
    element(sun, "cast_shadows", "false")
    element(sun, "direction", -0.4, 0.2, -1)
    element(sun, "diffuse", 0.5, 0.5, 0.5, 1)
    element(sun, "specular", 0, 0, 0, 1)
