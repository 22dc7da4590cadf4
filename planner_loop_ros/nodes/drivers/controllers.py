"""The arm's and the gripper's action servers."""

import time
from collections.abc import Callable

from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionClient
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectoryPoint

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.motion.trajectory import Trajectory
from planner_loop_ros.nodes.actions import SentGoal
from planner_loop_ros.nodes.drivers.clock import WatchedClock
from planner_loop_ros.nodes.drivers.joint_feed import JointFeed
from planner_loop_ros.nodes.messages import stamp_fields

GRIPPER_ACTIONS = {
    "gripper_command": GripperCommand,
    "parallel_gripper_command": ParallelGripperCommand,
}


class RosDrivers(JointFeed):
    def __init__(self, node: Node, settings: Settings, clock: WatchedClock) -> None:
        super().__init__(node, settings, clock)
        self._node, gripper = node, settings.gripper
        self._clients = {
            name: ActionClient(node, kind, name)
            for kind, name in (
                (FollowJointTrajectory, settings.arm.controller_action),
                (GRIPPER_ACTIONS[gripper.kind], gripper.action),
            )
        }
        self._motion: SentGoal | None = None

    def absent_server(self) -> str:
        for name, client in self._clients.items():
            if not client.server_is_ready():
                return f"nothing serves the action {self._node.resolve_topic_name(name)}"
        return ""

    def await_servers(self, check_stop: Callable[[], None]) -> None:
        """Both must be there before either moves."""
        deadline_s = time.monotonic() + self._settings.execution.timeout_s
        while absent := self.absent_server():
            check_stop()
            if time.monotonic() > deadline_s:
                raise Fault(absent)
            self.pause()

    def halt(self) -> None:
        """Safe from any thread, so a stop never waits for the one that watches the motion."""
        if self._motion:
            self._motion.cancel()

    def follow(self, trajectory: Trajectory) -> SentGoal:
        arm, goal = self._settings.arm, FollowJointTrajectory.Goal()
        goal.trajectory.joint_names = list(arm.joints)
        rows = zip(trajectory.times_s, trajectory.positions, trajectory.velocities, strict=True)
        goal.trajectory.points = [
            JointTrajectoryPoint(
                positions=positions.tolist(),
                velocities=velocities.tolist(),
                time_from_start=Duration(**stamp_fields(time_s)),
            )
            for time_s, positions, velocities in rows
        ]
        # ros2_control rejects a trajectory whose last velocity is not exactly zero.
        goal.trajectory.points[-1].velocities = [0.0] * len(arm.joints)
        self._motion = SentGoal(self._node, self._clients[arm.controller_action], goal)
        return self._motion

    def grip(self, width_m: float) -> SentGoal:
        gripper = self._settings.gripper
        goal, position = GRIPPER_ACTIONS[gripper.kind].Goal(), float(gripper.command(width_m))
        if gripper.kind == "gripper_command":
            goal.command.position, goal.command.max_effort = position, gripper.force_n
        else:
            goal.command.name = [gripper.joint]
            goal.command.position, goal.command.effort = [position], [gripper.force_n]
        return SentGoal(self._node, self._clients[gripper.action], goal)
