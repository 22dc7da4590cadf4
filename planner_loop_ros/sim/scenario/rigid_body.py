"""A rigid object as both simulators build it: what collides, what shows, and its inertia."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.scenario.meshes import TriangleMesh, convex_hull

_SIDES, _RINGS = 48, 13


@dataclass(frozen=True)
class Primitive:
    kind: Literal["box", "cylinder", "capsule", "ellipsoid"]
    size: Vec3
    """Full extents; a cylinder's or capsule's axis is its own z."""
    at: Vec3 = (0.0, 0.0, 0.0)
    rpy: Vec3 = (0.0, 0.0, 0.0)
    """Turns about the fixed x, y and z axes, as in URDF and SDF."""

    @property
    def vertices(self) -> Array:
        """Points of its surface, whose hull is close to it."""
        half = np.array(self.size) / 2
        angles = np.linspace(0, math.tau, _SIDES, endpoint=False)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        if self.kind == "box":
            points = half * [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
        elif self.kind == "cylinder":
            points = half * [(x, y, z) for x, y in circle for z in (-1, 1)]
        else:
            lifts = np.linspace(0, math.pi / 2, _RINGS)
            dome = np.array(
                [(*xy, math.sin(lift)) for lift in lifts for xy in circle * math.cos(lift)]
            )
            cap_m = half[0] if self.kind == "capsule" else half[2]
            top = dome * (*half[:2], cap_m) + (0, 0, half[2] - cap_m)
            points = np.vstack([top, top * (1, 1, -1)])
        return Rotation.from_euler("xyz", self.rpy).apply(points) + self.at


Form = Primitive | TriangleMesh


def moved(form: Form, offset: Array, scale: float = 1.0) -> Form:
    """Shifted, and then scaled about the origin."""
    if isinstance(form, TriangleMesh):
        return replace(form, vertices=(form.vertices + offset) * scale)
    size, at = np.multiply(form.size, scale), (offset + form.at) * scale
    return replace(form, size=tuple(size.tolist()), at=tuple(at.tolist()))


@dataclass(frozen=True, eq=False)
class Skin:
    """A form as the camera sees it."""

    form: Form
    rgb: Vec3 = (1.0, 1.0, 1.0)
    texture: NDArray[np.uint8] | None = None
    """An RGB image, which `rgb` tints. Only a mesh with `uv` has one."""


@dataclass(frozen=True, eq=False)
class Inertia:
    mass_kg: float
    centre: Array
    tensor: Array
    """About the centre of mass, in the object's axes."""

    @classmethod
    def of(cls, form: Form) -> "Inertia":
        """At a density of 1, so that the mass is the volume. A mesh must be closed."""
        mesh = form if isinstance(form, TriangleMesh) else convex_hull(form.vertices)
        corners = mesh.vertices[mesh.faces]
        # Each face spans a tetrahedron with the origin.
        volumes, sums = np.linalg.det(corners) / 6, corners.sum(axis=1)
        volume = float(volumes.sum())
        centre = volumes @ sums / (4 * volume)
        points = np.concatenate([corners, sums[:, None]], axis=1)
        spread = np.einsum("f,fci,fcj->ij", volumes / 20, points, points)
        spread -= volume * np.outer(centre, centre)
        return cls(volume, centre, np.trace(spread) * np.eye(3) - spread)

    @classmethod
    def total(cls, parts: Iterable["Inertia"]) -> "Inertia":
        parts = list(parts)
        mass_kg = sum(part.mass_kg for part in parts)
        centre = np.sum([part.mass_kg * part.centre for part in parts], axis=0) / mass_kg
        tensor = np.zeros((3, 3))
        for part in parts:
            arm = part.centre - centre
            tensor += part.tensor + part.mass_kg * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        return cls(mass_kg, centre, tensor)

    def weighing(self, mass_kg: float) -> "Inertia":
        return Inertia(mass_kg, self.centre, self.tensor * mass_kg / self.mass_kg)


@dataclass(frozen=True, eq=False)
class RigidBody:
    parts: tuple[Form, ...]
    """What collides. Each is convex."""
    skins: tuple[Skin, ...]
    inertia: Inertia

    @cached_property
    def corners(self) -> Array:
        """The vertices of its convex hull."""
        return convex_hull(np.vstack([part.vertices for part in self.parts])).vertices

    def painted(self, rgb: Vec3) -> "RigidBody":
        """What has a texture keeps it."""
        skins = [replace(skin, rgb=rgb) if skin.texture is None else skin for skin in self.skins]
        return replace(self, skins=tuple(skins))

    def centred(self, scale: float = 1.0) -> "RigidBody":
        """With its origin at the centre of its bounds. Scaling keeps its density."""
        offset, inertia = -(self.corners.min(axis=0) + self.corners.max(axis=0)) / 2, self.inertia
        return RigidBody(
            tuple(moved(part, offset, scale) for part in self.parts),
            tuple(replace(skin, form=moved(skin.form, offset, scale)) for skin in self.skins),
            Inertia(
                inertia.mass_kg * scale**3,
                (inertia.centre + offset) * scale,
                inertia.tensor * scale**5,
            ),
        )
