"""Triangle meshes, and the OBJ and STL files that hold them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.trajectory import Array

MAX_FILE_BYTES = 32 << 20
MAX_FACES = 200_000
_STL_HEADER_BYTES = 84
_STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


@dataclass(frozen=True, eq=False)
class TriangleMesh:
    vertices: Array
    faces: NDArray[np.int64]
    """Anticlockwise from outside."""
    uv: Array | None = None
    """Texture coordinates of each face's three corners, from the image's bottom left."""


def convex_hull(points: Array) -> TriangleMesh:
    try:
        hull = ConvexHull(points)
    except (QhullError, ValueError):
        raise BadInput("its vertices enclose no volume") from None
    faces = hull.simplices.copy()
    a, b, c = points[faces].transpose(1, 0, 2)
    inward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1) < 0
    faces[inward] = faces[inward, ::-1]
    used, faces = np.unique(faces, return_inverse=True)
    return TriangleMesh(points[used], faces.reshape(-1, 3))


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if not path.is_file():
            raise BadInput(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
        if path.stat().st_size > limit:
            raise BadInput(f"{path} is larger than the limit of {limit >> 20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def read_mesh(path: Path) -> TriangleMesh:
    parse = {".obj": _parse_obj, ".stl": _parse_stl}.get(path.suffix.lower())
    if not parse:
        raise BadInput(f"{path} is neither an OBJ nor an STL file")
    data = read_bytes(path)
    if data.count(b"\nf ") > MAX_FACES:
        raise BadInput(f"{path} has more faces than the limit of {MAX_FACES}")
    try:
        return checked(parse(data))
    except (ValueError, IndexError):
        raise BadInput(f"{path} is not a valid {path.suffix[1:].upper()} mesh") from None


def checked(mesh: TriangleMesh) -> TriangleMesh:
    """A mesh without faces is the hull of its vertices."""
    count = len(mesh.vertices)
    in_range = ((mesh.faces >= 0) & (mesh.faces < count)).all()
    if count < 4 or not in_range or not np.isfinite(mesh.vertices).all():
        raise ValueError
    return mesh if len(mesh.faces) else convex_hull(mesh.vertices)


def obj_text(mesh: TriangleMesh) -> str:
    """With a normal for each face, without which Gazebo neither lights a mesh nor loads it."""
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), np.finfo(float).tiny)
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in mesh.vertices.tolist()]
    lines += [f"vn {x:.4f} {y:.4f} {z:.4f}" for x, y, z in normals.tolist()]
    if mesh.uv is not None:
        lines += [f"vt {u:.5f} {v:.5f}" for u, v in mesh.uv.reshape(-1, 2).tolist()]
    for index, face in enumerate(mesh.faces.tolist()):
        corners = (
            f"{vertex + 1}/{'' if mesh.uv is None else 3 * index + corner + 1}/{index + 1}"
            for corner, vertex in enumerate(face)
        )
        lines.append(f"f {' '.join(corners)}")
    return "\n".join(lines) + "\n"


def _parse_obj(data: bytes) -> TriangleMesh:
    vertices: list[list[bytes]] = []
    coordinates: list[list[bytes]] = []
    corners, corner_coordinates = [], []

    def index(word: bytes, count: int) -> int:
        return number - 1 if (number := int(word)) > 0 else count + number

    for line in data.splitlines():
        kind, *words = line.partition(b"#")[0].split() or [b""]
        if kind == b"v":
            vertices.append(words[:3])
        elif kind == b"vt":
            coordinates.append(words[:2])
        elif kind == b"f":
            for fan in range(1, len(words) - 1):
                for word in (words[0], words[fan], words[fan + 1]):
                    vertex, coordinate, *_ = (word + b"/").split(b"/")
                    corners.append(index(vertex, len(vertices)))
                    if coordinate:
                        corner_coordinates.append(index(coordinate, len(coordinates)))
    uv = None
    if corners and len(corner_coordinates) == len(corners):
        uv = np.array(coordinates, float)[corner_coordinates].reshape(len(corners) // 3, 3, 2)
    points = np.array(vertices, float).reshape(len(vertices), 3)
    return TriangleMesh(points, np.array(corners, np.int64).reshape(-1, 3), uv)


def _parse_stl(data: bytes) -> TriangleMesh:
    count = int.from_bytes(data[_STL_HEADER_BYTES - 4 : _STL_HEADER_BYTES], "little")
    if len(data) == _STL_HEADER_BYTES + count * _STL_FACE.itemsize:
        corners = np.frombuffer(data, _STL_FACE, offset=_STL_HEADER_BYTES)["corners"]
    else:
        corners = np.array(re.findall(rb"vertex\s+(\S+)\s+(\S+)\s+(\S+)", data), float)
    vertices, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    return TriangleMesh(vertices.astype(float), faces.reshape(-1, 3))
