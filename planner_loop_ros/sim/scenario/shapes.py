"""Each shape as a rigid body, which MuJoCo and Gazebo both build."""

import math
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from planner_loop_ros.core.world.layout import Place, Vec2, Vec3
from planner_loop_ros.core.world.palette import RGB
from planner_loop_ros.sim.scenario import labels, tools
from planner_loop_ros.sim.scenario.meshes import convex_hull
from planner_loop_ros.sim.scenario.rigid_body import Form, Inertia, Primitive, RigidBody, Skin

Shape = Literal["box", "cylinder", "mug", "pen", "bottle", "bowl", "screwdriver", "wrench"]
Color = Literal[
    "red", "orange", "yellow", "green", "cyan", "blue",
    "purple", "pink", "brown", "black", "gray", "white",
]  # fmt: skip
Outline = NDArray[np.float64]
"""The corners of a convex polygon on the table, in order."""

DEFAULT_SIZE: dict[str, Vec3] = {
    "box": (0.04, 0.04, 0.04),
    "cylinder": (0.05, 0.05, 0.08),
    "mug": (0.066, 0.066, 0.08),
    "pen": (0.14, 0.012, 0.012),
    "bottle": (0.055, 0.055, 0.14),
    "bowl": (0.13, 0.13, 0.05),
    "screwdriver": (0.18, 0.026, 0.026),
    "wrench": (0.16, 0.036, 0.009),
}
ROUND = ("cylinder", "mug", "bottle", "bowl")
RODS = ("pen", "screwdriver")
LABELLED = ("box", "cylinder", "bottle")
HOLLOW = ("mug", "bowl")
WALL_M = 0.004
_LABEL_SHARE = 0.7
"""Of the height of the cylinder that it is on."""
_BOWL_FOOT = 0.65
"""A bowl's diameter at the table, as a share of that at its rim."""
_CERAMIC_KG_M3, _WOOD_KG_M3 = 1500, 600
_MASS_RANGE_KG = (0.015, 1.0)
_STAVES = 14
_HANDLE_REACH_M = 0.026
_HANDLE_BAR_M = 0.009


def _parts(shape: Shape, size: Vec3) -> list[Primitive]:
    """About the centre of `size`. A mug's handle sticks out beyond it, and a pen lies, along x."""
    width, depth, height = size
    if shape == "box" or shape == "cylinder":
        return [Primitive(shape, size)]
    if shape == "pen":
        return [Primitive("cylinder", (depth, depth, width), rpy=(0, math.pi / 2, 0))]
    if shape == "bottle":
        return [
            Primitive("cylinder", (width, width, 0.72 * height), (0, 0, -0.14 * height)),
            Primitive(
                "cylinder", (0.75 * width, 0.75 * width, 0.08 * height), (0, 0, 0.26 * height)
            ),
            Primitive("cylinder", (0.45 * width, 0.45 * width, 0.2 * height), (0, 0, 0.4 * height)),
        ]
    if shape == "bowl":
        return _vessel(_BOWL_FOOT * width, width, height)
    return _vessel(width, width, height) + _handle(width / 2, height)


@lru_cache(maxsize=256)
def shape_body(
    shape: Shape, size: Vec3, color: Color, cap: Color | None = None, label: str = ""
) -> RigidBody:
    rgb = RGB[color]
    if shape == "screwdriver":
        return tools.screwdriver(size, rgb)
    if shape == "wrench":
        return tools.wrench(size, tools.STEEL_RGB if color == "gray" else rgb)
    primitives = _parts(shape, size)
    skins = [Skin(part, rgb) for part in primitives]
    if cap:
        trunk, _, neck = primitives
        skins[1:] = [Skin(_shoulder(trunk, neck), rgb), Skin(neck, RGB[cap])]
    forms = tuple(skin.form for skin in skins)
    if label and shape == "box":
        skins = [labels.printed_box(size, labels.artwork(label, rgb))]
    elif label:
        art = labels.artwork(label, RGB[cap or color])
        skins.append(labels.sleeve(primitives[0], art, _LABEL_SHARE))
    volume = Inertia.total(map(Inertia.of, forms))
    density = _CERAMIC_KG_M3 if shape in HOLLOW else _WOOD_KG_M3
    mass_kg = float(np.clip(density * volume.mass_kg, *_MASS_RANGE_KG))
    return RigidBody(forms, tuple(skins), volume.weighing(mass_kg))


def rim_parts(place: Place) -> list[Primitive]:
    """The four walls of a tray, in the base frame."""
    return [Primitive("box", size, center) for center, size in place.walls()]


def footprint(shape: Shape, size: Vec3, at: Vec2, yaw: float = 0.0) -> list[Outline]:
    """Convex outlines that together cover the shape, seen from above."""
    square = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) / 2
    angles = np.linspace(0, 2 * math.pi, 24, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) / 2
    outlines = [(circle if shape in ROUND else square) * size[:2]]
    if shape == "mug":
        middle = np.array([(size[0] + _HANDLE_REACH_M) / 2, 0])
        outlines.append(square * (_HANDLE_REACH_M, _HANDLE_BAR_M) + middle)
    turn = np.array([(math.cos(yaw), math.sin(yaw)), (-math.sin(yaw), math.cos(yaw))])
    return [outline @ turn + at for outline in outlines]


def gap_m(first: list[Outline], second: list[Outline]) -> float:
    """A lower bound on the distance between two footprints; negative when they overlap."""
    return min(max(_beyond(one, other), _beyond(other, one)) for one in first for other in second)


def _beyond(outline: Outline, other: Outline) -> float:
    edges = np.roll(outline, -1, axis=0) - outline
    outwards = edges[:, ::-1] * (1, -1) / np.linalg.norm(edges, axis=1, keepdims=True)
    return float(((other @ outwards.T).min(axis=0) - (outline * outwards).sum(axis=1)).max())


def _shoulder(trunk: Primitive, neck: Primitive) -> Form:
    """The cone from the top of one upright cylinder to the foot of another."""
    lower, upper = trunk.vertices, neck.vertices
    rims = [lower[lower[:, 2] > trunk.at[2]], upper[upper[:, 2] < neck.at[2]]]
    return convex_hull(np.vstack(rims))


def _vessel(foot_m: float, rim_m: float, height_m: float) -> list[Primitive]:
    """A floor and a ring of staves: both simulators collide only convex parts well."""
    flare_m = (rim_m - foot_m) / 2
    lean = math.atan2(flare_m, height_m)
    length_m = (height_m - WALL_M * (0.5 + math.sin(lean))) / math.cos(lean)
    breadth_m = rim_m * math.sin(math.pi / _STAVES)
    radius_m = (foot_m + rim_m) / 4 * math.cos(math.pi / _STAVES) - WALL_M / 2
    floor = Primitive("cylinder", (foot_m, foot_m, WALL_M), (0, 0, (WALL_M - height_m) / 2))
    return [floor] + [
        Primitive(
            "box",
            (WALL_M, breadth_m, length_m),
            # Staves end above the table, so that the floor alone carries the vessel.
            (radius_m * math.cos(angle), radius_m * math.sin(angle), WALL_M / 4),
            (0, lean, angle),
        )
        for angle in (2 * math.pi * stave / _STAVES for stave in range(_STAVES))
    ]


def _handle(radius_m: float, height_m: float) -> list[Primitive]:
    bar, reach = _HANDLE_BAR_M, _HANDLE_REACH_M
    arm, middle = (reach + WALL_M, bar, bar), radius_m + (reach - WALL_M) / 2
    return [
        Primitive("box", arm, (middle, 0, 0.28 * height_m)),
        Primitive("box", arm, (middle, 0, -0.28 * height_m)),
        Primitive("box", (bar, bar, 0.56 * height_m), (radius_m + reach - bar / 2, 0, 0)),
    ]
