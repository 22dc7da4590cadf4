"""The planning scene, rebuilt from each look."""

from dataclasses import replace

from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.motion.planner import Solid

_TABLE_GAP_M, _TABLE_THICKNESS_M = 0.003, 0.05
_INTRUDER_MARGIN_M = 0.1


def table(layout: Layout) -> Solid:
    desk = layout.desk
    # A table above the base cannot reach under the robot; one at or below it may as well.
    size = desk.size if desk.z > 0.01 else (4.0, 4.0)
    z = desk.z - _TABLE_GAP_M - _TABLE_THICKNESS_M / 2
    return Solid("the table", (*desk.at, z), (*size, _TABLE_THICKNESS_M))


def fixed_obstacles(layout: Layout) -> list[Solid]:
    return [Solid(f"obstacle {name}", box.at, box.size) for name, box in layout.obstacles.items()]


def rims(layout: Layout) -> list[Solid]:
    return [
        Solid(f"{name} rim {number}", *wall)
        for name, place in layout.places.items()
        for number, wall in enumerate(place.walls(layout.desk.z), 1)
    ]


def solid_of(seen: SeenObject) -> Solid:
    size = tuple(max(extent, 0.002) for extent in seen.size)
    return Solid(
        seen.id, seen.center, (size[0], size[1], size[2]), seen.yaw, seen.shape == "cylinder"
    )


def padded(solid: Solid, margin_m: float) -> Solid:
    x, y, z = solid.size
    return replace(solid, size=(x + 2 * margin_m, y + 2 * margin_m, z + 2 * margin_m))


def things(look: Look) -> list[SeenObject]:
    """What is seen, and what may still stand where it cannot be seen."""
    return [*look.objects, *(each.last_seen for each in look.missing if each.hidden)]


def fixtures(look: Look, layout: Layout) -> list[Solid]:
    """All that the map leaves out: rims, fixed obstacles, and room around intruders."""
    intruders = (
        replace(padded(solid_of(seen), _INTRUDER_MARGIN_M), name=f"intruder {number}")
        for number, seen in enumerate(look.intruders)
    )
    return [*intruders, *rims(layout), *fixed_obstacles(layout)]
