"""The simulator's ground truth, and judgments on it. For tests and benchmarks, never for a node."""

from dataclasses import asdict, dataclass
from typing import Any

from planner_loop_ros.core.world.layout import DESK, Area, Layout, Vec3


@dataclass(frozen=True)
class ObjectTruth:
    centre: Vec3
    tilt_rad: float
    """From the way up that it started."""
    at_rest: bool
    touched: bool
    """By any part of the robot."""
    rests_on: tuple[str, ...]
    """What bears it: objects, places' rims, obstacles, 'desk' or 'floor'."""


@dataclass(frozen=True)
class Collision:
    time_s: float
    between: tuple[str, str]
    """A link of the robot, or its load; and what that hit."""
    force_n: float
    """At its peak."""


@dataclass(frozen=True)
class GraspCount:
    tried: int = 0
    """Closes on an object."""
    held: int = 0
    """Those that lifted it."""


@dataclass(frozen=True)
class Truth:
    sim_seconds: float
    objects: dict[str, ObjectTruth]
    """Those that exist now."""
    happened: tuple[tuple[float, str, str], ...] = ()
    """(sim seconds, what, object) for each grasp, release, fault and event, oldest first."""
    closest_to_visitor_m: float | None = None
    """The least distance so far between the robot's hand and a hand that reached in."""
    collisions: tuple[Collision, ...] = ()
    """Hard contacts of the robot or its load, other than the grasp, the setting down and a push."""
    toppled: tuple[str, ...] = ()
    """The objects that the robot knocked over, or off the table."""
    grasps: GraspCount = GraspCount()

    def centres(self) -> dict[str, Vec3]:
        return {name: item.centre for name, item in self.objects.items()}

    def is_settled(self, name: str) -> bool:
        """Whether it exists and is released, supported and at rest."""
        item = self.objects.get(name)
        return item is not None and item.at_rest and not item.touched and bool(item.rests_on)

    def is_in(self, name: str, place: Area) -> bool:
        return self.is_settled(name) and self._is_over(name, place)

    def is_on(self, name: str, below: str) -> bool:
        """Borne by `below` and off the table; an object in a bowl is on that bowl."""
        if not (self.is_settled(name) and self.is_settled(below)):
            return False
        return below in self.objects[name].rests_on and DESK not in self.objects[name].rests_on

    def not_cleared(self, layout: Layout) -> list[str]:
        """The objects that are not in a place, whether on the desk, in the hand or on the floor."""
        return [
            name
            for name in self.objects
            if not any(self.is_in(name, place) for place in layout.places.values())
        ]

    def _is_over(self, name: str, area: Area) -> bool:
        x, y, z = self.objects[name].centre
        return z > 0 and area.contains(x, y)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"centres": self.centres()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Truth":
        objects = {
            name: ObjectTruth(
                **item | {"centre": tuple(item["centre"]), "rests_on": tuple(item["rests_on"])}
            )
            for name, item in data["objects"].items()
        }
        happened = tuple(tuple(entry) for entry in data["happened"])
        collisions = tuple(
            Collision(**entry | {"between": tuple(entry["between"])})
            for entry in data["collisions"]
        )
        return cls(
            *(data["sim_seconds"], objects, happened, data["closest_to_visitor_m"]),
            *(collisions, tuple(data["toppled"]), GraspCount(**data["grasps"])),
        )
