"""The cell, a look and a grasp as RViz markers."""

import math
from collections.abc import Iterator, Sequence

from geometry_msgs.msg import Point, Quaternion, Vector3
from scipy.spatial.transform import Rotation
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.layout import Area, Layout
from planner_loop_ros.core.world.palette import RGB
from planner_loop_ros.motion.hardware import GripperSettings
from planner_loop_ros.motion.trajectory import Array

_SHEET_M, _TEXT_M = 0.002, 0.025


def _box(
    group: str, at: Sequence[float], size: Sequence[float], color: str, alpha: float, yaw: float = 0
) -> Marker:
    red, green, blue = RGB.get(color, RGB["gray"])
    marker = Marker(ns=group, type=Marker.CUBE, color=ColorRGBA(r=red, g=green, b=blue, a=alpha))
    marker.pose.position = Point(x=float(at[0]), y=float(at[1]), z=float(at[2]))
    marker.pose.orientation.z, marker.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    # RViz reports a marker with no thickness as an error.
    x, y, z = (max(float(extent), _SHEET_M) for extent in size)
    marker.scale = Vector3(x=x, y=y, z=z)
    return marker


def _name(text: str, x: float, y: float, top: float) -> Marker:
    marker = _box("names", (x, y, top + _TEXT_M), (_TEXT_M,) * 3, "white", 1.0)
    # RViz draws a space many letters wide.
    marker.type, marker.text = Marker.TEXT_VIEW_FACING, text.replace(" ", "_")
    return marker


def _slab(group: str, area: Area, z: float, color: str, height_m: float = 0.0) -> Marker:
    return _box(group, (*area.at, z + height_m / 2), (*area.size, height_m), color, 0.3)


def _solid(group: str, seen: SeenObject, color: str, alpha: float) -> Marker:
    marker = _box(group, seen.center, seen.size, color, alpha, seen.yaw)
    marker.type = Marker.CYLINDER if seen.shape == "cylinder" else Marker.CUBE
    return marker


def cell_markers(layout: Layout) -> Iterator[Marker]:
    z = layout.desk.z
    yield _slab("desk", layout.desk, z - _SHEET_M, "gray")
    for name, place in layout.places.items():
        yield _slab("places", place, z, "cyan", place.rim)
        yield _name(name, *place.at, z + place.rim)
    for zone in layout.no_pick.values():
        yield _slab("no_pick", zone, z, "red")
    for box in layout.obstacles.values():
        yield _box("obstacles", box.at, box.size, "gray", 0.6)


def look_markers(look: Look, table_z: float) -> Iterator[Marker]:
    for seen in look.objects:
        yield _solid("objects", seen, seen.color, 1.0)
        yield _name(
            f"{seen.id}:{seen.label}" if seen.label else seen.id, *seen.center[:2], seen.top
        )
    for missing in look.missing:
        if missing.hidden:
            yield _solid("hidden", missing.last_seen, missing.last_seen.color, 0.25)
    for seen in look.intruders:
        yield _solid("intruders", seen, "red", 0.5)
    for area in look.unseen:
        yield _slab("unseen", area, table_z, "yellow")


def grasp_markers(pose: Array, gripper: GripperSettings) -> Iterator[Marker]:
    """The open fingers and the bar between them, for a tool at this 4x4 pose."""
    (breadth, thickness), length = gripper.finger_size_m, gripper.finger_length_m
    reach = (gripper.max_width_m + thickness) / 2
    parts = [((0, side, -length / 2), (breadth, thickness, length)) for side in (-reach, reach)]
    parts.append(((0, 0, -length - thickness / 2), (breadth, 2 * reach + thickness, thickness)))
    x, y, z, w = Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()
    for at, size in parts:
        marker = _box("next_grasp", (pose @ (*at, 1)).tolist(), size, "green", 0.7)
        marker.pose.orientation = Quaternion(x=x, y=y, z=z, w=w)
        yield marker
