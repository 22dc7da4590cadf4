"""One task whose skills and goal checker are other nodes."""

from planner_loop_ros.assemble import LoopParts, TaskAssembly
from planner_loop_ros.core.calls import Call, Result
from planner_loop_ros.core.goals.verdict import Question, Verdict
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.core.world import Look
from planner_loop_ros.nodes.peers import CheckerPeer, SkillsPeer
from planner_loop_ros.perception.eyes import Camera


class GraphTask(TaskAssembly):
    def __init__(
        self, parts: LoopParts, camera: Camera, stop: Stop, skills: SkillsPeer, checker: CheckerPeer
    ) -> None:
        super().__init__(parts, camera, stop)
        self._skills, self._checker = skills, checker

    def _perform(self, call: Call, look: Look) -> Result:
        return self._skills.call(call, look, self.stop, self.save)

    def _ask(self, question: Question, motion_ended_s: float, disturbed: bool) -> None:
        self._checker.ask(question, motion_ended_s, disturbed)

    def answer(self) -> Verdict:
        return self._checker.answer(self.stop)
