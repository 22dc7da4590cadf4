"""A scenario's objects as Gazebo models."""

import warnings
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.sim.gazebo.sdf import element
from planner_loop_ros.sim.scenario import SceneObject
from planner_loop_ros.sim.scenario.meshes import TriangleMesh, obj_text
from planner_loop_ros.sim.scenario.rigid_body import Form, Inertia, Primitive, Skin

_GAMMA = 2.2


def object_model(name: str, item: SceneObject, centre: Vec3, folder: Path) -> ET.Element:
    """Its meshes and textures are written into `folder`."""
    model = ET.Element("model", name=name)
    with warnings.catch_warnings(action="ignore"):  # Any angles will do at a gimbal lock.
        element(model, "pose", *centre, *item.rotation.as_euler("xyz"))
    link = ET.SubElement(model, "link", name="body")
    _add_inertia(link, item.body.inertia)
    for index, part in enumerate(item.body.parts):
        _add_form(link, "collision", part, folder / f"{name}_part_{index}.obj")
    for index, skin in enumerate(item.body.skins):
        _add_skin(link, skin, folder / f"{name}_skin_{index}.obj")
    return model


def add_fixed_parts(link: ET.Element, parts: Sequence[Primitive], rgb: Vec3) -> None:
    for part in parts:
        _add_primitive(link, "collision", part)
        _add_material(_add_primitive(link, "visual", part), rgb)


def _add_inertia(link: ET.Element, inertia: Inertia) -> None:
    inertial = element(link, "inertial")
    element(inertial, "pose", *inertia.centre, 0, 0, 0)
    element(inertial, "mass", inertia.mass_kg)
    tensor = element(inertial, "inertia")
    for row, column in zip(*np.triu_indices(3), strict=True):
        element(tensor, f"i{'xyz'[row]}{'xyz'[column]}", inertia.tensor[row, column])


def _add_skin(link: ET.Element, skin: Skin, file: Path) -> None:
    material = _add_material(_add_form(link, "visual", skin.form, file), skin.rgb)
    if skin.texture is not None:
        Image.fromarray(skin.texture).save(image := file.with_suffix(".png"), compress_level=1)
        metal = element(material, "pbr/metal")
        element(metal, "albedo_map", image)
        element(metal, "metalness", 0)
        element(metal, "roughness", 1)


def _add_material(visual: ET.Element, rgb: Vec3) -> ET.Element:
    # Gazebo takes linear colours, and the scenario's are as they appear in an image.
    linear = [round(channel**_GAMMA, 4) for channel in rgb]
    material = element(visual, "material")
    element(material, "ambient", *linear, 1)
    element(material, "diffuse", *linear, 1)
    return material


def _add_form(link: ET.Element, tag: str, form: Form, file: Path) -> ET.Element:
    if not isinstance(form, TriangleMesh):
        return _add_primitive(link, tag, form)
    file.write_text(obj_text(form))
    shape = ET.SubElement(link, tag, name=f"{tag}_{len(link)}")
    element(shape, "geometry/mesh/uri", f"file://{file}")
    return shape


def _add_primitive(link: ET.Element, tag: str, part: Primitive) -> ET.Element:
    shape = ET.SubElement(link, tag, name=f"{tag}_{len(link)}")
    element(shape, "pose", *part.at, *part.rpy)
    (x, y, z), is_ball = part.size, part.kind == "ellipsoid" and len(set(part.size)) == 1
    geometry = element(shape, f"geometry/{'sphere' if is_ball else part.kind}")
    if part.kind == "box":
        element(geometry, "size", x, y, z)
    elif is_ball:
        element(geometry, "radius", x / 2)
    elif part.kind == "ellipsoid":
        element(geometry, "radii", x / 2, y / 2, z / 2)
    else:
        element(geometry, "radius", x / 2)
        element(geometry, "length", z - x if part.kind == "capsule" else z)
    return shape
