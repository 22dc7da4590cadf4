"""How a held object sits in the gripper."""

from dataclasses import dataclass, replace

import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.core.world.scene import distance_xy, radius
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.skills.footprints import Part, turned

_ROUND_ASPECT = 1.25
_FINGER_REACH_M = 0.05
_SWING_RAD, _STEADY_M, _SLOWDOWN_PER_M = 0.06, 0.05, 4.0
_TIP_RAD, _WALL_SHARE, _VESSEL_M = 0.13, 0.3, 0.04
_STRAY_POINTS, _STICKS_OUT_M, _HANGS_LOWER_M = 3, 0.007, 0.002


def _full_length_m(seen: SeenObject) -> float:
    """A fitted box leaves out the few points on a thin tip."""
    if seen.shape != "object" or not len(seen.points):
        return seen.size[0]
    along_m = (seen.points[:, :2] - seen.center[:2]) @ (np.cos(seen.yaw), np.sin(seen.yaw))
    return max(seen.size[0], 2 * float(np.abs(along_m).max()))


@dataclass(frozen=True)
class Grip:
    object: str
    center: Vec3
    """From the tool's origin: across the fingers' travel, along it, and up."""
    size: Vec3
    yaw: float
    round: bool = False
    grasped_at: tuple[float, ...] = ()
    """The tool's x, y, z and yaw as the fingers closed."""
    release_m: float = 0.0
    """How wide the fingers should open to slip off any lip or bulge of it; 0 if it has none."""

    @classmethod
    def of(cls, seen: SeenObject, grasped_at: Array, release_m: float = 0.0) -> "Grip":
        x, y, z, yaw = grasped_at.tolist()
        dx, dy = turned(seen.center[0] - x, seen.center[1] - y, -yaw).tolist()
        center, is_round = (dx, dy, float(seen.center[2] - z)), seen.shape == "cylinder"
        is_round &= seen.size[0] < _ROUND_ASPECT * seen.size[1]
        size = (_full_length_m(seen), seen.size[1], seen.size[2])
        return cls(
            seen.id, center, size, float(seen.yaw - yaw), is_round, (x, y, z, yaw), release_m
        )

    def holding(self, lifted: SeenObject | None) -> "Grip | None":
        """For what the lift turned out to take; None if this grasp cannot have taken that."""
        if lifted is None or not self.grasped_at:
            return self if lifted is None or lifted.id == self.object else None
        away_m = distance_xy(lifted.center, self.grasped_at) - radius(lifted)
        return (
            Grip.of(lifted, np.array(self.grasped_at), self.release_m)
            if away_m < _FINGER_REACH_M
            else None
        )

    def grown_to(self, points: Array, tool: Array) -> "Grip":
        """With room for what shows of it in the hand, if that sticks out: it has swung or slid."""
        if len(points) < _STRAY_POINTS * 4:
            return self
        box = tool @ self.solid.pose
        local = np.sort((points - box[:3, 3]) @ box[:3, :3], axis=0)
        half = np.divide(self.size, 2)
        low, high = local[_STRAY_POINTS], local[-1 - _STRAY_POINTS]
        low = np.where(low < -half - _STICKS_OUT_M, low, -half)
        high = np.where(high - half > (_STICKS_OUT_M, _STICKS_OUT_M, _HANGS_LOWER_M), high, half)
        if np.allclose(high - low, self.size):
            return self
        x, y, z = (self.solid.pose @ [*(low + high) / 2, 1])[:3].tolist()
        length, width, height = (high - low).tolist()
        return replace(self, center=(x, -y, -z), size=(length, width, height), round=False)

    @classmethod
    def assumed(cls, size_m: float) -> "Grip":
        """For an object that nobody saw being picked: a cube that hangs from the fingertips."""
        return cls("", (0.0, 0.0, -size_m / 2), (size_m, size_m, size_m), 0.0)

    @property
    def drop_m(self) -> float:
        """How far below the tool it reaches, with the corner that a swing would lower."""
        hangs_m = self.size[2] / 2 - self.center[2]
        # Held by one wall, a vessel tips as the fingers square that wall up.
        aside_m = abs(self.center[1])
        by_wall = aside_m > _WALL_SHARE * self.size[1] and self.size[2] > _VESSEL_M
        swing_m = _SWING_RAD * self.size[0] / 2 * (hangs_m > _STEADY_M)
        return hangs_m + max(swing_m, _TIP_RAD * 2 * aside_m * by_wall)

    @property
    def slowdown(self) -> float:
        """How many times as long a carry should take, so that a long load does not swing out."""
        return 1 + _SLOWDOWN_PER_M * max(0.0, self.drop_m - _STEADY_M)

    @property
    def part(self) -> Part:
        """With room for how far a long load can swing."""
        swing_m = _SWING_RAD * max(0.0, self.drop_m - _STEADY_M)
        half_x, half_y = (side / 2 + swing_m for side in self.size[:2])
        return Part(*self.center[:2], half_x, half_y, self.drop_m, self.yaw)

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


def half_turned(pose: Array, grip: Grip | None) -> Array:
    """The other 4x4 pose that a symmetric gripper offers, with the load at the same spot."""
    turn = np.diag([-1.0, -1.0, 1.0, 1.0])
    turn[:2, 3] = np.multiply(grip.solid.center[:2], 2) if grip else 0
    return pose @ turn
