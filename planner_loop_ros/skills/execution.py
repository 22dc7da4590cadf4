"""Sending a motion, watching it, stopping it, and confirming that the arm stands still."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.core.declared import declare
from planner_loop_ros.core.errors import Fault, Stopped
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Trajectory
from planner_loop_ros.skills.drivers import Command, Drivers, JointReading, JointSensor, Status
from planner_loop_ros.skills.fingers import WIDTH_TOLERANCE_M, FingerControl

_STILL_RAD, _STILL_WINDOW_S = 0.001, 0.03
_GIVE_M, _THIN_WALL_M = 0.008, 0.025


@dataclass(frozen=True)
class ExecutionSettings:
    timeout_s: float = declare(
        3.0, "How long a controller may take to answer, or make no progress.", 0.1, 120
    )
    path_tolerance: float = declare(0.2, "How far (rad) a joint may stray from the path.", 0.01, 2)
    goal_tolerance: float = declare(0.02, "How far (rad) from its goal a joint may end.", 0.001, 1)
    watch_gripper: bool = declare(True, "Abort a carry as soon as the grip gives way.")


class SkillFailed(Exception):
    def __init__(self, reason: Reason, message: str, blocker: str = "") -> None:
        super().__init__(message)
        self.reason, self.blocker = reason, blocker


class ProtectiveStop(Fault):
    """The robot stopped itself, and stays stopped until an operator resumes."""


def grip_gave_way(grasped_m: float, now_m: float) -> bool:
    """The fingers closed by more than a soft object gives, or were pried apart.

    A thing held by a thin wall pries them apart whenever it swings, and is still held.
    """
    pried = grasped_m > _THIN_WALL_M and now_m - grasped_m > WIDTH_TOLERANCE_M
    return pried or grasped_m - now_m > _GIVE_M


def await_rest(
    sensor: JointSensor, timeout_s: float, controller: str, anchor: JointReading | None = None
) -> JointReading:
    """The first reading that shows the arm standing still. `anchor` is where it last moved to."""
    deadline_s = sensor.steady_s() + timeout_s
    anchor = anchor or sensor.read()
    while sensor.steady_s() < deadline_s:
        reading = sensor.read()
        if np.abs(reading.joints - anchor.joints).max() > _STILL_RAD:
            anchor = reading
        elif reading.stamp_s - anchor.stamp_s >= _STILL_WINDOW_S:
            return reading
        sensor.pause()
    raise ProtectiveStop(f"the controller at {controller} has not brought the arm to rest")


@dataclass(frozen=True)
class WatchedMotion:
    trajectory: Trajectory
    start: JointReading
    carrying: bool
    robot: Robot
    settings: ExecutionSettings
    controller: str
    """How messages name it."""


@dataclass(frozen=True)
class MotionSample:
    reading: JointReading
    status: Status
    reached_s: float
    """The time on the trajectory of the waypoint nearest to the arm."""
    off_path_rad: float
    """How far the arm is from that waypoint."""
    still_s: float
    """For how long the arm has not moved."""


class Monitor(ABC):
    """Made anew for each motion."""

    def __init__(self, motion: WatchedMotion) -> None:
        self.motion = motion

    @abstractmethod
    def check(self, sample: MotionSample) -> None:
        """Called every few milliseconds. To stop the arm, raise `SkillFailed` (the task goes on),
        `Fault` (it ends) or `ProtectiveStop` (it ends, and the stop is latched).
        """


class Execution(FingerControl):
    """The only way to the controllers: the gripper's, and the arm's."""

    def __init__(
        self,
        robot: Robot,
        drivers: Drivers,
        settings: ExecutionSettings,
        check_stop: Callable[[], None],
        monitors: Sequence[type[Monitor]],
    ) -> None:
        super().__init__(robot, drivers, check_stop)
        self._settings, self._monitors = settings, monitors
        self._controller = f"the controller at {robot.arm.controller_action}"

    def follow(
        self,
        trajectory: Trajectory,
        carrying: bool = False,
        open_at_s: float = math.inf,
        unless_holding: bool = False,
    ) -> None:
        """Return with the arm at rest. The gripper opens fully once past time `open_at_s`."""
        start, gripper = self.read(), self._robot.gripper
        if objection := self._robot.objection(trajectory, start.joints):
            raise SkillFailed(Reason.REFUSED, f"the trajectory was not sent: {objection}")

        robot, settings = self._robot, self._settings
        motion = WatchedMotion(trajectory, start, carrying, robot, settings, self._controller)
        monitors = [monitor(motion) for monitor in self._monitors]

        def on_sample(sample: MotionSample) -> None:
            nonlocal open_at_s
            for monitor in monitors:
                monitor.check(sample)
            keep_shut = unless_holding and gripper.holds(sample.reading.gripper_width_m)
            if sample.reached_s >= open_at_s and not keep_shut:
                self.start_fingers(gripper.max_width_m)
                open_at_s = math.inf

        self._before_command()
        command = self._drivers.follow(trajectory)
        try:
            last_moved = self._watch(command, trajectory, start, on_sample)
        except BaseException as error:
            command.cancel()
            try:
                self._await_rest()
            except Fault as unconfirmed:
                kind = type(error) if isinstance(error, Fault) else Fault
                raise kind(f"{error}; the stop is not confirmed: {unconfirmed}") from error
            raise
        miss = np.abs(self._await_rest(last_moved).joints - trajectory.positions[-1]).max()
        if miss > self._settings.goal_tolerance:
            raise Fault(f"{self._controller} reported success {miss:.3f} rad from the goal")

    def _watch(
        self,
        command: Command,
        trajectory: Trajectory,
        anchor: JointReading,
        on_sample: Callable[[MotionSample], None],
    ) -> JointReading:
        """Until the controller reports success. Returns the reading that the arm last moved to."""
        drivers = self._drivers
        moved_s = drivers.steady_s()
        while (status := command.status) != Status.SUCCEEDED:
            if status == Status.ABORTED:
                raise ProtectiveStop(f"{self._controller} aborted the motion: {command.detail}")
            self._check_stop()
            if status == Status.CANCELED:
                raise Stopped(f"the goal of {self._controller} was canceled")
            if status == Status.REJECTED:
                raise Fault(f"{self._controller} rejected the trajectory")
            reading = self.read()
            if np.abs(reading.joints - anchor.joints).max() > _STILL_RAD:
                anchor, moved_s = reading, drivers.steady_s()
            distances = np.abs(trajectory.positions - reading.joints).max(axis=1)
            reached_s, still_s = (
                trajectory.times_s[distances.argmin()],
                drivers.steady_s() - moved_s,
            )
            on_sample(MotionSample(reading, status, reached_s, distances.min(), still_s))
            drivers.pause()
        return anchor

    def _await_rest(self, anchor: JointReading | None = None) -> JointReading:
        controller = self._robot.arm.controller_action
        return await_rest(self._drivers, self._settings.timeout_s, controller, anchor)
