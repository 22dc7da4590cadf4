"""Hand tools from convex parts, lying along x about the centre of their size."""

import itertools
import math

import numpy as np

from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.sim.scenario.meshes import TriangleMesh, convex_hull
from planner_loop_ros.sim.scenario.rigid_body import Form, Inertia, Primitive, RigidBody, Skin

STEEL_RGB, _RUBBER_RGB = (0.66, 0.68, 0.72), (0.1, 0.1, 0.11)
_STEEL_KG_M3, _PLASTIC_KG_M3 = 7800, 1100
_FLATS = 8
"""Of a screwdriver's handle, which keep it from rolling."""
_RING_PARTS = 8


def screwdriver(size: Vec3, rgb: Vec3) -> RigidBody:
    """The handle is at -x."""
    length, width, _ = size

    def section(*stations: tuple[float, float]) -> TriangleMesh:
        """Each station is a share of the length, and the share of the width there."""
        angles = (np.arange(_FLATS) + 0.5) * math.tau / _FLATS
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) / math.cos(math.pi / _FLATS)
        points = [
            ((along - 0.5) * length, *corner)
            for along, across in stations
            for corner in ring * across * width / 2
        ]
        return convex_hull(np.array(points))

    blade = [
        ((along - 0.5) * length, y * across * width, z * thick * width)
        for along, across, thick in ((0.9, 0.16, 0.11), (1.0, 0.13, 0.02))
        for y, z in itertools.product((-1, 1), repeat=2)
    ]
    return _assembled(
        (section((0, 0.6), (0.03, 1), (0.12, 1)), rgb, _PLASTIC_KG_M3),
        (section((0.12, 1), (0.3, 1)), _RUBBER_RGB, _PLASTIC_KG_M3),
        (section((0.3, 1), (0.44, 1), (0.52, 0.5)), rgb, _PLASTIC_KG_M3),
        (section((0.52, 0.24), (0.9, 0.24)), STEEL_RGB, _STEEL_KG_M3),
        (convex_hull(np.array(blade)), STEEL_RGB, _STEEL_KG_M3),
    )


def wrench(size: Vec3, rgb: Vec3) -> RigidBody:
    """Open jaws at +x, and a ring at -x."""
    length, width, thickness = size
    jaw_m, ring_m, jaw_gap = width / 2, 0.4 * width, math.tau / _RING_PARTS
    jaw_x, ring_x = length / 2 - jaw_m * math.cos(jaw_gap), ring_m - length / 2

    def arc(x: float, outer_m: float, inner_m: float, first: int, last: int) -> list[Form]:
        return [
            convex_hull(
                np.array(
                    [
                        (x + radius * math.cos(angle), radius * math.sin(angle), z)
                        for angle in np.linspace(part, part + 1, 3) * math.tau / _RING_PARTS
                        for radius in (inner_m, outer_m)
                        for z in (-thickness / 2, thickness / 2)
                    ]
                )
            )
            for part in range(first, last)
        ]

    ends = (ring_x + 0.85 * ring_m, jaw_x - 0.85 * jaw_m)
    shank = Primitive("box", (ends[1] - ends[0], 0.4 * width, thickness), (sum(ends) / 2, 0, 0))
    forms = [
        shank,
        *arc(jaw_x, jaw_m, 0.5 * jaw_m, 1, _RING_PARTS - 1),
        *arc(ring_x, ring_m, 0.6 * ring_m, 0, _RING_PARTS),
    ]
    return _assembled(*((form, rgb, _STEEL_KG_M3) for form in forms))


def _assembled(*pieces: tuple[Form, Vec3, float]) -> RigidBody:
    """Each piece is a form, its colour and its density."""
    volumes = [(Inertia.of(form), density) for form, _, density in pieces]
    return RigidBody(
        tuple(form for form, _, _ in pieces),
        tuple(Skin(form, rgb) for form, rgb, _ in pieces),
        Inertia.total(volume.weighing(volume.mass_kg * density) for volume, density in volumes),
    )
