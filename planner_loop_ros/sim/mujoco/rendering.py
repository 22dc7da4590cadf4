"""Draws a model off screen with EGL."""

import os
from functools import cache
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.mujoco.model import FAR_M, NEAR_M


@cache
def _gl_context() -> Any:
    """One for the process: making one costs far more than a frame."""
    # Mesa's worker threads cost more CPU than they save on scenes this small.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    try:
        from mujoco.egl import GLContext

        return GLContext(0, 0)
    except Exception as error:  # PyOpenGL fails in many ways when a library is absent.
        raise BadInput(
            f"the simulated camera needs OpenGL through EGL, which failed to start ({error}); "
            "run: sudo apt install libegl1 libegl-mesa0 libgl1 libopengl0 libgl1-mesa-dri"
        ) from None


class Renderer:
    """Colour and depth from one pass. All renderers of a process belong to one thread."""

    def __init__(self, model: mujoco.MjModel, size: tuple[int, int], samples: int = 0) -> None:
        """More `samples` smooth the edges, and so blur the depth there."""
        _gl_context().make_current()
        self._model, self._size = model, size
        model.vis.global_.offwidth, model.vis.global_.offheight = size
        model.vis.quality.offsamples = samples
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        self._scene, self._options = mujoco.MjvScene(model, model.ngeom + 16), mujoco.MjvOption()
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
            self._scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = False

    def render(
        self, data: mujoco.MjData, view: mujoco.MjvCamera
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """RGB, and depth in metres with 0 where there is nothing."""
        _gl_context().make_current()
        (width, height), everything = self._size, mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            self._model, data, self._options, None, view, everything, self._scene
        )
        color = np.empty((height, width, 3), np.uint8)
        nearness = np.empty((height, width), np.float32)
        viewport = mujoco.MjrRect(0, 0, width, height)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(color, nearness, viewport, self._context)
        # The buffer runs from 1 at the near plane to 0 at the far one, linear in 1 / depth.
        depth_m = nearness[::-1] * np.float32(1 / NEAR_M - 1 / FAR_M)
        depth_m += np.float32(1 / FAR_M)
        np.reciprocal(depth_m, out=depth_m)
        depth_m[depth_m > 0.99 * FAR_M] = 0
        return np.ascontiguousarray(color[::-1]), depth_m

    def close(self) -> None:
        _gl_context().make_current()
        self._context.free()
