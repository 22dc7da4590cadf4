"""What people watch: markers, the annotated image and diagnostics.

A task only leaves references here. They are drawn on a thread of their own, and only for a
subscriber.
"""

import array
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.ports import Progress
from planner_loop_ros.core.world import Look
from planner_loop_ros.nodes.messages import stamp_fields
from planner_loop_ros.nodes.views import markers
from planner_loop_ros.perception.annotate import annotate
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.eyes import CameraEyes

MARKERS, ANNOTATED_IMAGE, DIAGNOSTICS = "markers", "annotated_image", "/diagnostics"
_TICK_S = 0.2
_DECIDING = ("result", "look", "check", "verdict", "plan")
"""After these reports the arm is waiting for the planner, so drawing waits for the arm."""
_MOST_DELAY_S = 1.0
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_LEVELS = {
    Outcome.DONE: DiagnosticStatus.OK,
    Outcome.DRY_RUN: DiagnosticStatus.OK,
    Outcome.FAULT: DiagnosticStatus.ERROR,
}


class _Topic:
    """Publishes when its subject has changed or a subscriber has joined."""

    def __init__(self, node: Node, kind: Any, name: str, draw: Callable[[Any], Any]) -> None:
        self._publisher, self._draw = node.create_publisher(kind, name, _LATCHED), draw
        self._subject: object = None
        self._subscribers = 0

    def show(self, subject: object) -> None:
        before, self._subscribers = self._subscribers, self._publisher.get_subscription_count()
        if self._subscribers and (subject is not self._subject or self._subscribers > before):
            self._subject = subject
            self._publisher.publish(self._draw(subject))


class _MarkerSet:
    """Deletes its own markers one by one, as DELETEALL would take the other node's too."""

    def __init__(self, frame: str) -> None:
        # With no stamp, RViz uses the latest transform.
        self._header, self._shown = Header(frame_id=frame), set[tuple[str, int]]()

    def replace(self, drawn: Iterable[Marker]) -> MarkerArray:
        current, counts = list(drawn), Counter[str]()
        for marker in current:
            marker.header, marker.id = self._header, counts[marker.ns]
            counts[marker.ns] += 1
        before, self._shown = self._shown, {(marker.ns, marker.id) for marker in current}
        gone = [
            Marker(header=self._header, ns=group, id=number, action=Marker.DELETE)
            for group, number in before - self._shown
        ]
        return MarkerArray(markers=current + gone)


class _View:
    def __init__(self, node: Node) -> None:
        self._node, self._closed = node, threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        while not self._closed.wait(_TICK_S):
            try:
                self._draw()
            except Exception as error:
                self._node.get_logger().warning(f"cannot draw: {error!r}", once=True)

    def _draw(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self._closed.set()
        self._thread.join()


class TaskView(_View):
    """The planner's. `troubles` gives, for each part of the cell, what is wrong with it."""

    def __init__(
        self, node: Node, settings: Settings, troubles: Callable[[], Mapping[str, str]]
    ) -> None:
        self.eyes: CameraEyes | None = None
        self.progress: Progress | None = None
        self._settings, self._troubles = settings, troubles
        self._set, self._drawn_s, self._diagnosed_s = _MarkerSet(settings.arm.base_frame), 0.0, 0.0
        self._markers = _Topic(node, MarkerArray, MARKERS, self._scene)
        self._image = _Topic(node, Image, ANNOTATED_IMAGE, self._annotated)
        self._diagnostics = node.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        super().__init__(node)

    def _draw(self) -> None:
        now_s, progress = time.monotonic(), self.progress
        if now_s - self._diagnosed_s >= 1.0 and self._diagnostics.get_subscription_count():
            self._diagnosed_s = now_s
            self._diagnostics.publish(self._diagnosis(progress))
        if progress and progress.kind in _DECIDING and now_s - self._drawn_s < _MOST_DELAY_S:
            return
        self._drawn_s, last = now_s, self.eyes.last if self.eyes else None
        self._markers.show(last)
        if last:
            self._image.show(last)

    def _scene(self, last: tuple[Frame, Look] | None) -> MarkerArray:
        seen = markers.look_markers(last[1], self._settings.desk.z) if last else ()
        return self._set.replace([*markers.cell_markers(self._settings), *seen])

    def _annotated(self, last: tuple[Frame, Look]) -> Image:
        pixels = annotate(*last, self._settings.desk.z)
        stamp = Time(**stamp_fields(last[0].stamp_s))
        return Image(
            header=Header(stamp=stamp, frame_id=self._settings.camera.frame),
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding="rgb8",
            step=pixels.strides[0],
            data=array.array("B", pixels.tobytes()),
        )

    def _diagnosis(self, progress: Progress | None) -> DiagnosticArray:
        task = DiagnosticStatus(name="task", message="idle")
        if progress:
            task.message = f"{progress.kind}: {progress.text}"
            numbers = ("subtask", "subtasks", "calls_left", "seconds_left")
            task.values = [KeyValue(key=n, value=f"{getattr(progress, n):.0f}") for n in numbers]
            if progress.kind == "ending":
                outcome = Outcome(progress.text.partition(":")[0])
                task.level, task.message = _LEVELS.get(outcome, task.WARN), progress.text
        statuses = [task] + [
            DiagnosticStatus(name=name, level=task.ERROR if why else task.OK, message=why or "ok")
            for name, why in self._troubles().items()
        ]
        for status in statuses:
            status.name = f"{self._node.get_fully_qualified_name().lstrip('/')}: {status.name}"
            status.hardware_id = self._node.get_namespace()
        header = Header(stamp=self._node.get_clock().now().to_msg())
        return DiagnosticArray(header=header, status=statuses)


class GraspView(_View):
    """The skills node's. `aim` gives the 4x4 pose that the hand is making for, or None."""

    def __init__(self, node: Node, settings: Settings, aim: Callable[[], Any]) -> None:
        self._aim, self._gripper = aim, settings.gripper
        self._set = _MarkerSet(settings.arm.base_frame)
        self._markers = _Topic(node, MarkerArray, MARKERS, self._hand)
        super().__init__(node)

    def _draw(self) -> None:
        self._markers.show(self._aim())

    def _hand(self, pose: Any) -> MarkerArray:
        return self._set.replace(() if pose is None else markers.grasp_markers(pose, self._gripper))
