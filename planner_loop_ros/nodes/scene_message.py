"""A look as the `Scene` message, and back. Every field survives."""

import array
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from planner_loop_ros import msg
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world import MAX_OBJECTS, Load, Look, MissingObject, SeenObject
from planner_loop_ros.core.world.layout import Area
from planner_loop_ros.core.world.space import MAX_COLUMNS, Points, Region, Space

_MAX_POINTS = 10_000
_MAX_EXTENT_M = 10.0
_CELL_RANGE_M = (0.004, 0.1)


def _flat(points: Points) -> array.array:
    return array.array("f", points.astype(np.float32).tobytes())


def _numbers(values: Sequence[float], what: str) -> tuple:
    if not (np.abs(values) < _MAX_EXTENT_M).all():
        raise BadInput(f"{what} is not a number, or out of range")
    return tuple(map(float, values))


def _points(values: Sequence[float], what: str, most: int = _MAX_POINTS) -> Points:
    points = np.array(values, np.float32)
    if len(points) % 3 or len(points) > 3 * most:
        raise BadInput(f"{what} must have x, y and z for at most {most} points")
    _numbers([np.abs(points).max(initial=0)], f"a point of {what}")
    return points.reshape(-1, 3)


def object_message(seen: SeenObject) -> msg.SeenObject:
    numbers = {"center": np.array(seen.center, float), "size": np.array(seen.size, float)}
    plain = {"yaw": float(seen.yaw), "still": bool(seen.still), "support": seen.support or ""}
    return msg.SeenObject(**vars(seen) | numbers | plain | {"points": _flat(seen.points)})


def read_object(message: msg.SeenObject) -> SeenObject:
    what = f"the pose or size of '{message.id}'"
    if min(message.size) < 0:
        raise BadInput(f"{what} is not a number, or out of range")
    return SeenObject(
        message.id,
        message.color,
        message.shape,
        center=_numbers(message.center, what),
        size=_numbers(message.size, what),
        yaw=_numbers([message.yaw], what)[0],
        label=message.label,
        support=message.support or None,
        still=message.still,
        points=_points(message.points, f"'{message.id}'"),
        recalled=tuple(message.recalled),
    )


def _area_message(area: Area) -> msg.Area:
    return msg.Area(at=np.array(area.at, float), size=np.array(area.size, float))


def _area(message: msg.Area) -> Area:
    return Area(_numbers(message.at, "an area"), _numbers(message.size, "an area"))


def _region_message(region: Region) -> msg.Region:
    return msg.Region(
        name=region.name,
        area=_area_message(region.area),
        floor_z=float(region.floor_z),
        wall_m=float(region.wall_m),
        absent=region.absent,
        unseen=[*map(_area_message, region.unseen)],
    )


def _region(message: msg.Region) -> Region:
    floor_z, wall_m = _numbers([message.floor_z, message.wall_m], f"region '{message.name}'")
    unseen = tuple(map(_area, message.unseen))
    return Region(message.name, _area(message.area), floor_z, wall_m, message.absent, unseen)


def _space(message: msg.Space) -> Space:
    occupied, unknown = (
        _points(values, "the map", MAX_COLUMNS) for values in (message.occupied, message.unknown)
    )
    low_m, high_m = _CELL_RANGE_M
    if (message.cell_m or len(occupied) or len(unknown)) and not low_m <= message.cell_m <= high_m:
        raise BadInput(f"the map's cell_m must be from {low_m} to {high_m}")
    return Space(message.cell_m, occupied, unknown)


def scene_message(look: Look) -> msg.Scene:
    """All but the header."""
    hidden, space = [each for each in look.missing if each.hidden], look.space
    return msg.Scene(
        objects=[*map(object_message, look.objects)],
        hidden=[object_message(each.last_seen) for each in hidden],
        covered_by=[each.covered_by or "" for each in hidden],
        gone=[object_message(each.last_seen) for each in look.missing if not each.hidden],
        intruders=[*map(object_message, look.intruders)],
        unseen=[*map(_area_message, look.unseen)],
        regions=[*map(_region_message, look.regions)],
        space=msg.Space(
            cell_m=float(space.cell_m), occupied=_flat(space.occupied), unknown=_flat(space.unknown)
        ),
        load=look.load.object,
        load_points=_flat(look.load.points),
        merged_parts=[*look.merged],
        merged_wholes=[*look.merged.values()],
        gripper_holds=bool(look.gripper_holds),
        gripper_width_m=float(look.gripper_width_m),
        tool_at=np.array(look.tool_at, float),
        camera_at=[*map(float, look.camera_at or ())],
    )


def read_scene(scene: msg.Scene, stamp_s: float) -> Look:
    if max(map(len, (scene.objects, scene.hidden, scene.gone, scene.intruders))) > MAX_OBJECTS:
        raise BadInput(f"the scene has more than {MAX_OBJECTS} objects")
    ids = [each.id for each in (*scene.objects, *scene.hidden, *scene.gone)]
    if len(set(ids)) < len(ids):
        raise BadInput("two objects in the scene have the same id")
    if len(scene.covered_by) > len(scene.hidden) or len(scene.camera_at) not in (0, 3):
        raise BadInput("the scene's covered_by or camera_at has the wrong length")
    missing = [
        MissingObject(read_object(each), True, cover or None)
        for each, cover in zip_longest(scene.hidden, scene.covered_by)
    ]
    return Look(
        stamp_s,
        tuple(map(read_object, scene.objects)),
        (*missing, *(MissingObject(read_object(each), hidden=False) for each in scene.gone)),
        tuple(map(_area, scene.unseen)),
        tuple(map(read_object, scene.intruders)),
        scene.gripper_width_m,
        scene.gripper_holds,
        _numbers(scene.tool_at, "tool_at"),
        Load(scene.load, _points(scene.load_points, "the load")),
        dict(zip(scene.merged_parts, scene.merged_wholes, strict=False)),
        tuple(map(_region, scene.regions)),
        _space(scene.space),
        _numbers(scene.camera_at, "camera_at") or None,
    )
