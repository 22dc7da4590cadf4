"""Moving the gripper, and telling from its width alone when it has come to rest."""

from collections.abc import Callable

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.skills.drivers import Command, Drivers, JointReading, Status

WIDTH_TOLERANCE_M = 0.003
_STILL_M = 0.0004
_REST_S = 0.08
_UNCOMMANDED_REST_S = 2 * _REST_S
"""Fingers that close by themselves start slowly."""


class _FingerRest:
    def __init__(self, reading: JointReading) -> None:
        self._anchor = reading

    @property
    def width_m(self) -> float:
        """Where they last moved to."""
        return self._anchor.gripper_width_m

    def seconds_at(self, reading: JointReading) -> float:
        """For how long the fingers have rested, given each reading in turn."""
        if abs(reading.gripper_width_m - self.width_m) > _STILL_M:
            self._anchor = reading
        return reading.gripper_stamp_s - self._anchor.gripper_stamp_s


class FingerControl:
    """`check_stop` raises when the motion must end."""

    def __init__(self, robot: Robot, drivers: Drivers, check_stop: Callable[[], None]) -> None:
        self._robot, self._drivers, self._check_stop = robot, drivers, check_stop
        self._fingers: tuple[Command, float, float] | None = None
        self.started_s = 0.0
        """ROS time of the first command; 0 until there is one."""

    def read(self) -> JointReading:
        return self._drivers.read()

    def _before_command(self) -> None:
        self._check_stop()
        self.started_s = self.started_s or self._drivers.now_s()

    def start_fingers(self, width_m: float) -> None:
        """Send the gripper on its way; `await_fingers` tells where it ended."""
        before = self.await_fingers()
        self._before_command()
        self._fingers = (self._drivers.grip(width_m), width_m, before)

    def await_fingers(self) -> float:
        """The width once the fingers rest. Drivers disagree on what their results mean."""
        rest = _FingerRest(self.read())
        if self._fingers is None:
            return rest.width_m
        (command, target, before), self._fingers = self._fingers, None
        drivers, gripper = self._drivers, self._robot.gripper
        deadline_s = drivers.steady_s() + gripper.timeout_s
        while drivers.steady_s() < deadline_s and command.status != Status.REJECTED:
            self._check_stop()
            reading = self.read()
            width = reading.gripper_width_m
            there = abs(width - target) <= WIDTH_TOLERANCE_M
            if there and target > 0:
                return width
            closed_on_something = target == 0 and before - width > WIDTH_TOLERANCE_M
            if rest.seconds_at(reading) >= _REST_S and (there or closed_on_something):
                return width
            drivers.pause()
        symptoms = {Status.PENDING: "does not answer", Status.REJECTED: "rejected its goal"}
        symptom = symptoms.get(
            command.status,
            f"is {rest.width_m * 1000:.0f} mm open when sent to {target * 1000:.0f} mm",
        )
        # A goal that it wakes up to later would be an unasked motion.
        command.cancel()
        raise Fault(f"the gripper at {gripper.action} {symptom}")

    def settled_width(self) -> float:
        """As `await_fingers`, but also of fingers that close by themselves after a drop."""
        self.await_fingers()
        drivers, gripper, rest = self._drivers, self._robot.gripper, _FingerRest(self.read())
        deadline_s = drivers.steady_s() + gripper.timeout_s
        while gripper.holds(rest.width_m) and drivers.steady_s() < deadline_s:
            self._check_stop()
            drivers.pause()
            if rest.seconds_at(self.read()) >= _UNCOMMANDED_REST_S:
                break
        return rest.width_m

    def open_fingers(self) -> None:
        gripper, width = self._robot.gripper, self.await_fingers()
        if width < gripper.max_width_m - WIDTH_TOLERANCE_M or gripper.holds(width):
            self.move_fingers(gripper.max_width_m)

    def move_fingers(self, width_m: float) -> float:
        self.start_fingers(width_m)
        return self.await_fingers()
