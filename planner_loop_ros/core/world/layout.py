"""The fixed geometry of a cell. Metres, in the arm's base frame."""

from dataclasses import MISSING, dataclass

from planner_loop_ros.core.declared import declare, plain_name, suggest
from planner_loop_ros.core.errors import BadInput

Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]

DESK = "desk"
"""The table top, as a target for `place` and as an object's support."""


@dataclass(frozen=True)
class Area:
    at: Vec2 = declare(MISSING, "Centre [x, y].", -10, 10)
    size: Vec2 = declare(MISSING, "Extent [x, y].", 0.01, 10)

    def contains(self, x: float, y: float, margin_m: float = 0.0) -> bool:
        """Whether the point lies inside the area grown by `margin_m` on every side."""
        return (
            abs(x - self.at[0]) <= self.size[0] / 2 + margin_m
            and abs(y - self.at[1]) <= self.size[1] / 2 + margin_m
        )


RIM_THICKNESS_M = 0.006
"""A place's rim stands just outside its inner size; its floor is the table top."""


@dataclass(frozen=True)
class Place(Area):
    rim: float = declare(0.0, "Height of the rim; 0 is a flat zone.", 0, 0.5)

    def walls(self, table_z: float = 0.0) -> list[tuple[Vec3, Vec3]]:
        """The centre and size of each of the rim's four boxes."""
        (x, y), (length, width), thick = self.at, self.size, RIM_THICKNESS_M
        return [
            ((x + side * dx, y + side * dy, table_z + self.rim / 2), size)
            for size, dx, dy in (
                ((thick, width + 2 * thick, self.rim), (length + thick) / 2, 0),
                ((length, thick, self.rim), 0, (width + thick) / 2),
            )
            for side in ((-1, 1) if self.rim else ())
        ]


@dataclass(frozen=True)
class Desk(Area):
    at: Vec2 = declare((0.575, 0.0), "Centre [x, y] of the region that tasks cover.", -10, 10)
    size: Vec2 = declare((0.75, 1.2), "Extent [x, y] of that region.", 0.05, 10)
    z: float = declare(0.0, "Height of the table top.", -2, 2)


@dataclass(frozen=True)
class Obstacle:
    at: Vec3 = declare(MISSING, "Centre [x, y, z].", -10, 10)
    size: Vec3 = declare(MISSING, "Extent [x, y, z].", 0.001, 10)


@dataclass(frozen=True)
class Layout:
    desk: Desk = declare(Desk, "The region of the table that tasks cover.")
    places: dict[str, Place] = declare(dict, "Trays and zones, by name; `size` is the inner size.")
    clear_into: str = declare("", "The place that 'clear' fills; by default the only one.")
    obstacles: dict[str, Obstacle] = declare(dict, "Fixed boxes that the arm never touches.")
    no_pick: dict[str, Area] = declare(dict, "Zones whose objects are never picked up.")

    def __post_init__(self) -> None:
        if reserved := {DESK, "table"} & set(self.places):
            raise BadInput(f"a place cannot be called '{reserved.pop()}'")
        name = plain_name(self.clear_into)
        if name and name not in self.places:
            raise BadInput(f"clear_into is '{name}', not a place; {suggest(name, self.places)}")
        if not name and len(self.places) == 1:
            (name,) = self.places
        object.__setattr__(self, "clear_into", name)

    def place_at(self, x: float, y: float) -> str | None:
        return next((name for name, place in self.places.items() if place.contains(x, y)), None)
