"""One robot's description, settings and limits, and the check that every trajectory must pass."""

from dataclasses import dataclass
from functools import cached_property
from xml.etree import ElementTree

import numpy as np

from planner_loop_ros.core.declared import declare, suggest
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.hardware import ArmSettings, GripperSettings, Workspace
from planner_loop_ros.motion.kinematics import Kinematics
from planner_loop_ros.motion.trajectory import Array, Trajectory

_START_TOLERANCE = 0.02


@dataclass(frozen=True)
class JointLimit:
    max_velocity: float | None = declare(None, "In place of the URDF's, if lower.", 1e-3)
    max_acceleration: float | None = declare(None, "In place of `arm.max_acceleration`.", 1e-3)
    min_position: float | None = declare(None, "In place of the URDF's, if higher.")
    max_position: float | None = declare(None, "In place of the URDF's, if lower.")


@dataclass(frozen=True)
class RobotSettings:
    robot_description: str = declare("", "The URDF; the launch file takes it from MoveIt's config.")
    robot_description_semantic: str = declare(
        "", "The SRDF; the launch file takes it from there too."
    )
    joint_limits: dict[str, JointLimit] = declare(
        dict, "By joint; the launch file reads joint_limits.yaml."
    )
    arm: ArmSettings = declare(ArmSettings, "The arm.")
    gripper: GripperSettings = declare(GripperSettings, "The gripper.")
    workspace: Workspace = declare(Workspace, "The box that the fingertips stay in.")


class Robot:
    def __init__(self, settings: RobotSettings) -> None:
        self.settings, self.arm, self.gripper = settings, settings.arm, settings.gripper
        if not settings.robot_description:
            raise BadInput("robot_description is not set; start the nodes with robot.launch.py")
        self.kinematics = kinematics = Kinematics(
            settings.robot_description, self.arm, self.gripper
        )
        # Keys are read without regard to letter case; joint names are not.
        names = [name.lower() for name in self.arm.joints]
        for name in set(settings.joint_limits) - set(names):
            raise BadInput(f"joint_limits.{name} is not in arm.joints; {suggest(name, names)}")
        limits = [settings.joint_limits.get(name, JointLimit()) for name in names]

        def given(key: str) -> Array:
            return np.array([getattr(limit, key) for limit in limits], dtype=float)

        kinematics.lower = np.fmax(kinematics.lower, given("min_position"))
        kinematics.upper = np.fmin(kinematics.upper, given("max_position"))
        self.max_velocity = self.arm.speed * np.fmin(kinematics.max_velocity, given("max_velocity"))
        self.max_acceleration = self.arm.speed * np.nan_to_num(
            given("max_acceleration"), nan=self.arm.max_acceleration
        )
        if not np.all((self.max_velocity > 0) & np.isfinite(self.max_velocity)):
            raise BadInput(
                "an arm joint has no velocity limit; set joint_limits.JOINT.max_velocity"
            )
        for name, pose in self.arm.look_poses.items():
            if len(pose) != len(names):
                raise BadInput(f"arm.look_poses.{name} needs {len(names)} values, not {len(pose)}")

    @cached_property
    def look_poses(self) -> list[Array]:
        return [np.array(pose) for _, pose in sorted(self.arm.look_poses.items())]

    @cached_property
    def _urdf(self) -> ElementTree.Element:
        return ElementTree.fromstring(self.settings.robot_description)

    @cached_property
    def _tree(self) -> dict[str, tuple[str, str]]:
        """Each joint's parent and child link."""
        return {
            joint.attrib["name"]: (parent.attrib["link"], child.attrib["link"])
            for joint in self._urdf.findall("joint")
            for parent, child in zip(joint.findall("parent"), joint.findall("child"), strict=True)
        }

    def links_beyond(self, joint: str) -> list[str]:
        """All that the joint moves, its own child link first."""
        links = [self._tree[joint][1]]
        for link in links:
            links.extend(child for parent, child in self._tree.values() if parent == link)
        return links

    @cached_property
    def fixed_links(self) -> list[str]:
        """Those with a collision shape that the arm does not move."""
        solid = {link.attrib["name"] for link in self._urdf.findall("link[collision]")}
        return sorted(solid - set(self.links_beyond(self.arm.joints[0])))

    def outside_workspace_m(self, point: Array) -> float:
        box = self.settings.workspace
        return float(max(0.0, (box.min - point).max(), (point - box.max).max()))

    def speed_share(self, trajectory: Trajectory) -> float:
        """The highest joint speed, stated or implied by the positions, as a share of its limit."""
        implied = np.diff(trajectory.positions, axis=0) / np.diff(trajectory.times_s)[:, None]
        return float(
            (np.abs(np.vstack([implied, trajectory.velocities])) / self.max_velocity).max()
        )

    def objection(self, trajectory: Trajectory, start: Array) -> str | None:
        """Why the trajectory must not be sent to an arm that stands at `start`, if anything."""
        times, positions = trajectory.times_s, trajectory.positions
        if not all(np.isfinite(part).all() for part in (times, positions, trajectory.velocities)):
            return "it holds a value that is not a number"
        if len(times) < 2 or times[0] < 0 or np.any(np.diff(times) <= 0):
            return "its times do not increase"
        if np.abs(positions[0] - start).max() > _START_TOLERANCE:
            return "it does not start where the arm is"
        if np.abs(trajectory.velocities[[0, -1]]).max() > 1e-3:
            return "it does not start and end at rest"
        # An arm that starts outside a bound may come back, but never go further out.
        beyond = np.maximum(self.kinematics.lower - positions, positions - self.kinematics.upper)
        if (broken := (beyond > np.maximum(beyond[0], 0) + 1e-6).any(axis=0)).any():
            return f"{self.arm.joints[int(broken.argmax())]} would pass its position limit"
        if (share := self.speed_share(trajectory)) > 1 + 1e-6:
            return f"it would run at {share:.0%} of the speed limit"
        outside = np.array(
            [self.outside_workspace_m(self.kinematics.tool_pose(row)[:3, 3]) for row in positions]
        )
        if np.any(outside > np.minimum.accumulate(outside) + 1e-3):
            return "the fingertips would leave the workspace"
        return None
