"""The skills node: pick, place and look, one goal at a time."""

import atexit
import sys
import time
import traceback
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.action import CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from std_msgs.msg import String
from std_srvs.srv import Trigger

from planner_loop_ros.assemble import build_runner
from planner_loop_ros.core.calls import Reason, Result, Step
from planner_loop_ros.core.errors import BadInput, Fault, Stopped
from planner_loop_ros.motion.backends import start_backend
from planner_loop_ros.nodes import names
from planner_loop_ros.nodes.actions import Job, ThreadedActionServer
from planner_loop_ros.nodes.base import CellNode, run_node
from planner_loop_ros.nodes.drivers.controllers import RosDrivers
from planner_loop_ros.nodes.drivers.polled_topics import sensor_qos
from planner_loop_ros.nodes.drivers.safety_topic import SafetyTopic
from planner_loop_ros.nodes.heartbeat import BEAT_S, Heartbeat
from planner_loop_ros.nodes.messages import read_call, result_message
from planner_loop_ros.nodes.views.publishers import GraspView
from planner_loop_ros.skills.store import SkillStore

_SUPERVISOR_POLL_S = 0.001


class SkillsNode(CellNode):
    def __init__(self, parameter_files: list[Path]) -> None:
        super().__init__("skills", parameter_files)
        settings = self.settings
        self._backend = start_backend(settings, settings.motion, self.get_namespace())
        atexit.register(self._backend.close)
        self._drivers = RosDrivers(self, settings, self.watched_clock)
        beside_journals = names.cell_journals(self, settings.journal).path / "skills.state"
        self._store = SkillStore(Path(settings.state_file or beside_journals).expanduser())
        self._runner = build_runner(settings, self.robot, self._backend, self._drivers, self._store)
        self._backend.await_ready()
        self._backend.check_stop = self._check_stop
        self._stop_why = self._supervised_id = ""
        self._safety = SafetyTopic(self, settings.safety, self._on_unsafe)
        self._wanted = Heartbeat(self, names.WANTED_CALL)
        self.create_service(Trigger, names.CLEAR_LATCH, self._clear_latch)
        self._latch_publisher = self.create_publisher(String, names.LATCH, sensor_qos(1))
        self.every(BEAT_S, self._beat)
        self._view = GraspView(self, settings, lambda: self._runner.aim if self.busy else None)
        self._servers = [
            ThreadedActionServer(
                self,
                kind,
                skill,
                partial(self._begin, skill, kind),
                goal_callback=self._admit,
                cancel_callback=self._on_cancel,
            )
            for skill, kind in names.SKILL_ACTIONS.items()
        ]

    def _on_unsafe(self, why: str) -> None:
        if not self._store.latch:
            self._save_latch(why)
        self._drivers.halt()

    def _save_latch(self, why: str) -> None:
        try:
            self._store.save_latch(why)
        except Fault as fault:
            self.get_logger().error(str(fault))

    def _clear_latch(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._safety.poll()
        response.message = self._safety.objection or (
            "a skill is still running" if self.busy else ""
        )
        response.success = not response.message
        if response.success:
            self._save_latch("")
        return response

    def _beat(self) -> None:
        self._latch_publisher.publish(String(data=self._store.latch))
        self.watched_clock.now_s()
        self._safety.find_latching_publisher()
        self._safety.poll()
        if self._supervised_id and self._wanted.silent_s > self.settings.watchdog.node_timeout_s:
            self._stop("the planner node has gone silent")
        elif self._supervised_id not in ("", self._wanted.text):
            self._stop("the planner node no longer wants this call")

    def _stop(self, why: str) -> None:
        self._stop_why = self._stop_why or why
        self._drivers.halt()

    def _check_stop(self) -> None:
        if why := self._stop_why or self.closing:
            raise Stopped(why)
        self._safety.poll()
        if self._safety.objection:
            raise Fault(self._safety.objection)

    def begin_closing(self, why: str) -> None:
        super().begin_closing(why)
        self._stop(why)

    def destroy_node(self) -> None:
        self._view.close()
        super().destroy_node()

    def _admit(self, _: Any) -> GoalResponse:
        if self.busy or self.closing:
            return GoalResponse.REJECT
        self.busy, self._stop_why = True, ""
        return GoalResponse.ACCEPT

    def _on_cancel(self, _: ServerGoalHandle) -> CancelResponse:
        self._stop("the call was canceled")
        return CancelResponse.ACCEPT

    def _begin(self, skill: str, kind: Any, handle: ServerGoalHandle) -> Job:
        return Job(
            lambda: kind.Result(result=result_message(self._run(skill, handle.request))),
            lambda answer: answer.result.reason == Reason.OK,
            self._release,
        )

    def _release(self) -> None:
        self.busy, self._supervised_id = False, ""

    def _run(self, skill: str, request: Any) -> Result:
        words = (getattr(request, field, "") for field in ("object", "target"))
        step = Step(getattr(request, "skill", skill), *words)
        try:
            call, look = read_call(request.call, step, self.settings.arm.base_frame)
            if stored := self._store.result(call.id):
                return stored
            self._drivers.begin(self._check_stop)
            self._drivers.await_servers(self._check_stop)
            if request.call.supervised:
                self._await_supervisor(call.id)
            return self._runner.run(call, look, self._check_stop)
        except BadInput as error:
            return Result(Reason.REFUSED, str(error))
        except Stopped as stop:
            return Result(Reason.CANCELED, str(stop))
        except Fault as fault:
            return Result(Reason.FAULT, str(fault))
        except Exception as error:
            self.get_logger().error(traceback.format_exc())
            return Result(Reason.FAULT, f"the skills node failed in {step.skill}: {error!r}")

    def _await_supervisor(self, call_id: str) -> None:
        """A goal that was held up on its way must not run after its sender has given up on it."""
        timeout_s = self.settings.watchdog.node_timeout_s
        deadline_s = time.monotonic() + timeout_s
        while self._wanted.text != call_id or self._wanted.silent_s > timeout_s:
            self._check_stop()
            if time.monotonic() > deadline_s:
                raise Fault(f"{names.WANTED_CALL} does not name this call")
            time.sleep(_SUPERVISOR_POLL_S)
        self._supervised_id = call_id


def main() -> None:
    sys.exit(run_node(SkillsNode))


if __name__ == "__main__":
    main()
