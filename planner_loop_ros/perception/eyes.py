"""One task's looks: fresh frames from a camera, through an observer of their own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.checker import GoalChecker
from planner_loop_ros.core.goals.verdict import Question, Verdict
from planner_loop_ros.core.world import Look
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.perception.camera.frame import ArmView, Frame
from planner_loop_ros.perception.camera.frame_codec import encode_frame
from planner_loop_ros.perception.naming.detector import Detector
from planner_loop_ros.perception.naming.labels import LabeledBox
from planner_loop_ros.perception.observer import Observer
from planner_loop_ros.perception.settings import PerceptionSettings


@dataclass(frozen=True)
class Capture:
    frame: Frame
    arm: ArmView
    boxes: Sequence[LabeledBox] = ()


def arm_view(robot: Robot, joints: Array, width_m: float) -> ArmView:
    hulls, tool_pose = robot.kinematics.hulls(joints, width_m), robot.kinematics.tool_pose(joints)
    return ArmView(hulls, tool_pose, width_m, robot.gripper.holds(width_m))


Camera = Callable[[float], Capture]
"""Waits for a frame captured after both now and the given ROS time, with the arm at rest."""


class CameraEyes:
    """The loop's eyes, and the goal checker's."""

    def __init__(
        self,
        camera: Camera,
        layout: Layout,
        settings: PerceptionSettings,
        detector: Detector | None = None,
        min_interval_s: float = 0.0,
    ) -> None:
        self._camera, self._min_interval_s = camera, min_interval_s
        self._observer = Observer(layout, settings, detector)
        self._can_label = bool(detector or settings.detections_topic)
        self._labels: tuple[str, ...] = ()
        self._not_before_s = 0.0
        self.last: tuple[Frame, Look] | None = None

    def begin(self, labels: tuple[str, ...], previous: Look | None) -> None:
        if labels and not self._can_label:
            raise BadInput(
                f"no detector is configured to find '{labels[0]}'; name it by colour and shape, "
                "or set perception.detector_model"
            )
        self._labels = labels
        if previous:
            self._observer.restore(previous)

    def after_motion(self, ended_s: float, disturbed: bool) -> None:
        """`disturbed` means that objects may have moved, so that the desk must be seen anew."""
        self._not_before_s = max(self._not_before_s, ended_s)
        if disturbed:
            self._observer.forget_coverage()

    def look(self, not_before_s: float = 0.0) -> Look:
        capture = self._camera(max(not_before_s, self._not_before_s))
        # Without a rate limit nothing is kept, so a clock that was set back costs no wait.
        self._not_before_s = self._min_interval_s and capture.frame.stamp_s + self._min_interval_s
        look = self._observer.observe(capture.frame, capture.arm, self._labels, capture.boxes)
        self.last = capture.frame, look
        return look

    def frame(self) -> bytes:
        return encode_frame(self.last[0]) if self.last else b""


class CameraChecker:
    """The goal checker's logic behind eyes of its own, new ones for each task."""

    def __init__(self, layout: Layout, new_eyes: Callable[[], CameraEyes]) -> None:
        self._new_eyes, self._eyes, self._task_id = new_eyes, new_eyes(), ""
        self._checker = GoalChecker(layout, self._look)

    def check(self, question: Question, motion_ended_s: float, disturbed: bool) -> Verdict:
        if question.task_id != self._task_id:
            self._eyes, self._task_id = self._new_eyes(), question.task_id
        self._eyes.begin(question.goal.labels, None)
        self._eyes.after_motion(motion_ended_s, disturbed)
        return self._checker.check(question)

    def _look(self, _: Question, not_before_s: float) -> Look:
        return self._eyes.look(not_before_s)
