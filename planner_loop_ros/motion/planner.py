"""The planning interface that every motion back end implements. Back ends only plan."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.motion.trajectory import Array, Trajectory


@dataclass(frozen=True)
class Solid:
    """An upright box, or a cylinder of diameter `size[0]`."""

    name: str
    center: Vec3
    size: Vec3
    yaw: float = 0.0
    round: bool = False

    @property
    def pose(self) -> Array:
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        x, y, z = self.center
        return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1]])

    @property
    def top(self) -> float:
        return self.center[2] + self.size[2] / 2


@dataclass(frozen=True)
class CollisionScene:
    """Everything besides the robot. Each request carries its own, so nothing old lingers."""

    solids: tuple[Solid, ...]
    """In the base frame. Names are unique. Links that never move may touch them."""
    gripper_width_m: float
    held: Solid | None = None
    """In the tool's frame. It may touch the hand and fingers."""


class MotionPlanner(Protocol):
    """Paths have one row of joint positions for each waypoint, the start included."""

    def collides(self, scene: CollisionScene, path: Array) -> bool:
        """Whether the robot or what it holds touches anything at any of these waypoints."""

    def free_path(self, scene: CollisionScene, start: Array, goal: Array) -> Array | None:
        """A collision-free path of any shape, straight in joint space between waypoints."""

    def line_path(self, scene: CollisionScene, start: Array, tool_pose: Array) -> Array | None:
        """A collision-free path on which the tool moves in a straight line to `tool_pose`."""

    def timed(self, path: Array) -> Trajectory | None:
        """The path, from rest to rest, as fast as the scaled limits allow."""
