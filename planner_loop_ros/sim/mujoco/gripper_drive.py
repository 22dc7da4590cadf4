"""The simulated gripper controller."""

import math
from dataclasses import dataclass
from typing import Literal

import mujoco

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.mujoco.model import TICK_S

FINGER_SPEED_M_S = 0.12
MAX_EFFORT_N = 140.0
SHUT_M = 0.003
"""Each finger's distance from the middle, below which the gripper counts as shut."""
_GAIN_PER_S = 70.0
_TOLERANCE_M = 0.0005
_STALLED_M_S = 0.004
_STALLED_FOR_S = 0.04
_SLACK_M = 0.002


@dataclass
class GripperGoal:
    status: Literal["running", "reached", "stalled", "canceled"] = "running"


class GripperDrive:
    """Drives both fingers at a set speed up to a force limit, and keeps pressing once stalled."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, joints: tuple[str, str]) -> None:
        joint, motor = model.joint(joints[0]), model.actuator(joints[0]).id
        self._positions = data.qpos[joint.qposadr[0] :][:2]
        self._velocities = data.qvel[joint.dofadr[0] :][:2]
        self._speed_command = data.ctrl[motor:][:2]
        self._force_range = model.actuator_forcerange[motor:][:2]
        self._open_m = float(joint.range[1])
        self._target_m = self._open_m
        self._slack_target_m: float | None = None
        self._still_s = 0.0
        self.goal = GripperGoal("reached")
        self.closing = False
        """Whether the last command was to close."""
        self.stuck_reading_m = 0.0
        """The sensor reads no less than this."""

    @property
    def true_position(self) -> float:
        return float(self._positions[0] + self._positions[1]) / 2

    @property
    def position(self) -> float:
        """What the sensor says."""
        return max(self.true_position, self.stuck_reading_m)

    @property
    def velocity(self) -> float:
        return float(self._velocities[0]) if self.true_position >= self.stuck_reading_m else 0.0

    def put_open(self) -> None:
        self._positions[:], self._velocities[:], self.stuck_reading_m = self._open_m, 0, 0.0
        self.command(self._open_m, MAX_EFFORT_N).status = "reached"

    def command(self, position: float, max_effort_n: float) -> GripperGoal:
        """`position` is each finger's distance from the middle; an effort of 0 is the most."""
        if not (math.isfinite(position) and math.isfinite(max_effort_n)):
            raise BadInput(f"gripper position {position} and effort {max_effort_n} must be finite")
        self.cancel()
        effort = min(max_effort_n, MAX_EFFORT_N) if max_effort_n > 0 else MAX_EFFORT_N
        self._force_range[:] = (-effort, effort)
        self._target_m = min(max(position, 0.0), self._open_m)
        self.closing = self._target_m < min(self.true_position, self._open_m - _TOLERANCE_M)
        self._slack_target_m, self._still_s, self.goal = None, 0.0, GripperGoal()
        return self.goal

    def cancel(self) -> None:
        """Stop where the fingers are. A finished grasp keeps its force."""
        if self.goal.status == "running":
            self.goal.status = "canceled"
            if not self._still_s:
                self._target_m = self.true_position

    def slacken(self) -> None:
        """Lose the grip: the fingers give way a little, until `tighten` or a new command."""
        self._slack_target_m = min(self.true_position + _SLACK_M, self._open_m)

    def tighten(self) -> None:
        self._slack_target_m = None

    def before_tick(self) -> None:
        error_m = (self._slack_target_m or self._target_m) - self.true_position
        speed = min(max(_GAIN_PER_S * error_m, -FINGER_SPEED_M_S), FINGER_SPEED_M_S)
        self._speed_command[:] = speed
        if self.goal.status != "running":
            return
        still = abs(self._velocities[0]) < _STALLED_M_S
        self._still_s = self._still_s + TICK_S if still else 0.0
        if abs(self._target_m - self.position) < _TOLERANCE_M:
            self.goal.status = "reached"
        elif self._still_s > _STALLED_FOR_S:
            self.goal.status = "stalled"
