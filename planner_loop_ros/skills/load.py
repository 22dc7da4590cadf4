"""How a held object sits in the gripper."""

from dataclasses import dataclass

import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.footprints import Part, turned


@dataclass(frozen=True)
class Load:
    object: str
    center: Vec3
    """From the tool's origin: across the fingers' travel, along it, and up."""
    size: Vec3
    yaw: float
    round: bool = False

    @classmethod
    def of(cls, seen: SeenObject, pose: Array) -> "Load":
        x, y = turned(seen.center[0] - pose[0], seen.center[1] - pose[1], -pose[3])
        center = (float(x), float(y), float(seen.center[2] - pose[2]))
        return cls(seen.id, center, seen.size, float(seen.yaw - pose[3]), seen.shape == "cylinder")

    @classmethod
    def assumed(cls, size_m: float) -> "Load":
        """For an object that nobody saw being picked: a cube that hangs from the fingertips."""
        return cls("", (0.0, 0.0, -size_m / 2), (size_m, size_m, size_m), 0.0)

    @property
    def drop_m(self) -> float:
        return self.size[2] / 2 - self.center[2]

    @property
    def part(self) -> Part:
        return Part(*self.center[:2], self.size[0] / 2, self.size[1] / 2, self.drop_m, self.yaw)

    @property
    def solid(self) -> Solid:
        """In the tool's frame, whose y and z point the other way."""
        x, y, z = self.center
        return Solid("held", (x, -y, -z), self.size, -self.yaw, self.round)

    def poses_for(self, centers: Array, bottom_z: float, object_yaw: float) -> Array:
        """The tool poses that stand the object at each of these (x, y)."""
        yaw = object_yaw - self.yaw
        at = centers - turned(self.center[0], self.center[1], yaw)
        return np.column_stack([at, np.tile([bottom_z + self.drop_m, yaw], (len(at), 1))])
