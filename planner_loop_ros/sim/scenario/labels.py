"""Printed labels, drawn at run time, as skins that lie just outside a box or a cylinder."""

import math
import random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.sim.scenario.meshes import TriangleMesh
from planner_loop_ros.sim.scenario.rigid_body import Primitive, Skin

_PAPER_M = 0.0002
_PIXELS = (256, 160)
_PAPER, _INK = (246, 242, 230), (28, 28, 36)
_ACCENTS = ((250, 200, 30), (215, 40, 40), (30, 70, 170), (20, 130, 70))
_SLEEVE_SIDES, _SLEEVE_REPEATS = 36, 2
_QUAD = np.array([(0, 1, 2), (0, 2, 3)])


def artwork(text: str, rgb: Vec3) -> NDArray[np.uint8]:
    """The name on a pale band, with a stripe, a badge, small print and a bar code."""
    (width, height), rng = _PIXELS, random.Random(text)
    ground = tuple(round(255 * channel) for channel in rgb)
    accent = max(_ACCENTS, key=lambda color: math.dist(color, ground))
    image = Image.new("RGB", _PIXELS, ground)
    draw = ImageDraw.Draw(image)
    draw.polygon([(0, 34), (width, 10), (width, 22), (0, 46)], fill=accent)
    draw.rounded_rectangle((14, 48, width - 14, 108), 14, fill=_PAPER)
    points = min(50, 50 * (width - 50) / max(ImageFont.load_default(50).getlength(text), 1))
    font = ImageFont.load_default(max(points, 1))
    draw.text((width / 2, 78), text, _INK, font, anchor="mm", stroke_width=1)
    draw.ellipse((16, 116, 52, 152), fill=accent, outline=_PAPER, width=3)
    for row in range(122, height - 10, 10):
        draw.line((64, row, rng.randint(120, 170), row), fill=_PAPER, width=3)
    draw.rectangle((186, 118, 242, 150), fill=_PAPER)
    for column in range(190, 238, 4):
        draw.line((column, 122, column, 146), fill=_INK, width=rng.randint(1, 3))
    return np.asarray(image)


def printed_box(size: Vec3, art: NDArray[np.uint8]) -> Skin:
    """The artwork on each face."""
    x, y, z = np.diag(np.divide(size, 2) + _PAPER_M)
    # Each face's centre, and its right and up as seen from outside.
    faces = [(x, y, z), (-x, -y, z), (y, -x, z), (-y, x, z), (z, x, y), (-z, -x, y)]
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    vertices = [
        centre + (2 * u - 1) * right + (2 * v - 1) * up
        for centre, right, up in faces
        for u, v in corners
    ]
    return _of_quads(np.array(vertices), np.tile(corners, (len(faces), 1)), art)


def sleeve(cylinder: Primitive, art: NDArray[np.uint8], share: float) -> Skin:
    """Round an upright cylinder, over this share of its height."""
    radius_m = cylinder.size[0] / 2 / math.cos(math.pi / _SLEEVE_SIDES) + _PAPER_M
    steps = np.array(
        [
            (side + u, v)
            for side in range(_SLEEVE_SIDES)
            for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))
        ]
    )
    uv = steps / (_SLEEVE_SIDES, 1)
    angles = math.tau * uv[:, 0] - math.pi / 2
    heights = (uv[:, 1] - 0.5) * share * cylinder.size[2]
    vertices = np.column_stack([radius_m * np.cos(angles), radius_m * np.sin(angles), heights])
    return _of_quads(vertices + cylinder.at, uv, np.tile(art, (1, _SLEEVE_REPEATS, 1)))


def _of_quads(
    vertices: NDArray[np.float64], uv: NDArray[np.float64], art: NDArray[np.uint8]
) -> Skin:
    faces = np.vstack([_QUAD + first for first in range(0, len(vertices), 4)])
    return Skin(TriangleMesh(vertices, faces, uv[faces]), texture=art)
