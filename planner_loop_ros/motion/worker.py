"""A back end in a process of its own: planners hold the GIL, and a stop must never wait on it."""

import os
import pkgutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.motion.planner import CollisionScene
from planner_loop_ros.motion.trajectory import Array, Trajectory


class PlannerProcess:
    """Runs `factory(*arguments)`, where `factory` is `module:name`, and forwards calls to it."""

    def __init__(self, factory: str, arguments: tuple[object, ...], timeout_s: float) -> None:
        self._recipe, self._timeout_s = (factory, arguments), timeout_s
        self.check_stop: Callable[[], None] = lambda: None
        self._start()

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(theirs.fileno())], pass_fds=[theirs.fileno()]
        )
        theirs.close()
        self._pipe.send(self._recipe)
        self._unanswered = 1

    def close(self) -> None:
        self._pipe.close()
        self._process.kill()
        self._process.wait()

    def await_ready(self) -> Any:
        """The newest answer, once those to requests that a stop abandoned have come in too."""
        deadline_s, answer = time.monotonic() + self._timeout_s, None
        while self._unanswered:
            if self._pipe.poll(0.005):
                answer = self._pipe.recv()
                self._unanswered -= 1
            elif time.monotonic() > deadline_s:
                raise TimeoutError(f"no answer in {self._timeout_s:g} s")
            else:
                self.check_stop()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _call(self, method: str, *arguments: object) -> Any:
        try:
            self.await_ready()
            self._pipe.send((method, arguments))
            self._unanswered = 1
            return self.await_ready()
        except (EOFError, OSError) as error:
            self.close()
            self._start()
            raise Fault(f"the motion planner died or hung, and was restarted: {error!r}") from None

    def collides(self, scene: CollisionScene, path: Array) -> bool:
        return self._call("collides", scene, path)

    def free_path(self, scene: CollisionScene, start: Array, goal: Array) -> Array | None:
        return self._call("free_path", scene, start, goal)

    def line_path(self, scene: CollisionScene, start: Array, tool_pose: Array) -> Array | None:
        return self._call("line_path", scene, start, tool_pose)

    def timed(self, path: Array) -> Trajectory | None:
        return self._call("timed", path)


def _serve(pipe: Connection) -> None:
    factory, arguments = pipe.recv()
    try:
        planner = pkgutil.resolve_name(factory)(*arguments)
    except Exception as error:
        pipe.send(Fault(f"the motion planner cannot start: {error!r}"))
        return
    pipe.send(None)
    while True:
        method, arguments = pipe.recv()
        try:
            answer = getattr(planner, method)(*arguments)
        except Exception as error:
            answer = Fault(f"the motion planner failed in {method}: {error!r}")
        pipe.send(answer)


if __name__ == "__main__":
    # Ctrl-C reaches the whole process group; this one ends when the skills node closes the pipe.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        _serve(Connection(int(sys.argv[1])))
    finally:
        # moveit_py crashes in its exit handlers.
        os._exit(0)
