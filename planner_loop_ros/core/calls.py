"""Steps, the skill calls made from them, and what skills answer."""

from dataclasses import dataclass
from enum import IntEnum

from planner_loop_ros.core.world import SeenObject

PICK, PLACE, LOOK = "pick", "place", "look"


@dataclass(frozen=True)
class Step:
    """Names only: no planner chooses a pose."""

    skill: str
    object: str = ""
    """The id of the object to pick, or of the held one to place."""
    target: str = ""
    """A place's name, an object's id, or `DESK` for a free spot outside the places."""


@dataclass(frozen=True)
class Call:
    id: str
    """Unique across runs. A repeated id returns the stored result and moves nothing."""
    step: Step
    attempt: int = 0
    """Earlier tries of this step; it selects another grasp, spot or viewpoint."""
    held: SeenObject | None = None
    """What is in the gripper, as last seen before its pick; None if empty or not known."""


class Reason(IntEnum):
    """Why a call ended. The numbers are those of `SkillResult.msg`, and journals store them."""

    OK = 0
    GRASP_MISSED = 1
    DROPPED = 2
    UNREACHABLE = 3
    TOO_WIDE = 4
    TOO_FLAT = 5
    OBSTRUCTED = 6
    NO_SPOT = 7
    NO_PATH = 8
    NOT_HOLDING = 9
    ALREADY_HOLDING = 10
    REFUSED = 11
    CANCELED = 12
    FAULT = 13
    UNKNOWN = 14


@dataclass(frozen=True)
class Result:
    reason: Reason
    message: str
    """What the skill believes is true now: "red block on the desk, gripper empty"."""
    holding: bool = False
    blocker: str = ""
    """With `OBSTRUCTED`, the id of the object in the way."""
    motion_started_s: float = 0.0
    """ROS time of the first motion command; 0 if nothing moved."""
    motion_ended_s: float = 0.0
    """ROS time at which the arm and gripper were seen to stand still; 0 if nothing moved."""
