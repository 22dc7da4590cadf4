"""The simulated RGB-D camera."""

import math
from functools import cache

import mujoco
import numpy as np
from numpy.typing import NDArray

from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.sim.mujoco.rendering import Renderer
from planner_loop_ros.sim.robots import IMAGE_SIZE, OPTICAL_FRAME
from planner_loop_ros.sim.scenario import Faults

_PIXELS = math.prod(IMAGE_SIZE)
_HOLE_PIXELS = 5
_EDGE_STEP_M = 0.015
_EDGE_HOLES = 10
"""How many times likelier a hole is at a step in depth, where stereo matching fails."""


@cache
def _unit_noise() -> NDArray[np.float32]:
    """Drawn once; each frame takes a window at a random offset, which costs nothing."""
    return np.random.default_rng(0).standard_normal(2 * _PIXELS, np.float32)


class Camera:
    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, faults: Faults, rng: np.random.Generator
    ) -> None:
        self._model, self._data, self._faults, self._rng = model, data, faults, rng
        self._renderer: Renderer | None = None
        self._view = mujoco.MjvCamera()
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        width, height = IMAGE_SIZE
        focal = height / 2 / math.tan(math.radians(model.cam_fovy[0]) / 2)
        self.intrinsics = np.array(
            [[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]]
        )
        self._last: Frame | None = None
        self.frozen_until_s = -math.inf

    def freeze(self, now_s: float, seconds: float) -> None:
        """Repeat the frame of this moment, with its stamp."""
        self.capture(now_s)
        self.frozen_until_s = max(self.frozen_until_s, now_s + seconds)

    def capture(self, now_s: float) -> Frame:
        if self._last and now_s < self.frozen_until_s:
            return self._last
        self._renderer = self._renderer or Renderer(self._model, IMAGE_SIZE)
        color, depth_m = self._renderer.render(self._data, self._view)
        self._spoil(depth_m)
        # The stated pose: a calibration error moves the lens away from this frame.
        mount, pose = self._data.body(OPTICAL_FRAME), np.eye(4)
        pose[:3, :3], pose[:3, 3] = mount.xmat.reshape(3, 3), mount.xpos
        self._last = Frame(now_s, color, depth_m, self.intrinsics, pose)
        return self._last

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
        self._renderer = None

    def _spoil(self, depth_m: NDArray[np.float32]) -> None:
        if not (self._faults.depth_noise or self._faults.depth_holes):
            return
        seen = depth_m > 0
        if share := self._faults.depth_holes:
            height, width = depth_m.shape
            dice = self._rng.random((height // _HOLE_PIXELS, width // _HOLE_PIXELS), np.float32)
            dice = dice.repeat(_HOLE_PIXELS, axis=0).repeat(_HOLE_PIXELS, axis=1)
            at_edge = np.abs(np.diff(depth_m, axis=1)) > _EDGE_STEP_M * depth_m[:, 1:]
            seen &= dice >= share
            seen[:, 1:] &= ~(at_edge & (dice[:, 1:] < _EDGE_HOLES * share))
        if sigma_m := self._faults.depth_noise:
            window = _unit_noise()[self._rng.integers(_PIXELS) :][:_PIXELS]
            depth_m += np.float32(sigma_m) * window.reshape(depth_m.shape)
        depth_m *= seen
