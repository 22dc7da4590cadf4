"""Reads an MJCF file of one rigid body. Gazebo's Python has no MuJoCo to do it."""

import io
import math
import warnings
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial.transform import Rotation

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.scenario.meshes import (
    MAX_FACES,
    TriangleMesh,
    checked,
    convex_hull,
    read_bytes,
    read_mesh,
)
from planner_loop_ros.sim.scenario.rigid_body import Form, Inertia, Primitive, RigidBody, Skin

MAX_XML_BYTES = 4 << 20
MAX_GEOMS = 256
MAX_INCLUDES = 16
MAX_TEXTURE_PIXELS = 8192
_KEPT_TEXTURE_PIXELS = 1024
_LAST_SHOWN_GROUP = 2
_DEFAULT_RGBA = "0.5 0.5 0.5 1"
_DEFAULT_DENSITY = "1000"
_TURNS = {"quat": 4, "euler": 3, "axisangle": 4, "xyaxes": 6, "zaxis": 3}
_SIZE_COUNTS = {"box": 3, "ellipsoid": 3, "sphere": 1, "cylinder": 2, "capsule": 2}

Attributes = dict[str, str]
Placement = tuple[Rotation, Array]


def read_model(path: Path, scale: float = 1.0) -> RigidBody:
    """The body, about the centre of its bounds. Any fault is one `BadInput` that names the file."""
    try:
        return _scaled(path, read_bytes(path, MAX_XML_BYTES), scale)
    except RecursionError:
        raise BadInput(f"the model {path} is nested too deeply") from None
    except BadInput as error:
        cause = str(error)
        if cause.startswith(f"{path} "):
            raise BadInput(f"the model {cause}") from None
        raise BadInput(f"the model {path}: {cause}") from None


@lru_cache(maxsize=64)
def _scaled(path: Path, text: bytes, scale: float) -> RigidBody:
    return _read(path, text).centred(scale)


@lru_cache(maxsize=64)
def _read(path: Path, text: bytes) -> RigidBody:
    return _ModelFile(path, text).body()


def _parse(path: Path, text: bytes) -> ET.Element:
    try:
        return ET.fromstring(text)
    except (ET.ParseError, LookupError, ValueError) as error:
        raise BadInput(f"{path} is not valid XML: {error}") from None


def _numbers(attributes: Attributes, key: str, count: int | None, default: str = "") -> Array:
    text = attributes.get(key, default)
    try:
        values = np.array(text.split(), float)
    except ValueError:
        values = np.array([math.nan])
    if not np.isfinite(values).all() or len(values) < (count or 0):
        wanted = {None: "numbers", 1: "a number"}.get(count, f"{count} numbers")
        raise BadInput(f'{key}="{text:.60}" must be {wanted}')
    return values[:count]


def _number(attributes: Attributes, key: str, default: str = "") -> float:
    return float(_numbers(attributes, key, 1, default)[0])


def _towards(axis: Array) -> Rotation:
    """The least turn that takes z to `axis`."""
    across, height = np.cross((0, 0, 1), axis), axis[2]
    length = float(np.linalg.norm(across))
    pivot = across / length if length else np.array([1.0, 0, 0])
    return Rotation.from_rotvec(pivot * math.atan2(length, height))


class _ModelFile:
    def __init__(self, path: Path, text: bytes) -> None:
        self._folder, self._root = path.parent, _parse(path, text)
        if self._root.tag != "mujoco":
            raise BadInput(f"it starts with <{self._root.tag}>, and MJCF with <mujoco>")
        self._include()
        self._compiler = {
            key: value for tag in self._root.findall("compiler") for key, value in tag.items()
        }
        self._classes: dict[str, dict[str, Attributes]] = {"main": {}}
        for default in self._root.findall("default"):
            self._add_class(default, self._classes["main"])
        self._meshes: dict[str, TriangleMesh] = {}
        self._textures: dict[str, NDArray[np.uint8] | None] = {}

    def body(self) -> RigidBody:
        bodies = self._root.findall("worldbody//body")
        if len(bodies) != 1:
            raise BadInput(f"it has {len(bodies)} bodies, and must have exactly one")
        (body,) = bodies
        if any(self._attributes(j, "main").get("type") != "free" for j in body.iter("joint")):
            raise BadInput("its body has a joint that is not free, and must be rigid")
        if (count := len(body.findall(".//geom"))) > MAX_GEOMS:
            raise BadInput(f"it has {count} geoms; the limit is {MAX_GEOMS}")
        placement = self._turn(body.attrib), np.zeros(3)
        parts, masses = [], []
        shown: list[Skin] = []
        hidden: list[Skin] = []
        for geom, frame in self._geoms(body, placement, "main"):
            form = self._form(geom, frame)
            if _number(geom, "contype", "1") or _number(geom, "conaffinity", "1"):
                parts.append(self._convex(geom, form))
            skin, opacity = self._skin(geom, form)
            is_shown = opacity > 0 and _number(geom, "group", "0") <= _LAST_SHOWN_GROUP
            (shown if is_shown else hidden).append(skin)
            if _number(geom, "mass" if "mass" in geom else "density", _DEFAULT_DENSITY) > 0:
                masses.append(self._geom_inertia(geom, form))
        if not parts:
            raise BadInput("its body has no geom that collides")
        if (inertial := body.find("inertial")) is not None:
            masses = [self._stated_inertia(inertial.attrib, placement[0])]
        if not masses:
            raise BadInput("its body has no mass")
        return RigidBody(tuple(parts), tuple(shown or hidden), Inertia.total(masses))

    def _include(self) -> None:
        for _ in range(MAX_INCLUDES + 1):
            if (parent := self._root.find(".//include/..")) is None:
                return
            index = [child.tag for child in parent].index("include")
            path = self._folder / parent[index].get("file", "")
            parent[index : index + 1] = list(_parse(path, read_bytes(path, MAX_XML_BYTES)))
        raise BadInput(f"it includes more files than the limit of {MAX_INCLUDES}")

    def _add_class(self, default: ET.Element, inherited: dict[str, Attributes]) -> None:
        own = {tag.tag: inherited.get(tag.tag, {}) | tag.attrib for tag in default}
        self._classes[default.get("class", "main")] = inherited | own
        for child in default.findall("default"):
            self._add_class(child, inherited | own)

    def _attributes(self, element: ET.Element, inherited_class: str) -> Attributes:
        if (name := element.get("class", inherited_class)) not in self._classes:
            raise BadInput(f"it has no default class '{name}'")
        defaults = self._classes[name].get(element.tag, {})
        if any(key in element.attrib for key in _TURNS):
            defaults = {key: value for key, value in defaults.items() if key not in _TURNS}
        return defaults | element.attrib

    def _geoms(
        self, parent: ET.Element, frame: Placement, inherited_class: str
    ) -> Iterator[tuple[Attributes, Placement]]:
        inherited_class = parent.get("childclass", inherited_class)
        for child in parent:
            if child.tag == "geom":
                yield self._attributes(child, inherited_class), frame
            elif child.tag == "frame":
                yield from self._geoms(child, self._within(frame, child.attrib), inherited_class)
            elif child.tag in ("replicate", "attach", "composite", "flexcomp"):
                raise BadInput(f"<{child.tag}> is not supported")

    def _within(self, frame: Placement, attributes: Attributes) -> Placement:
        turn, at = frame
        offset = _numbers(attributes, "pos", 3, "0 0 0")
        return turn * self._turn(attributes), at + turn.apply(offset)

    def _turn(self, attributes: Attributes) -> Rotation:
        key = next((key for key in _TURNS if key in attributes), "quat")
        values = _numbers(attributes, key, _TURNS[key], "1 0 0 0")
        unit = 1.0 if self._compiler.get("angle") == "radian" else math.pi / 180
        try:
            with np.errstate(all="raise"):
                if key == "quat":
                    return Rotation.from_quat(np.roll(values, -1))
                if key == "zaxis":
                    return _towards(values)
                if key == "axisangle":
                    axis = values[:3] / np.linalg.norm(values[:3])
                    return Rotation.from_rotvec(axis * values[3] * unit)
                if key == "xyaxes":
                    x, z = values[:3], np.cross(values[:3], values[3:])
                    axes = np.column_stack([x, np.cross(z, x), z])
                    return Rotation.from_matrix(axes / np.linalg.norm(axes, axis=0))
            turn = Rotation.identity()
            for letter, angle in zip(self._compiler.get("eulerseq", "xyz"), values, strict=True):
                step = Rotation.from_euler(letter, angle * unit)
                turn = turn * step if letter.islower() else step * turn
        except (ValueError, FloatingPointError):
            raise BadInput(f'{key}="{attributes[key]:.60}" is not a rotation') from None
        return turn

    def _asset(self, tag: str, name: str) -> ET.Element:
        for asset in self._root.findall(f"asset/{tag}"):
            if asset.get("name", Path(asset.get("file", "")).stem) == name:
                return asset
        raise BadInput(f"it has no {tag} named '{name}'")

    def _file(self, kind: str, name: str) -> Path:
        folder = self._compiler.get(f"{kind}dir", self._compiler.get("assetdir", ""))
        is_stripped = self._compiler.get("strippath") == "true"
        return self._folder / folder / (Path(name).name if is_stripped else name)

    def _mesh(self, name: str) -> TriangleMesh:
        if name in self._meshes:
            return self._meshes[name]
        asset = self._attributes(self._asset("mesh", name), "main")
        if "file" in asset:
            mesh = read_mesh(self._file("mesh", asset["file"]))
        else:
            try:
                vertices = _numbers(asset, "vertex", None).reshape(-1, 3)
                faces = _numbers(asset, "face", None).astype(np.int64).reshape(-1, 3)
                mesh = checked(TriangleMesh(vertices, faces))
            except ValueError:
                raise BadInput(f"the mesh '{name}' has no file, nor valid vertices") from None
        if len(mesh.faces) + sum(len(other.faces) for other in self._meshes.values()) > MAX_FACES:
            raise BadInput(f"its meshes have more faces than the limit of {MAX_FACES}")
        scale = _numbers(asset, "scale", 3, "1 1 1")
        turn = self._turn({"quat": asset.get("refquat", "1 0 0 0")}).inv()
        vertices = turn.apply(mesh.vertices - _numbers(asset, "refpos", 3, "0 0 0")) * scale
        order = slice(None, None, -1 if scale.prod() < 0 else 1)
        uv = None if mesh.uv is None else mesh.uv[:, order]
        self._meshes[name] = TriangleMesh(vertices, mesh.faces[:, order], uv)
        return self._meshes[name]

    def _form(self, geom: Attributes, frame: Placement) -> Form:
        kind, (turn, at) = geom.get("type", "sphere"), self._within(frame, geom)
        if kind == "mesh":
            mesh = self._mesh(geom.get("mesh", ""))
            return replace(mesh, vertices=turn.apply(mesh.vertices) + at)
        if kind not in _SIZE_COUNTS:
            raise BadInput(f"a geom's type is '{kind}'; it must be mesh, {', '.join(_SIZE_COUNTS)}")
        if "mesh" in geom:
            raise BadInput(f"the geom of the mesh '{geom['mesh']}' needs type=\"mesh\"")
        if "fromto" in geom:
            start, end = frame[0].apply(_numbers(geom, "fromto", 6).reshape(2, 3)) + frame[1]
            turn, at = _towards(end - start), (start + end) / 2
            half = np.array([*[_number(geom, "size")] * 2, math.dist(start, end) / 2])
        else:
            given = _numbers(geom, "size", _SIZE_COUNTS[kind])
            half = given if len(given) == 3 else given[[0, 0, -1]]
        if half.min() <= 0:
            raise BadInput(f"a {kind}'s size must be above zero")
        if kind == "capsule":
            half[2] += half[0]
        with warnings.catch_warnings(action="ignore"):  # Any angles will do at a gimbal lock.
            rpy = turn.as_euler("xyz")
        return Primitive(
            "ellipsoid" if kind == "sphere" else kind,  # type: ignore[arg-type]
            *(tuple(values.tolist()) for values in (2 * half, at, rpy)),
        )

    @staticmethod
    def _convex(geom: Attributes, form: Form) -> Form:
        try:
            hull = convex_hull(form.vertices)
        except BadInput as error:
            raise BadInput(f"the geom '{geom.get('mesh', geom.get('type'))}': {error}") from None
        return hull if isinstance(form, TriangleMesh) else form

    def _geom_inertia(self, geom: Attributes, form: Form) -> Inertia:
        inertia = Inertia.of(self._convex(geom, form))
        if isinstance(form, TriangleMesh):
            # An open mesh has no volume of its own, and keeps its hull's.
            with np.errstate(all="ignore"):
                exact = Inertia.of(form)
            if 0 < exact.mass_kg < inertia.mass_kg and _is_physical(exact.tensor):
                inertia = exact
        if "mass" in geom:
            return inertia.weighing(_number(geom, "mass"))
        return inertia.weighing(inertia.mass_kg * _number(geom, "density", _DEFAULT_DENSITY))

    def _stated_inertia(self, inertial: Attributes, body_turn: Rotation) -> Inertia:
        turn, at = self._within((body_turn, np.zeros(3)), inertial)
        if "fullinertia" in inertial:
            tensor = _numbers(inertial, "fullinertia", 6)[[[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
        else:
            tensor = np.diag(_numbers(inertial, "diaginertia", 3))
        if _number(inertial, "mass") <= 0 or not _is_physical(tensor):
            raise BadInput("no body has the mass and inertia of its <inertial>")
        axes = turn.as_matrix()
        return Inertia(_number(inertial, "mass"), at, axes @ tensor @ axes.T)

    def _skin(self, geom: Attributes, form: Form) -> tuple[Skin, float]:
        """With its opacity."""
        rgba, texture = _numbers(geom, "rgba", 4, _DEFAULT_RGBA), None
        if name := geom.get("material"):
            asset = self._asset("material", name)
            material = self._attributes(asset, "main")
            if "rgba" not in geom:
                rgba = _numbers(material, "rgba", 4, "1 1 1 1")
            layers = [layer.get("texture") for layer in asset.findall("layer[@role='rgb']")]
            if texture_name := material.get("texture", next(iter(layers), None)):
                texture = self._texture(texture_name)
        if texture is not None and (isinstance(form, Primitive) or form.uv is None):
            rgba[:3] *= texture.mean(axis=(0, 1)) / 255
            texture = None
        return Skin(form, tuple(rgba[:3].clip(0, 1).tolist()), texture), rgba[3]

    def _texture(self, name: str) -> NDArray[np.uint8] | None:
        if name not in self._textures:
            asset = self._asset("texture", name).attrib
            if "file" in asset:
                self._textures[name] = _read_image(self._file("texture", asset["file"]))
            else:
                rgb = _numbers(asset, "rgb1", 3, "0.8 0.8 0.8").clip(0, 1)
                self._textures[name] = np.full((1, 1, 3), 255 * rgb).astype(np.uint8)
        return self._textures[name]


def _is_physical(tensor: Array) -> bool:
    least, middle, most = np.linalg.eigvalsh(tensor)
    return bool(least > 0 and least + middle >= most)


def _read_image(path: Path) -> NDArray[np.uint8]:
    data = read_bytes(path)
    too_large = BadInput(f"{path} is larger than the limit of {MAX_TEXTURE_PIXELS} pixels a side")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
            if max(image.size) > MAX_TEXTURE_PIXELS:
                raise too_large
            image.thumbnail((_KEPT_TEXTURE_PIXELS,) * 2)
            return np.asarray(image.convert("RGB"))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise BadInput(f"{path} is not a valid image") from None
