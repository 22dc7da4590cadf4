"""The loop's skills and checker ports for one run, on the graph."""

import time
from collections.abc import Callable

from planner_loop_ros.core.calls import LOOK, Call, Result
from planner_loop_ros.core.goals.verdict import Question, Verdict
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.core.world import Look
from planner_loop_ros.nodes.peers import CheckerPeer, SkillsPeer
from planner_loop_ros.perception.eyes import CameraEyes

_SAVE_EVERY_S = 1.0


class TaskPorts:
    def __init__(
        self, skills: SkillsPeer, checker: CheckerPeer, eyes: CameraEyes, stop: Stop
    ) -> None:
        self._skills, self._checker, self._eyes, self._stop = skills, checker, eyes, stop
        self._motion_ended_s, self._disturbed, self._saved_s = 0.0, True, 0.0
        self.save: Callable[[], None] = lambda: None
        """Stores the time spent, so that a crash in a long motion does not give it back."""

    def _tick(self) -> None:
        if time.monotonic() - self._saved_s > _SAVE_EVERY_S:
            self._saved_s = time.monotonic()
            self.save()

    def call(self, call: Call, look: Look) -> Result:
        self._saved_s = time.monotonic()
        result = self._skills.call(call, look, self._stop, self._tick)
        self._motion_ended_s = max(self._motion_ended_s, result.motion_ended_s)
        self._disturbed = call.step.skill != LOOK
        self._eyes.after_motion(self._motion_ended_s, self._disturbed)
        return result

    def ask(self, question: Question) -> None:
        self._checker.ask(question, self._motion_ended_s, self._disturbed)
        self._disturbed = False

    def answer(self) -> Verdict:
        return self._checker.answer(self._stop)
