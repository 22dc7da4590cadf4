"""What skills need from an arm and a gripper, whether over ROS or in a simulator's process."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from planner_loop_ros.motion.trajectory import Array, Trajectory


class Status(Enum):
    PENDING = auto()
    ACTIVE = auto()
    SUCCEEDED = auto()
    CANCELED = auto()
    ABORTED = auto()
    REJECTED = auto()

    @property
    def ended(self) -> bool:
        return self not in (Status.PENDING, Status.ACTIVE)


class Command(Protocol):
    """A goal sent to a controller."""

    @property
    def status(self) -> Status: ...

    @property
    def detail(self) -> str:
        """The controller's own words, once it has ended."""

    def cancel(self) -> None:
        """Ask it to stop; a goal that is accepted later is stopped then."""


@dataclass(frozen=True)
class JointReading:
    stamp_s: float
    """Of the oldest arm joint, in ROS time."""
    joints: Array
    gripper_stamp_s: float
    gripper_width_m: float


class JointSensor(Protocol):
    def read(self) -> JointReading:
        """The latest state; `Fault` if it stays stale or partial."""

    def now_s(self) -> float:
        """ROS time, which stamps are in."""

    def steady_s(self) -> float:
        """A clock that never pauses or jumps, for timeouts."""

    def pause(self) -> None:
        """Let a few milliseconds pass."""


class Drivers(JointSensor, Protocol):
    def follow(self, trajectory: Trajectory) -> Command: ...

    def grip(self, width_m: float) -> Command: ...
