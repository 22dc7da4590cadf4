"""What listening to a graph for a moment showed."""

import statistics
from dataclasses import dataclass, field
from typing import Any

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO, JOINT_STATE = "sensor_msgs/msg/CameraInfo", "sensor_msgs/msg/JointState"
TRAJECTORY_ACTION = "control_msgs/action/FollowJointTrajectory"
GRIPPER_ACTIONS = {
    "gripper_command": "control_msgs/action/GripperCommand",
    "parallel_gripper_command": "control_msgs/action/ParallelGripperCommand",
}


@dataclass(frozen=True)
class Offer:
    """One publisher of a topic, or one server of an action."""

    type: str
    node: str
    qos: str = ""


@dataclass(frozen=True)
class Graph:
    """All names are absolute."""

    topics: dict[str, list[Offer]]
    actions: dict[str, list[Offer]]
    nodes: list[str]
    namespace: str = "/"

    def resolve(self, name: str) -> str:
        return name if name.startswith("/") else f"{self.namespace.rstrip('/')}/{name}"


def named(offers: dict[str, list[Offer]], *types: str) -> list[str]:
    return sorted(name for name, each in offers.items() if any(o.type in types for o in each))


@dataclass
class Stream:
    """The arrivals of one topic, or of one joint."""

    stamps_s: list[float] = field(default_factory=list)
    ages_s: list[float] = field(default_factory=list)
    """By the clock that the nodes use."""
    latest: list[Any] = field(default_factory=list)
    """The last few messages, or the joint's last few positions."""

    def add(self, stamp_s: float, now_s: float, item: Any) -> None:
        self.stamps_s.append(stamp_s)
        self.ages_s.append(now_s - stamp_s)
        self.latest = [*self.latest[-7:], item]

    @property
    def age_s(self) -> float:
        return statistics.median(self.ages_s)


@dataclass(frozen=True)
class Survey:
    graph: Graph
    seconds: float
    """How long it listened."""
    streams: dict[str, Stream]
    joints: dict[str, dict[str, Stream]]
    """By topic, then by name."""
    clock: Stream
    sim_time: bool = False
    controller_joints: tuple[str, ...] = ()
    """The trajectory controller's `joints` parameter, if it has one."""
