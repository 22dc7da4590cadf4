"""The goal checker node. It has its own subscriptions and perception, and imports no planner."""

import sys
import threading
from pathlib import Path

from std_msgs.msg import String

from planner_loop_ros.assemble_checker import build_checker
from planner_loop_ros.core.errors import Fault, Stopped
from planner_loop_ros.core.goals.verdict import Question
from planner_loop_ros.nodes import names
from planner_loop_ros.nodes.base import CellNode, run_node
from planner_loop_ros.nodes.drivers.camera_feed import CameraFeed
from planner_loop_ros.nodes.drivers.joint_feed import JointFeed
from planner_loop_ros.nodes.drivers.polled_topics import sensor_qos
from planner_loop_ros.nodes.heartbeat import BEAT_S
from planner_loop_ros.nodes.messages import finding_messages, read_goal
from planner_loop_ros.perception.eyes import Capture
from planner_loop_ros.srv import CheckGoal


class GoalCheckerNode(CellNode):
    def __init__(self, parameter_files: list[Path]) -> None:
        super().__init__("goal_checker", parameter_files)
        settings = self.settings
        self._joints = JointFeed(self, settings, self.watched_clock)
        self._feed = CameraFeed(self, settings, self.robot, self._joints)
        self._checker = build_checker(settings, self._capture)
        self.create_service(CheckGoal, names.CHECK_GOAL, self._check)
        # A check blocks the executor, for long if a detector runs.
        self._closed = threading.Event()
        self._alive = self.create_publisher(String, names.CHECKER_ALIVE, sensor_qos(1))
        threading.Thread(target=self._beat, daemon=True).start()

    def _beat(self) -> None:
        while not self._closed.wait(BEAT_S):
            self._alive.publish(String())

    def begin_closing(self, why: str) -> None:
        super().begin_closing(why)
        self._closed.set()

    def _check_stop(self) -> None:
        if self.closing:
            raise Stopped(self.closing)

    def _capture(self, not_before_s: float) -> Capture:
        return self._feed.capture(not_before_s, self._check_stop)

    def _check(
        self, request: CheckGoal.Request, response: CheckGoal.Response
    ) -> CheckGoal.Response:
        if not request.goal:
            response.fault = "the request has no goal"
            return response
        self.busy = True
        try:
            self._joints.begin(self._check_stop)
            # Refused here, or the task's eyes would keep the stamp and refuse every later check.
            self._feed.wait_s(request.not_before_s)
            question = Question(request.task_id, read_goal(request.goal), request.subtask)
            verdict = self._checker.check(question, request.not_before_s, request.disturbed)
            response.findings = finding_messages(verdict)
        except (Fault, Stopped, ValueError) as error:
            response.fault = str(error)
        finally:
            self.busy = False
        return response


def main() -> None:
    sys.exit(run_node(GoalCheckerNode))


if __name__ == "__main__":
    main()
