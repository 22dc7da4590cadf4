"""The parameters that describe an arm and its gripper."""

from dataclasses import dataclass
from typing import Literal

from planner_loop_ros.core.declared import declare
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world.layout import Vec2, Vec3


@dataclass(frozen=True)
class ArmSettings:
    group: str = declare("", "The arm's planning group in the SRDF.")
    joints: tuple[str, ...] = declare((), "The controller's joints, from the base outwards.")
    base_frame: str = declare("", "The link that all positions are given in.")
    tool_frame: str = declare("", "A link fixed to the hand, with z along the approach.")
    tool_offset_m: float = declare(0.0, "From the tool frame to the fingertips, along z.", -1, 1)
    tool_yaw: float = declare(0.0, "Turn about z that puts y along the fingers' travel.", -7, 7)
    controller_action: str = declare(
        "arm_controller/follow_joint_trajectory", "The FollowJointTrajectory action."
    )
    joint_states_topic: str = declare("joint_states", "Where the arm's joints are published.")
    speed: float = declare(0.1, "Share of the joint velocity and acceleration limits.", 0.01, 1)
    max_acceleration: float = declare(
        5.0, "Joint acceleration limit (rad/s²) where the robot's files give none.", 0.1, 100
    )
    look_poses: dict[str, tuple[float, ...]] = declare(
        dict, "Joint positions, by name, that leave the desk in view; tried in order of name."
    )


@dataclass(frozen=True)
class GripperSettings:
    action: str = declare("gripper_controller/gripper_cmd", "The gripper's action.")
    kind: Literal["gripper_command", "parallel_gripper_command"] = declare(
        "gripper_command", "The action's type."
    )
    joint: str = declare("", "The joint whose position tells the opening.")
    joint_states_topic: str = declare("", "Where that joint is published, if not with the arm's.")
    max_width_m: float = declare(0.08, "The gap between the fingers when fully open.", 0.01, 0.5)
    joint_range: Vec2 = declare((0.0, 0.04), "The joint's position when [closed, fully open].")
    command_range: Vec2 = declare((0.0, 0.04), "The position to command for [closed, fully open].")
    force_n: float = declare(40.0, "Grip force, sent as the maximum effort.", 0.1, 500)
    empty_width_m: float = declare(0.004, "At or under this gap, the gripper is empty.", 0, 0.05)
    finger_length_m: float = declare(0.04, "How deep an object fits between the fingers.", 0.01, 1)
    finger_size_m: Vec2 = declare(
        (0.022, 0.014), "A fingertip's [breadth, thickness along its travel].", 0.001, 0.1
    )
    narrows: bool = declare(
        True, "Whether it can stop at a width with nothing between the fingers."
    )
    timeout_s: float = declare(5.0, "How long the fingers may take to settle.", 0.1, 60)

    def __post_init__(self) -> None:
        for name in ("joint_range", "command_range"):
            if len(set(getattr(self, name))) == 1:
                raise BadInput(f"{name} needs different values for closed and open")

    def width_m(self, joint_position: float) -> float:
        closed, opened = self.joint_range
        return self.max_width_m * (joint_position - closed) / (opened - closed)

    def joint_position(self, width_m: float) -> float:
        closed, opened = self.joint_range
        return closed + (opened - closed) * width_m / self.max_width_m

    def command(self, width_m: float) -> float:
        closed, opened = self.command_range
        return closed + (opened - closed) * width_m / self.max_width_m

    def holds(self, width_m: float) -> bool:
        """Skills leave an empty gripper fully open or shut, so any other width is an object."""
        return self.empty_width_m < width_m < self.max_width_m - self.empty_width_m


@dataclass(frozen=True)
class Workspace:
    min: Vec3 = declare((-0.4, -0.8, 0.0), "Lowest [x, y, z] for the fingertips.", -10, 10)
    max: Vec3 = declare((1.0, 0.8, 1.0), "Highest [x, y, z] for the fingertips.", -10, 10)

    def __post_init__(self) -> None:
        if any(low >= high for low, high in zip(self.min, self.max, strict=True)):
            raise BadInput(f"min {list(self.min)} must be below max {list(self.max)}")
