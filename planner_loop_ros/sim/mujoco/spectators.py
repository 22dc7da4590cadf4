"""Ways for a person to watch the cell: a window, or an mp4 or gif."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import cv2
import mujoco
import mujoco.viewer
from PIL import Image

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.mujoco.rendering import Renderer

MAX_GIF_FRAMES = 900
"""A gif is held in memory until it is closed; it ends here."""
_VIEWER_RATE_HZ = 30
_FORMATS = {".mp4": ((800, 600), 20), ".gif": ((480, 360), 10)}


def _frame_the_desk(view: mujoco.MjvCamera) -> None:
    view.lookat[:] = (0.36, -0.03, 0.24)
    view.distance, view.azimuth, view.elevation = 1.55, 148, -32


class Viewer:
    """MuJoCo's passive viewer. Closing its window leaves the cell running."""

    def __init__(self, cell: Cell) -> None:
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise BadInput("--view needs a display, and DISPLAY is not set; try --video FILE")
        threads_before = set(threading.enumerate())
        self._window = mujoco.viewer.launch_passive(
            cell.model, cell.data, show_left_ui=False, show_right_ui=False
        )
        self._threads = set(threading.enumerate()) - threads_before
        with self._window.lock():
            _frame_the_desk(self._window.cam)
        self._next_s = 0.0

    def update(self) -> None:
        if time.monotonic() >= self._next_s and self._window.is_running():
            self._next_s = time.monotonic() + 1 / _VIEWER_RATE_HZ
            self._window.sync()

    def close(self) -> None:
        self._window.close()
        # GLFW shuts down at exit, and crashes if the viewer's thread is still drawing.
        for thread in self._threads:
            thread.join(timeout=3)


class Video:
    """Plays at the speed of simulated time."""

    def __init__(self, cell: Cell, path: Path) -> None:
        suffix = path.suffix.lower()
        if suffix not in _FORMATS:
            raise BadInput(f"the video {path} must end in .mp4 or .gif")
        try:
            path.write_bytes(b"")
        except OSError as error:
            raise BadInput(f"cannot write {path}: {error.strerror}") from None
        self._cell, self._path = cell, path
        size, self._rate_hz = _FORMATS[suffix]
        self._renderer, self._view = Renderer(cell.model, size, samples=4), mujoco.MjvCamera()
        _frame_the_desk(self._view)
        self._next_s = cell.time_s
        self._gif: list[Image.Image] = []
        self._mp4 = None
        if suffix == ".mp4":
            codec = cv2.VideoWriter.fourcc(*"mp4v")
            self._mp4 = cv2.VideoWriter(str(path.resolve()), codec, self._rate_hz, size)

    def update(self) -> None:
        """Add a frame if one is due."""
        if self._cell.time_s < self._next_s - 1e-6 or len(self._gif) >= MAX_GIF_FRAMES:
            return
        self._next_s += 1 / self._rate_hz
        color, _ = self._renderer.render(self._cell.data, self._view)
        if self._mp4:
            self._mp4.write(cv2.cvtColor(color, cv2.COLOR_RGB2BGR))
        else:
            # One palette for all frames lets the gif store only what changed.
            image = Image.fromarray(color)
            palette = self._gif[0] if self._gif else image.quantize(128, Image.Quantize.MAXCOVERAGE)
            self._gif.append(image.quantize(palette=palette, dither=Image.Dither.NONE))

    def close(self) -> None:
        self._renderer.close()
        if self._mp4:
            self._mp4.release()
        elif self._gif:
            first, *rest = self._gif
            first.save(
                self._path, save_all=True, append_images=rest, duration=1000 / self._rate_hz, loop=0
            )


@contextmanager
def spectating(cell: Cell, view: bool, video: Path | None) -> Iterator[None]:
    with ExitStack() as stack:
        spectators: list[Viewer | Video] = []
        if view:
            spectators.append(stack.enter_context(closing(Viewer(cell))))
        if video:
            spectators.append(stack.enter_context(closing(Video(cell, video))))
        for spectator in spectators:
            cell.watchers.append(spectator.update)
            stack.callback(cell.watchers.remove, spectator.update)
        yield
