"""The embedded cell's action servers: the arm's controller and the gripper's."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.trajectory import Trajectory
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.driver_faults import DriverFaults
from planner_loop_ros.sim.goal_log import GoalLog
from planner_loop_ros.sim.mujoco.arm_drive import ArmGoal, check_trajectory
from planner_loop_ros.sim.mujoco.gripper_drive import GripperGoal

_RESULT_KEPT_S = 10
_FEEDBACK_PERIOD_S = 0.1
_AT_REST_RAD_S = float(np.finfo(np.float32).eps)


@dataclass
class _Open:
    handle: ServerGoalHandle
    goal: ArmGoal | GripperGoal
    entry: dict[str, Any]


class _Server(ActionServer):
    """Also tells of a cancel request that finds no goal to cancel."""

    def __init__(self, on_cancel: Callable[[], None], *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._on_cancel_request = on_cancel

    async def execute(self, taken_data: dict[str, Any]) -> None:
        if "cancel" in taken_data:
            self._on_cancel_request()
        await super().execute(taken_data)


class _Controller(ABC):
    """Goals start as they arrive and end in `answer`, all on the one thread."""

    _kind: str

    def __init__(
        self, node: Node, action: type, name: str, cell: Cell, faults: DriverFaults, log: GoalLog
    ) -> None:
        self._node, self._cell, self._faults, self._log = node, cell, faults, log
        self._open: list[_Open] = []
        self._server = _Server(
            lambda: log.ended(log.received("cancel", of=self._kind), "accepted"),
            node,
            action,
            name,
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
            execute_callback=lambda _: None,
            result_timeout=_RESULT_KEPT_S,
        )

    def answer(self) -> None:
        for opened in [each for each in self._open if each.goal.status != "running"]:
            self._log.ended(opened.entry, opened.goal.status)
            if self._is_answering():
                self._open.remove(opened)
                # Executed only now, as rclpy's executor spins flat out while a coroutine waits.
                opened.handle.execute(partial(self._conclude, *self._result(opened.goal)))

    @staticmethod
    def _conclude(succeeded: bool, result: Any, handle: ServerGoalHandle) -> Any:
        if handle.is_cancel_requested:
            handle.canceled()
        elif succeeded:
            handle.succeed()
        else:
            handle.abort()
        return result

    def _on_goal(self, request: Any) -> GoalResponse:
        try:
            self._check(request)
        except BadInput as error:
            self._log.ended(self._log.received(self._kind, reason=str(error)), "rejected")
            self._node.get_logger().warning(f"rejected a {self._kind} goal: {error}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _on_accepted(self, handle: ServerGoalHandle) -> None:
        entry = self._log.received(self._kind)
        self._open.append(_Open(handle, self._start(handle.request, entry), entry))

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        for opened in self._open:
            if opened.handle is handle and opened.goal.status == "running":
                self._stop()
                opened.goal.status = "canceled"
        return CancelResponse.ACCEPT

    @abstractmethod
    def _check(self, request: Any) -> None:
        """Raise `BadInput` to reject the goal."""

    @abstractmethod
    def _start(self, request: Any, entry: dict[str, Any]) -> ArmGoal | GripperGoal:
        """Set the drive going, and note in the log entry what was asked."""

    @abstractmethod
    def _stop(self) -> None: ...

    @abstractmethod
    def _is_answering(self) -> bool: ...

    @abstractmethod
    def _result(self, goal: Any) -> tuple[bool, Any]:
        """Whether the goal succeeded, and its result message."""


class ArmController(_Controller):
    _kind = "trajectory"

    def __init__(self, node: Node, cell: Cell, faults: DriverFaults, log: GoalLog) -> None:
        name = cell.robot.arm.controller_action
        super().__init__(node, FollowJointTrajectory, name, cell, faults, log)
        self._joints = list(cell.robot.arm.joints)
        self._feedback_due_s = 0.0

    def update(self) -> None:
        """Apply the faults in force, and send feedback."""
        arm, answering = self._cell.arm, self._is_answering()
        arm.speed_scale = self._faults.amount("controller slow", 1.0) if answering else 0.0
        if arm.goal.status == "running" and "controller abort" in self._faults:
            arm.abort("protective stop")
        if arm.goal.status == "running" and answering and self._cell.time_s >= self._feedback_due_s:
            self._feedback_due_s = self._cell.time_s + _FEEDBACK_PERIOD_S
            feedback = FollowJointTrajectory.Feedback(joint_names=self._joints)
            feedback.desired.positions = arm.desired.tolist()
            feedback.actual.positions = arm.positions.tolist()
            feedback.error.positions = (arm.desired - arm.positions).tolist()
            self._open[-1].handle.publish_feedback(feedback)

    def _check(self, request: Any) -> None:
        if "controller reject" in self._faults:
            raise BadInput("the controller is not active")
        trajectory = self._trajectory(request.trajectory)
        check_trajectory(trajectory, len(self._joints))
        if (speed := np.abs(trajectory.velocities[-1]).max()) > _AT_REST_RAD_S:
            raise BadInput(f"the last point's velocity must be 0, not {speed:.2g}")

    def _trajectory(self, message: Any) -> Trajectory:
        names, points = list(message.joint_names), message.points
        if sorted(names) != sorted(self._joints):
            raise BadInput(f"the joints are {self._joints}, not {names!s:.200}")
        if {len(point.positions) for point in points} != {len(names)} or (
            {len(point.velocities) for point in points} not in ({0}, {len(names)})
        ):
            raise BadInput(
                f"each point needs {len(names)} positions, and as many velocities or none"
            )
        columns = [names.index(joint) for joint in self._joints]
        at_rest = [0.0] * len(names)
        return Trajectory(
            np.array([p.time_from_start.sec + p.time_from_start.nanosec / 1e9 for p in points]),
            np.array([point.positions for point in points])[:, columns],
            np.array([point.velocities or at_rest for point in points])[:, columns],
        )

    def _start(self, request: Any, entry: dict[str, Any]) -> ArmGoal:
        trajectory = self._trajectory(request.trajectory)
        entry.update(
            duration_s=trajectory.duration_s, to=trajectory.positions[-1].round(4).tolist()
        )
        return self._cell.arm.follow(trajectory)

    def _stop(self) -> None:
        self._cell.arm.cancel()

    def _is_answering(self) -> bool:
        return "controller hang" not in self._faults

    def _result(self, goal: ArmGoal) -> tuple[bool, Any]:
        result = FollowJointTrajectory.Result(error_string=goal.reason)
        if goal.status == "aborted":
            at_goal = goal.reason.startswith("goal")
            result.error_code = (
                result.GOAL_TOLERANCE_VIOLATED if at_goal else result.PATH_TOLERANCE_VIOLATED
            )
        elif goal.reason.startswith("replaced"):
            result.error_code = result.INVALID_GOAL
        return goal.status == "succeeded", result


class GripperController(_Controller):
    """A stall counts as success, as with ros2_control's `allow_stalling`."""

    _kind = "gripper"

    def __init__(
        self, node: Node, cell: Cell, faults: DriverFaults, log: GoalLog, parallel: bool
    ) -> None:
        self._parallel = parallel
        self._action = ParallelGripperCommand if parallel else GripperCommand
        super().__init__(node, self._action, cell.robot.gripper.action, cell, faults, log)

    def _command(self, request: Any) -> tuple[float, float]:
        command = request.command
        if not self._parallel:
            return command.position, command.max_effort
        if len(command.position) != 1:
            raise BadInput(f"the command needs one position, not {len(command.position)}")
        return command.position[0], command.effort[0] if command.effort else 0.0

    def _check(self, request: Any) -> None:
        if not np.isfinite(self._command(request)).all():
            raise BadInput("the position and the effort must be finite")

    def _start(self, request: Any, entry: dict[str, Any]) -> GripperGoal:
        position, effort_n = self._command(request)
        entry.update(position=position, max_effort=effort_n)
        if "gripper silent" in self._faults:
            return GripperGoal("canceled")
        return self._cell.gripper.command(position, effort_n)

    def _stop(self) -> None:
        self._cell.gripper.cancel()

    def _is_answering(self) -> bool:
        return not ("gripper silent" in self._faults or "gripper no_result" in self._faults)

    def _result(self, goal: GripperGoal) -> tuple[bool, Any]:
        stalled, reached = goal.status == "stalled", goal.status == "reached"
        result = self._action.Result(stalled=stalled, reached_goal=reached)
        if self._parallel:
            result.state.name = [self._cell.robot.gripper.joint]
            result.state.position = [self._cell.gripper.position]
        else:
            result.position = self._cell.gripper.position
        return reached or (stalled and "gripper abort" not in self._faults), result
