"""Clearances in the plane of the table, for many candidate poses at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.sweep import Sweep

_FAR_M = 1.0


@dataclass(frozen=True)
class Part:
    """A rectangle that comes down with the tool. x is across the fingers' travel, y along it."""

    x: float
    y: float
    half_x: float
    half_y: float
    drop_m: float
    """How far below the tool's origin it reaches."""
    yaw: float = 0.0


class Hand:
    """The gripper as seen from above, measured from the robot's collision shapes."""

    def __init__(self, robot: Robot) -> None:
        gripper = self._gripper = robot.gripper
        self.sweep = Sweep(robot)
        points = robot.kinematics.hand_points(0.0)
        self.tip_m = float(points[:, 2].max())
        self.palm_m = self.tip_m - gripper.finger_length_m
        palm = np.abs(points[(points[:, 2] > self.palm_m - 0.06), :2]).max(axis=0)
        self._body = [Part(0, 0, float(palm[0]), float(palm[1]), self.palm_m)]
        # Above the palm it may widen, for a wrist or a camera.
        wider = points[(np.abs(points[:, :2]) > palm + 0.002).any(axis=1)]
        if len(wider):
            # The gripper may come down either way round.
            half = np.abs(wider[:, :2]).max(axis=0)
            self._body.append(Part(0, 0, float(half[0]), float(half[1]), float(wider[:, 2].max())))

    def parts(self, opening_m: float) -> list[Part]:
        """The fingers take all the room that they pass through as they open or close."""
        breadth, thickness = self._gripper.finger_size_m
        return [Part(0, 0, breadth / 2, opening_m / 2 + thickness, self.tip_m), *self._body]


def turned(x: Array | float, y: Array | float, yaw: Array | float) -> Array:
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([cos * x - sin * y, sin * x + cos * y])


def clearances(poses: Array, parts: Sequence[Part], solids: Sequence[Solid]) -> Array:
    """For each pose (x, y, z, yaw) and solid, the gap to the nearest part; negative is overlap."""
    gaps = np.full((len(poses), len(solids)), _FAR_M)
    if not solids:
        return gaps
    x, y, half_x, half_y, yaw, top, is_round = np.array(
        [(*s.center[:2], s.size[0] / 2, s.size[1] / 2, s.yaw, s.top, s.round) for s in solids]
    ).T
    for part in parts:
        at = poses[:, :2].T + turned(part.x, part.y, poses[:, 3])
        part_yaw = poses[:, 3:] + part.yaw
        dx, dy = x - at[0][:, None], y - at[1][:, None]
        mine, theirs = np.abs(turned(dx, dy, -part_yaw)), np.abs(turned(dx, dy, -yaw))
        cos, sin = np.abs(np.cos(part_yaw - yaw)), np.abs(np.sin(part_yaw - yaw))
        out_x, out_y = mine[0] - part.half_x, mine[1] - part.half_y
        # The widest gap along any of the two rectangles' four axes.
        to_box = np.maximum.reduce(
            [
                out_x - half_x * cos - half_y * sin,
                out_y - half_x * sin - half_y * cos,
                theirs[0] - half_x - part.half_x * cos - part.half_y * sin,
                theirs[1] - half_y - part.half_x * sin - part.half_y * cos,
            ]
        )
        to_circle = np.hypot(np.maximum(out_x, 0), np.maximum(out_y, 0)) - half_x
        reaches = poses[:, 2:3] - part.drop_m < top + 0.003
        gaps = np.minimum(gaps, np.where(reaches, np.where(is_round, to_circle, to_box), _FAR_M))
    return gaps


def over(part: Part, poses: Array, spacing_m: float) -> Array:
    """For each pose (x, y, z, yaw), points all over the part's underside."""
    x, y = (np.linspace(-h, h, int(2 * h / spacing_m) + 2) for h in (part.half_x, part.half_y))
    x, y = np.meshgrid(x, y)
    x, y = turned(x.ravel(), y.ravel(), part.yaw)
    x, y = turned(x + part.x, y + part.y, poses[:, 3:])
    return np.stack([x, y, np.full_like(x, -part.drop_m)], axis=-1) + poses[:, None, :3]


def from_above(poses: Array) -> Array:
    """4x4 poses as (x, y, z, yaw)."""
    yaws = np.arctan2(poses[..., 1, 0], poses[..., 0, 0])
    return np.concatenate([poses[..., :3, 3], yaws[..., None]], axis=-1)


def tool_pose(pose: Array) -> Array:
    """The tool pointing down at (x, y, z), with its x axis at `yaw`."""
    x, y, z, yaw = pose
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([[cos, sin, 0, x], [sin, -cos, 0, y], [0, 0, -1, z], [0, 0, 0, 1]])
