import os
import time
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image
from visualization_msgs.msg import Marker, MarkerArray

from planner_loop_ros.config.parameter_files import build_settings
from planner_loop_ros.core.ports import Progress
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.nodes.views import publishers as views
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.sim.isolation import private_environment
from planner_loop_ros.skills.footprints import tool_pose

SETTINGS = build_settings(
    {"arm.base_frame": "base", "places.tray": {"at": [0.4, -0.3], "size": [0.2, 0.2]}}
)
COLOR, DEPTH = np.zeros((48, 64, 3), np.uint8), np.ones((48, 64), np.float32)
FRAME = Frame(7.5, COLOR, DEPTH, np.eye(3), np.eye(4))
BLOCK = SeenObject("red block", "red", "block", (0.5, 0.1, 0.02), (0.04, 0.04, 0.04))


@pytest.fixture
def node():
    with private_environment() as environment, mock.patch.dict(os.environ, environment, clear=True):
        rclpy.init(args=[], context=(context := rclpy.Context()))
        node = rclpy.create_node("planner", context=context)
        (executor := SingleThreadedExecutor(context=context)).add_node(node)
        yield node
        executor.shutdown()
        node.destroy_node()
        context.shutdown()


@pytest.fixture
def view(node):
    view = views.TaskView(node, SETTINGS, lambda: {"skills": "the skills node is silent"})
    view.eyes = SimpleNamespace(last=(FRAME, Look(7.5, (BLOCK,))))
    yield view
    view.close()


def listen(node, kind, topic):
    """A function that waits for the next message."""
    heard = []
    node.create_subscription(kind, topic, heard.append, 10)

    def receive():
        deadline_s = time.monotonic() + 20
        while not heard and time.monotonic() < deadline_s:
            node.executor.spin_once(0.05)
        return heard.pop(0)

    return receive


def test_nothing_is_drawn_until_someone_subscribes(node, view):
    with mock.patch.object(views, "annotate", wraps=views.annotate) as annotate:
        time.sleep(0.5)
        assert not annotate.called
        image = listen(node, Image, "annotated_image")()
    assert (image.width, image.step, image.encoding, image.header.stamp.sec) == (64, 192, "rgb8", 7)


def test_markers_follow_the_look_and_outlive_a_failure_to_draw(node, view):
    receive = listen(node, MarkerArray, "markers")
    markers = {marker.ns: marker for marker in receive().markers}
    assert (markers["objects"].pose.position.x, markers["places"].pose.position.y) == (0.5, -0.3)
    assert markers["objects"].header.frame_id == "base"
    view.eyes.last = FRAME, None
    time.sleep(0.3)
    view.eyes.last = FRAME, Look(8.5, ())
    assert [each.action for each in receive().markers if each.ns == "objects"] == [Marker.DELETE]


def test_diagnostics_tell_the_ending_and_a_dead_node(node, view):
    view.progress = Progress("ending", "blocked: the mug is too wide", 1, 1, 48, 100.0)
    task, skills = listen(node, DiagnosticArray, "/diagnostics")().status
    assert (task.level, task.message) == (DiagnosticStatus.WARN, "blocked: the mug is too wide")
    assert (skills.name, skills.level) == ("planner: skills", DiagnosticStatus.ERROR)


def test_the_next_grasp_is_shown_and_withdrawn(node):
    aims = [tool_pose(np.array([0.5, 0.1, 0.02, np.pi / 2]))]
    view = views.GraspView(node, SETTINGS, lambda: aims[-1])
    try:
        receive = listen(node, MarkerArray, "markers")
        left, right, _ = (marker.pose.position for marker in receive().markers)
        assert (abs(left.x - right.x), left.y, right.y) == pytest.approx((0.094, 0.1, 0.1))
        aims.append(None)
        assert {marker.action for marker in receive().markers} == {Marker.DELETE}
    finally:
        view.close()
