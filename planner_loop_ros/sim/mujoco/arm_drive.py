"""The simulated trajectory controller."""

import math
from dataclasses import dataclass
from typing import Literal

import mujoco
import numpy as np

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.trajectory import Array, Trajectory
from planner_loop_ros.sim.mujoco.model import SERVO_LAG_S, TICK_S

PATH_TOLERANCE_RAD = 0.05
GOAL_TOLERANCE_RAD = 0.002
STOPPED_RAD_S = 0.02
GOAL_TIME_S = 0.5
MAX_DURATION_S = 600.0


@dataclass
class ArmGoal:
    status: Literal["running", "succeeded", "aborted", "canceled"] = "running"
    """A goal that a newer one replaced is canceled."""
    reason: str = ""


class ArmDrive:
    """Follows trajectories as joint_trajectory_controller does, on torque-limited servos."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, joints: tuple[str, ...]) -> None:
        self._joints = joints
        # An arm is a chain, so its joints, like its actuators, lie side by side in the model.
        first, count = model.joint(joints[0]), len(joints)
        self.positions: Array = data.qpos[first.qposadr[0] :][:count]
        self.velocities: Array = data.qvel[first.dofadr[0] :][:count]
        self._set_point, self._set_point_rate = data.act[:count], data.ctrl[:count]
        self.goal = ArmGoal("succeeded")
        self.speed_scale = 1.0
        """Like a teach pendant's slider; 0 stands still without ending the goal."""
        self._elapsed_s = 0.0
        self._path = self._leads = np.empty((0, count))

    @property
    def desired(self) -> Array:
        """Where the running goal wants the joints now."""
        return self._path[min(round(self._elapsed_s / TICK_S), len(self._path) - 1)]

    def put(self, positions: tuple[float, ...]) -> None:
        self.positions[:], self.velocities[:] = positions, 0
        self.cancel()

    def follow(self, trajectory: Trajectory) -> ArmGoal:
        check_trajectory(trajectory, len(self._joints))
        self._end("canceled", "replaced by a new goal")
        self._path, velocities = self._sample(trajectory)
        # Leading the set point cancels the servo's damping: velocity feed-forward.
        self._leads = SERVO_LAG_S * velocities
        self._elapsed_s, self.goal = 0.0, ArmGoal()
        return self.goal

    def cancel(self) -> None:
        self._hold()
        self._end("canceled", "canceled")

    def abort(self, reason: str) -> None:
        self._hold()
        self._end("aborted", reason)

    def before_tick(self) -> None:
        if self.goal.status != "running":
            return
        ticks, last = self._elapsed_s / TICK_S + 1e-9, len(self._path) - 1
        if ticks >= last:
            self._settle(overdue_s=(ticks - last) * TICK_S)
            self._elapsed_s += TICK_S
            return
        wanted, lead = self._at(ticks)
        error = np.abs(wanted - self.positions)
        if error.max() > PATH_TOLERANCE_RAD:
            self.abort(f"path tolerance violated: {self._worst(error)}")
            return
        next_wanted, next_lead = self._at(ticks + self.speed_scale)
        self._set_point[:] = wanted + lead
        self._set_point_rate[:] = (next_wanted + next_lead - self._set_point) / TICK_S
        self._elapsed_s += TICK_S * self.speed_scale

    def _at(self, ticks: float) -> tuple[Array, Array]:
        last = len(self._path) - 1
        if self.speed_scale == 1:
            row = min(round(ticks), last)
            return self._path[row], self._leads[row]
        row = min(int(ticks), last - 1)
        share = min(ticks - row, 1.0)
        wanted = (1 - share) * self._path[row] + share * self._path[row + 1]
        return wanted, self.speed_scale * self._leads[row]

    def _settle(self, overdue_s: float) -> None:
        self._set_point[:], self._set_point_rate[:] = self._path[-1], 0
        error = np.abs(self._path[-1] - self.positions)
        if error.max() < GOAL_TOLERANCE_RAD and np.abs(self.velocities).max() < STOPPED_RAD_S:
            self._end("succeeded", "")
        elif overdue_s > GOAL_TIME_S:
            self.abort(f"goal tolerance violated: {self._worst(error)}")

    def _worst(self, error: Array) -> str:
        return f"{self._joints[int(error.argmax())]} is {error.max():.3f} rad off"

    def _hold(self) -> None:
        # Holding a little ahead lets the arm brake without springing back.
        self._set_point[:] = self.positions + SERVO_LAG_S * self.velocities
        self._set_point_rate[:] = 0

    def _end(self, status: Literal["succeeded", "aborted", "canceled"], reason: str) -> None:
        if self.goal.status == "running":
            self.goal.status, self.goal.reason = status, reason

    def _sample(self, trajectory: Trajectory) -> tuple[Array, Array]:
        """Positions and velocities at each tick, on cubics that start from the present state."""
        times, points, slopes = trajectory.times_s, trajectory.positions, trajectory.velocities
        if times[0] > 0:
            times = np.append(0, times)
            points, slopes = (
                np.vstack([self.positions, points]),
                np.vstack([self.velocities, slopes]),
            )
        if len(times) == 1:
            return points.copy(), np.zeros_like(points)
        ticks = np.minimum(np.arange(math.ceil(times[-1] / TICK_S) + 1) * TICK_S, times[-1])
        row = np.minimum(np.searchsorted(times, ticks, side="right"), len(times) - 1) - 1
        span, since = np.diff(times)[row, None], (ticks - times[row])[:, None]
        mean_slope = (points[row + 1] - points[row]) / span
        square = (3 * mean_slope - 2 * slopes[row] - slopes[row + 1]) / span
        cube = (slopes[row] + slopes[row + 1] - 2 * mean_slope) / span**2
        return (
            points[row] + since * (slopes[row] + since * (square + since * cube)),
            slopes[row] + since * (2 * square + 3 * since * cube),
        )


def check_trajectory(trajectory: Trajectory, joint_count: int) -> None:
    """Raise `BadInput` for what a real controller would reject."""
    times, shape = trajectory.times_s, (len(trajectory.times_s), joint_count)
    if not len(times) or {trajectory.positions.shape, trajectory.velocities.shape} != {shape}:
        raise BadInput(f"a trajectory needs points with {joint_count} positions and velocities")
    if not np.isfinite(np.column_stack([times, trajectory.positions, trajectory.velocities])).all():
        raise BadInput("the trajectory holds a value that is not finite")
    if times[0] < 0 or (np.diff(times) <= 0).any():
        raise BadInput("the trajectory's times must start at 0 or later and increase strictly")
    if times[-1] > MAX_DURATION_S:
        raise BadInput(f"the trajectory takes {times[-1]:.0f} s; the limit is {MAX_DURATION_S:.0f}")
