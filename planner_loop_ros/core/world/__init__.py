"""What one look at the desk shows. Metres and radians, in the arm's base frame."""

from dataclasses import dataclass, field, replace

from planner_loop_ros.core.world.layout import DESK, Area, Vec3
from planner_loop_ros.core.world.space import Points, Region, Space, no_points

MAX_OBJECTS = 100
_BRIEF_POINTS = 400


@dataclass(frozen=True)
class SeenObject:
    id: str
    """Readable and lasting across one observer's looks: "red block", "red block 2"."""
    color: str
    shape: str
    """"block", "cylinder", or "object" when it is neither or perception cannot tell."""
    center: Vec3
    size: Vec3
    """Of its upright bounding box: length (along `yaw`), width, height above its support."""
    yaw: float = 0.0
    label: str = ""
    """A detector's name for it, such as "mug"; empty when weak, contested or absent."""
    support: str | None = DESK
    """`DESK` (a place's floor too), the id of what it is on or in, or None if nothing seen."""
    still: bool = True
    """Whether this observer last saw it at the same spot, and has not seen that spot empty."""
    points: Points = no_points()
    """A thinned sample of its surface, with its probable far side, for choosing grasps."""
    recalled: tuple[str, ...] = ()
    """Which of "color", "shape" and "label" this look did not measure, and only repeats."""

    @property
    def top(self) -> float:
        return self.center[2] + self.size[2] / 2

    @property
    def bottom(self) -> float:
        return self.center[2] - self.size[2] / 2


@dataclass(frozen=True)
class MissingObject:
    """An object from an earlier look that this one does not show; a held object is one."""

    last_seen: SeenObject
    hidden: bool
    """True when its last spot cannot be seen, False when that spot is seen to be empty."""
    covered_by: str | None = None
    """The id of the object that hides its last spot, when it is not the arm or the view's edge."""


@dataclass(frozen=True)
class Load:
    """What the gripper holds, as measured."""

    object: str = ""
    """The id of what the lift took off the desk, which is among the missing; empty if unknown."""
    points: Points = no_points()
    """What shows of it in the hand."""


@dataclass(frozen=True)
class Look:
    stamp_s: float
    """When the frame was captured, in ROS time."""
    objects: tuple[SeenObject, ...]
    """Everything in view, apart from the arm, what it holds and the cell's fixtures."""
    missing: tuple[MissingObject, ...] = ()
    unseen: tuple[Area, ...] = ()
    """Patches of the desk region, outside the places, that could hide an object."""
    intruders: tuple[SeenObject, ...] = ()
    """What reaches in from outside the desk region, as a hand does. Never picked, never owed."""
    gripper_width_m: float = 0.0
    gripper_holds: bool = False
    """Whether the measured width says that something is between the fingers. It can be wrong."""
    tool_at: Vec3 = (0.0, 0.0, 0.0)
    load: Load = Load()
    merged: dict[str, str] = field(default_factory=dict)
    """For each id that turned out to be a part of another object, that object's id."""
    regions: tuple[Region, ...] = ()
    """The places and containers. The desk is a region too; its patches are `unseen`."""
    space: Space = Space()
    camera_at: Vec3 | None = None

    def find(self, object_id: str) -> SeenObject | None:
        return next((seen for seen in self.objects if seen.id == object_id), None)

    def region(self, name: str) -> Region | None:
        return next((region for region in self.regions if region.name == name), None)

    def in_brief(self) -> "Look":
        """For the journal, whose frame holds the rest: without the map, and with fewer points."""

        def brief(seen: SeenObject) -> SeenObject:
            return replace(seen, points=seen.points[:: len(seen.points) // _BRIEF_POINTS + 1])

        return replace(
            self,
            objects=tuple(map(brief, self.objects)),
            missing=tuple(replace(each, last_seen=brief(each.last_seen)) for each in self.missing),
            intruders=tuple(map(brief, self.intruders)),
            load=Load(self.load.object),
            space=Space(),
        )
