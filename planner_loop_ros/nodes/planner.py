"""The planner node: serves `run_task`, and runs the loop on the graph."""

import sys
import traceback
import uuid
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from rclpy.action import CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from std_srvs.srv import Trigger

from planner_loop_ros.action import RunTask
from planner_loop_ros.assemble import LoopParts
from planner_loop_ros.core.errors import BadInput, Fault, Stopped
from planner_loop_ros.core.memory import Memory, words
from planner_loop_ros.core.outcome import Ending, Outcome
from planner_loop_ros.core.ports import Progress
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.core.world import Look
from planner_loop_ros.journal.directory import journal_to_resume
from planner_loop_ros.journal.reader import read_run
from planner_loop_ros.journal.writer import Journal
from planner_loop_ros.msg import TaskStatus
from planner_loop_ros.nodes import names
from planner_loop_ros.nodes.actions import Job, ThreadedActionServer
from planner_loop_ros.nodes.base import CellNode, run_node
from planner_loop_ros.nodes.drivers.camera_feed import CameraFeed
from planner_loop_ros.nodes.drivers.joint_feed import JointFeed
from planner_loop_ros.nodes.drivers.polled_topics import sensor_qos
from planner_loop_ros.nodes.graph_task import GraphTask
from planner_loop_ros.nodes.heartbeat import BEAT_S
from planner_loop_ros.nodes.peers import CheckerPeer, SkillsPeer
from planner_loop_ros.nodes.views.publishers import TaskView
from planner_loop_ros.planning.goal_file import parse_goal
from planner_loop_ros.skills.runner import latched

_FEEDBACK_DEPTH = 100
"""A turn reports in a burst, and a client should miss none of it."""
_TASK_ID_DIGITS = 12


class PlannerNode(CellNode):
    def __init__(self, parameter_files: list[Path]) -> None:
        super().__init__("planner", parameter_files)
        settings = self.settings
        self._journals = names.cell_journals(self, settings.journal)
        self._joints = joints = JointFeed(self, settings, self.watched_clock)
        self._feed = CameraFeed(self, settings, self.robot, joints)
        self._skills, self._checker = SkillsPeer(self, joints), CheckerPeer(self)
        self._parts = LoopParts(settings, lambda: joints.read().joints)
        self._stop = Stop()
        self._running: ServerGoalHandle | None = None
        latched_qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._status = self.create_publisher(TaskStatus, names.STATUS, latched_qos)
        self._status.publish(TaskStatus(kind="idle"))
        self._view = TaskView(self, settings, self._troubles)
        self.create_service(Trigger, names.STOP, self._on_stop)
        self._running_task = self.create_publisher(String, names.RUNNING_TASK, sensor_qos(1))
        self.every(BEAT_S, self._beat)
        self._server = ThreadedActionServer(
            self,
            RunTask,
            names.RUN_TASK,
            self._admit,
            cancel_callback=self._on_cancel,
            feedback_pub_qos_profile=QoSProfile(depth=_FEEDBACK_DEPTH),
        )
        caps = ", ".join(f"{name} {value:g}" for name, value in asdict(settings.budget).items())
        self.get_logger().info(f"budgets: {caps}; speed {settings.arm.speed:.0%} of the limits")

    def _troubles(self) -> dict[str, str]:
        return {
            "skills": "" if self._skills.alive else "the skills node is silent",
            "goal checker": "" if self._checker.alive() else "the goal_checker node is silent",
            "arm": self._skills.latch.text and latched(self._skills.latch.text),
        }

    def destroy_node(self) -> None:
        self._view.close()
        super().destroy_node()

    def _beat(self) -> None:
        self.watched_clock.now_s()
        goal_id = bytes(self._running.goal_id.uuid).hex() if self._running else ""
        self._running_task.publish(String(data=goal_id))

    def _request_stop(self, why: str) -> None:
        self._stop.request(why)
        self._skills.halt()

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._request_stop("an operator stopped the task")
        response.success = True
        response.message = "stopping the task" if self.busy else "no task was running"
        return response

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if handle is self._running:
            self._request_stop("the task was canceled")
        return CancelResponse.ACCEPT

    def begin_closing(self, why: str) -> None:
        super().begin_closing(why)
        if self.busy:
            self._request_stop(why)

    def _admit(self, handle: ServerGoalHandle) -> Job:
        if self.busy or self.closing:
            refusal = Ending(Outcome.REJECTED, self.closing or "another task is running")
            return Job(partial(task_result, refusal), _succeeded)
        self.busy, self._running, self._stop = True, handle, Stop()
        return Job(partial(self._run_guarded, handle), _succeeded, self._release)

    def _release(self) -> None:
        self.busy, self._running = False, None

    def _run_guarded(self, handle: ServerGoalHandle) -> RunTask.Result:
        try:
            return self._run(handle.request, partial(self._report, handle))
        except BadInput as error:
            ending = Ending(Outcome.REJECTED, str(error))
        except Stopped as error:
            ending = Ending(Outcome.CANCELED, str(error))
        except Fault as error:
            ending = Ending(Outcome.FAULT, str(error))
        except Exception as error:
            self._skills.halt()
            self.get_logger().error(traceback.format_exc())
            ending = Ending(Outcome.FAULT, f"the planner node failed: {error!r}")
        self._report(handle, Progress("ending", f"{ending.outcome}: {ending.reason}", 0, 0, 0, 0))
        return task_result(ending)

    def _report(self, handle: ServerGoalHandle, progress: Progress) -> None:
        status = TaskStatus(**vars(progress) | {"seconds_left": float(progress.seconds_left)})
        self._status.publish(status)
        self._view.progress = progress
        handle.publish_feedback(RunTask.Feedback(status=status))
        self.get_logger().info(f"{progress.kind}: {progress.text}")

    def _run(self, request: RunTask.Goal, report: Callable[[Progress], None]) -> RunTask.Result:
        settings, stop = self.settings, self._stop
        if sum(map(bool, (request.task, request.goal_yaml, request.resume))) != 1:
            raise BadInput("give exactly one of task, goal_yaml and resume")
        if request.resume and request.dry_run:
            raise BadInput("a resume cannot be a dry run")
        self._skills.await_ready(stop)
        self._checker.await_ready(stop)
        self._joints.begin(stop.check)
        journal, memory, last_look = self._resume() if request.resume else self._begin(request)
        camera = partial(self._feed.capture, check_stop=stop.check)
        with journal:
            task = GraphTask(self._parts, camera, stop, self._skills, self._checker)
            self._view.eyes = task.eyes
            ports = task.ports(report, journal)
            if request.goal_yaml:
                ports = replace(ports, understand=partial(parse_goal, layout=settings))
            ending = task.loop(ports, memory).run(last_look, request.dry_run)
        if ending.outcome == Outcome.OUT_OF_TIME:
            self._skills.halt()
        result = task_result(ending, journal.path)
        result.proposed_goal = task.reader.proposed_goal if task.reader else ""
        return result

    def _begin(self, request: RunTask.Goal) -> tuple[Journal, Memory, None]:
        if self._skills.latch.text and not request.dry_run:
            raise BadInput(latched(self._skills.latch.text))
        memory = Memory(uuid.uuid4().hex[:_TASK_ID_DIGITS], request.task or request.goal_yaml)
        return Journal.create(self._journals, memory, self.get_logger().warning), memory, None

    def _resume(self) -> tuple[Journal, Memory, Look | None]:
        if why := self._skills.clear_latch(self._stop):
            raise BadInput(f"cannot resume: {why}")
        try:
            run = read_run(journal_to_resume(self._journals))
        except BadInput as error:
            raise BadInput(f"{error}; no stop is latched, so a new task may start") from None
        return (
            Journal.reopen(run.path, self._journals, self.get_logger().warning),
            run.memory,
            run.last_look,
        )


def _succeeded(result: RunTask.Result) -> bool:
    return result.outcome in (Outcome.DONE, Outcome.DRY_RUN)


def task_result(ending: Ending, journal: Path | None = None) -> RunTask.Result:
    return RunTask.Result(
        outcome=str(ending.outcome),
        reason=ending.reason,
        skill_calls=ending.skill_calls,
        seconds=float(ending.seconds),
        goal=str(ending.goal or ""),
        steps=[words(step) for step in ending.steps],
        journal=str(journal or ""),
    )


def main() -> None:
    sys.exit(run_node(PlannerNode))


if __name__ == "__main__":
    main()
