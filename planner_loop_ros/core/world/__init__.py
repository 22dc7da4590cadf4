"""What one look at the desk shows. Metres and radians, in the arm's base frame."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from planner_loop_ros.core.world.layout import DESK, Area, Vec3

MAX_OBJECTS = 100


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
    points: NDArray[np.float32] = field(
        default_factory=lambda: np.empty((0, 3), np.float32), compare=False, repr=False
    )
    """A thinned sample of its visible surface, for choosing grasps."""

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

    def find(self, object_id: str) -> SeenObject | None:
        return next((seen for seen in self.objects if seen.id == object_id), None)
