"""The embedded cell as its own process, driven over DDS in a private graph."""

import json
import math
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest
import rclpy
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from trajectory_msgs.msg import JointTrajectoryPoint

from planner_loop_ros.config.share import share_dir
from planner_loop_ros.sim.isolation import MARKER, private_environment
from planner_loop_ros.sim.truth import Truth
from test.sim import rig

SCENARIO = share_dir() / "config" / "scenarios" / "stack.yaml"
COMMAND = [sys.executable, "-m", "planner_loop_ros.nodes.embedded_cell"]
JOINTS = [f"panda_joint{n}" for n in range(1, 8)]
HOME = [0.0, -0.5, 0.0, -2.4, 0.0, 1.9, 0.785]
TOPICS = {
    "clock": (Clock, "/clock"),
    "joints": (JointState, "joint_states"),
    "info": (CameraInfo, "camera/color/camera_info"),
    "color": (Image, "camera/color/image_raw"),
    "depth": (Image, "camera/aligned_depth_to_color/image_raw"),
}


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


class Client:
    def __init__(self, process, context, truth_path, gripper_type):
        self.process, self.truth_path = process, truth_path
        self.node = rclpy.create_node("client", namespace="left", context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)
        action = "arm_controller/follow_joint_trajectory"
        self.arm = ActionClient(self.node, FollowJointTrajectory, action)
        self.gripper = ActionClient(self.node, gripper_type, "gripper_controller/gripper_cmd")

    def until(self, condition, timeout_s=20):
        deadline_s = time.monotonic() + timeout_s
        while not condition() and time.monotonic() < deadline_s:
            self.executor.spin_once(0.01)
        return condition()

    def wait(self, future):
        assert self.until(future.done)
        return future.result()

    def listen(self, *topics, count=1, timeout_s=20):
        """The next messages of each topic."""
        heard = [[] for _ in topics]
        subscriptions = [
            self.node.create_subscription(*TOPICS[topic], messages.append, qos_profile_sensor_data)
            for topic, messages in zip(topics, heard, strict=True)
        ]
        self.until(lambda: min(map(len, heard)) >= count, timeout_s)
        for subscription in subscriptions:
            self.node.destroy_subscription(subscription)
        return heard if len(topics) > 1 else heard[0]

    def tell(self, line):
        print(line, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip()

    def truth(self):
        assert self.tell("truth") == "ok: truth"
        return json.loads(self.truth_path.read_text())

    def move(self, positions, duration_s=0.5, names=JOINTS, velocities=()):
        goal = FollowJointTrajectory.Goal()
        goal.trajectory.joint_names = names
        point = JointTrajectoryPoint(positions=positions, velocities=velocities)
        point.time_from_start = Duration(seconds=duration_s).to_msg()
        goal.trajectory.points = [point]
        return self.wait(self.arm.send_goal_async(goal))

    def grip(self, position):
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = position, 40.0
        return self.wait(self.gripper.send_goal_async(goal))

    def result(self, handle):
        return self.wait(handle.get_result_async())


@contextmanager
def running(folder, *options, gripper_type=GripperCommand):
    truth_path = folder / "truth.json"
    arguments = [SCENARIO, "--truth", truth_path, "--commands", "-", *options]
    with (
        private_environment() as environment,
        mock.patch.dict(os.environ, environment, clear=True),
        subprocess.Popen(
            [*COMMAND, *arguments, "--ros-args", "-r", "__ns:=/left"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        context = rclpy.Context()
        context.init(args=[])
        client = Client(process, context, truth_path, gripper_type)
        try:
            assert process.stdout.readline() == "ready\n"
            assert client.arm.wait_for_server(20)
            assert client.gripper.wait_for_server(20)
            yield client
        finally:
            process.terminate()
            client.executor.shutdown()
            client.node.destroy_node()
            context.shutdown()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def shared_client(tmp_path_factory):
    with running(tmp_path_factory.mktemp("cell"), "--speed", "3") as client:
        yield client


@pytest.fixture
def client(shared_client):
    yield shared_client
    shared_client.tell("recover")


def turned(angle):
    return [angle, *HOME[1:]]


def test_publishes_what_a_driver_would(client):
    infos, colors, depths, joints = client.listen("info", "color", "depth", "joints", count=3)
    assert (colors[0].encoding, depths[0].encoding) == ("rgb8", "16UC1")
    assert {seconds(m.header.stamp) for m in colors} & {seconds(m.header.stamp) for m in depths}
    depth_mm = np.frombuffer(depths[0].data, "<u2").reshape(infos[0].height, infos[0].width)
    assert depth_mm[300, 100] == pytest.approx(1114, abs=5)
    assert joints[0].name[:7] == JOINTS
    topics = dict(client.node.get_publisher_names_and_types_by_node("embedded_cell", "/left"))
    stated = {topic if topic == "/clock" else f"/left/{topic}" for _, topic in TOPICS.values()}
    assert {name for name in topics if "/_action/" not in name} - stated <= {
        "/rosout",
        "/parameter_events",
    }


def test_picks_up_a_block_and_reset_puts_it_back(client):
    model = rig.cell()
    above, down = (
        rig.solve(model, np.array([0.5, -0.05, z]), 0, HOME).tolist() for z in (0.1, 0.015)
    )
    for positions in (above, down):
        result = client.result(client.move(positions[::-1], 0.8, names=JOINTS[::-1]))
        assert result.status == GoalStatus.STATUS_SUCCEEDED
    closed = client.result(client.grip(0.0))
    assert (closed.status, closed.result.stalled) == (GoalStatus.STATUS_SUCCEEDED, True)
    assert closed.result.position == pytest.approx(0.0225, abs=0.001)
    client.tell("gripper abort inf")
    assert client.result(client.grip(0.0)).status == GoalStatus.STATUS_ABORTED
    client.result(client.move(HOME, 1.0))
    assert Truth.from_json(client.truth()).objects["red block"].centre[2] > 0.3
    client.tell("reset")
    assert client.result(client.grip(0.04)).result.reached_goal
    assert Truth.from_json(client.truth()).is_settled("red block")


def test_cancels_and_replacements_are_answered_and_logged(client):
    replaced, canceled = client.move(turned(1.0), 60), client.move(turned(-1.0), 60)
    assert client.result(replaced).status == GoalStatus.STATUS_ABORTED
    before_s = time.monotonic()
    canceled.cancel_goal_async()
    assert client.result(canceled).status == GoalStatus.STATUS_CANCELED
    *_, goal, cancel = client.truth()["goals"]
    assert (goal["status"], cancel["kind"], cancel["of"]) == ("canceled", "cancel", "trajectory")
    assert before_s < cancel["received_steady_s"] <= goal["ended_steady_s"] < time.monotonic()


def test_malformed_goals_are_rejected(client):
    assert not client.move(HOME, names=["elbow"] * 7).accepted
    assert not client.move(HOME[:6]).accepted
    assert not client.move(turned(math.nan)).accepted
    assert not client.move(HOME, velocities=[0.1] * 7).accepted
    assert not client.grip(math.nan).accepted
    assert client.tell("controller explode 1").startswith("error: unknown command")


def test_controller_faults(client):
    client.tell("controller reject inf")
    assert not client.move(HOME).accepted
    client.tell("controller reject 0")
    client.tell("controller abort inf")
    assert client.result(client.move(HOME)).status == GoalStatus.STATUS_ABORTED
    client.tell("recover")
    client.tell("controller hang inf")
    result = client.move(turned(0.3), 0.3).get_result_async()
    assert not client.until(result.done, 0.4)
    assert client.listen("joints")[0].position[0] < 0.1
    client.tell("controller slow inf")
    client.tell("controller hang 0")
    assert client.wait(result).status == GoalStatus.STATUS_SUCCEEDED
    client.result(client.move(HOME, 0.3))
    goal = client.truth()["goals"][-1]
    assert goal["ended_sim_s"] - goal["received_sim_s"] == pytest.approx(1.0, abs=0.1)


@pytest.mark.parametrize(("fault", "position"), [("silent", 0.04), ("no_result", 0.035)])
def test_a_gripper_that_does_not_answer(client, fault, position):
    client.result(client.grip(0.04))
    client.tell(f"gripper {fault} inf")
    result = client.grip(0.035).get_result_async()
    assert client.listen("joints", count=40)[-1].position[-1] == pytest.approx(position, abs=0.001)
    assert not result.done()


def test_joint_state_faults(client):
    def under(fault):
        client.tell("recover")
        client.tell(f"joints {fault} inf")
        return client.listen("joints", count=6, timeout_s=0.3 if fault == "silent" else 20)

    assert len({seconds(message.header.stamp) for message in under("stale")}) == 1
    assert JOINTS[0] not in under("partial")[0].name
    assert {len(message.name) for message in under("split")} == {3, 6}
    message = under("unsorted")[0]
    assert (message.name[-1], math.isnan(message.velocity[0])) == (JOINTS[0], True)
    assert not under("silent")


def test_camera_faults(client):
    def ages_s(fault):
        client.tell("recover")
        client.tell(f"camera {fault}")
        infos, clocks = client.listen("info", "clock", count=3)
        return [seconds(clocks[-1].clock) - seconds(info.header.stamp) for info in infos]

    assert ages_s("lagging inf 1")[-1] == pytest.approx(1, abs=0.4)
    assert ages_s("skewed inf")[-1] == pytest.approx(-5, abs=0.4)
    assert len(set(ages_s("frozen inf"))) == 1
    client.tell("camera silent inf")
    assert not client.listen("info", timeout_s=0.3)


def test_clock_faults(client):
    client.tell("clock pause inf")
    (paused_s,) = {seconds(message.clock) for message in client.listen("clock", count=5)}
    client.tell("clock jump inf")
    assert seconds(client.listen("clock")[0].clock) == pytest.approx(paused_s + 100)


def test_parallel_gripper_and_signals(tmp_path):
    option = ("--gripper", "parallel_gripper_command")
    with running(tmp_path, *option, gripper_type=ParallelGripperCommand) as client:
        goal = ParallelGripperCommand.Goal()
        goal.command.position = [0.03]
        result = client.result(client.wait(client.gripper.send_goal_async(goal))).result
        assert result.state.position[0] == pytest.approx(0.03, abs=0.001)
        client.truth_path.unlink()
        client.process.send_signal(signal.SIGUSR1)
        assert client.until(client.truth_path.exists)
        client.truth_path.unlink()
        client.process.send_signal(signal.SIGINT)
        assert client.process.wait(20) == 0
    assert len(json.loads(client.truth_path.read_text())["goals"]) == 1


@pytest.mark.parametrize(
    ("private", "message"), [(False, "private ROS graph"), (True, "cannot read")]
)
def test_a_bad_start_gets_one_message(private, message):
    with private_environment() as environment:
        if not private:
            del environment[MARKER]
        run = subprocess.run(
            [*COMMAND, "absent.yaml"], env=environment, capture_output=True, text=True
        )
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1)
    assert message in run.stderr
