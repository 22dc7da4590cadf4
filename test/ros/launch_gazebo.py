"""gazebo.launch.py in a namespace, beside a stand-in for a real driver on the user's domain."""

import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import launch_testing
import psutil
from control_msgs.action import FollowJointTrajectory, GripperCommand
from launch.actions import IncludeLaunchDescription, SetLaunchConfiguration
from planner_loop_ros.action import RunTask
from rclpy.action import ActionServer

from launch import LaunchDescription
from planner_loop_ros.config.share import share_dir
from planner_loop_ros.sim.gazebo.poses import not_cleared
from planner_loop_ros.sim.scenario import load_scenario

HERE = Path(__file__).parent
sys.path.append(str(HERE))
from probe import PATIENCE_S, Probe  # noqa: E402

NAMESPACE, SCENARIO = "/desk_one", HERE / "moved_block.yaml"


class UsersDriver(Probe):
    def __init__(self):
        super().__init__(NAMESPACE)
        self.goals = []
        self._servers = [
            ActionServer(
                self.node, kind, name, lambda handle: None, goal_callback=self.goals.append
            )
            for kind, name in (
                (FollowJointTrajectory, "arm_controller/follow_joint_trajectory"),
                (GripperCommand, "gripper_controller/gripper_cmd"),
            )
        ]


def generate_test_description():
    folder = tempfile.TemporaryDirectory()
    (params := Path(folder.name, "params.yaml")).write_text(f"journal.directory: {folder.name}")
    arguments = {
        "scenario": str(SCENARIO),
        "namespace": NAMESPACE,
        "headless": "true",
        "params": str(params),
    }
    return LaunchDescription(
        [
            # On a busy machine, Python alone can take launch's usual 5 s to exit.
            SetLaunchConfiguration("sigterm_timeout", "60"),
            IncludeLaunchDescription(
                str(share_dir() / "launch" / "gazebo.launch.py"), launch_arguments=arguments.items()
            ),
            launch_testing.actions.ReadyToTest(),
        ]
    ), {"folder": folder}


def simulation_environment(proc_info):
    return next(info.env for info in proc_info if info.process_name.startswith("gazebo"))


class TestGazebo(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.users_driver = UsersDriver()
        cls.addClassCleanup(cls.users_driver.close)

    def test_1_nothing_moves_until_asked_and_a_cancel_stops_the_arm(self, proc_info):
        proc_info.assertWaitForShutdown("controllers-", timeout=PATIENCE_S)
        probe = Probe(NAMESPACE, int(simulation_environment(proc_info)["ROS_DOMAIN_ID"]))
        self.addCleanup(probe.close)
        probe.watch(60)
        self.assertLess(probe.travel(), 0.002)
        task = probe.send(RunTask, "run_task", RunTask.Goal(task="put the cylinder in the tray"))
        probe.until(lambda: probe.travel() > 0.05)
        task.cancel_goal_async()
        self.assertEqual(probe.result(task).outcome, "canceled")
        probe.watch(10)
        probe.watch(60)
        self.assertLess(probe.travel(), 0.002)

    def test_2_a_task_survives_a_moved_object_and_gazebo_agrees(self, proc_info, proc_output):
        environment, scenario = simulation_environment(proc_info), load_scenario(SCENARIO)
        proc_output.assertWaitFor("removed blue cylinder", stream="stdout", timeout=PATIENCE_S)
        self.assertEqual(list(not_cleared(scenario, environment)), ["red block"])
        action = [f"{NAMESPACE}/run_task", "planner_loop_ros/action/RunTask"]
        output = subprocess.check_output(
            ["ros2", "action", "send_goal", "--feedback", *action, "{task: clear the desk}"],
            env=environment,
            text=True,
            timeout=4 * PATIENCE_S,
        )
        self.assertRegex(output, r"(?s)Feedback:.*pick red block.*outcome: done.*SUCCEEDED")
        self.assertGreater(len(re.findall(r"kind: call\n *text: pick red block", output)), 1)
        for event in ("moved red block", "added green block", "moved green block"):
            proc_output.assertWaitFor(event, stream="stdout", timeout=PATIENCE_S)
        self.assertEqual(not_cleared(scenario, environment), {})

    def test_3_the_users_domain_heard_nothing(self, proc_info):
        for info in proc_info:
            self.assertNotEqual(info.env["ROS_DOMAIN_ID"], os.environ.get("ROS_DOMAIN_ID", "0"))
            self.assertEqual(info.env["ROS_AUTOMATIC_DISCOVERY_RANGE"], "LOCALHOST")
        driver, until_s = self.users_driver, time.monotonic() + 0.5
        driver.until(lambda: time.monotonic() > until_s)
        self.assertEqual((driver.goals, driver.states), ([], []))
        self.assertEqual(driver.node.get_node_names(), ["probe"])


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_process_exits_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_no_process_is_left_behind(self, proc_info):
        partition = simulation_environment(proc_info)["GZ_PARTITION"]
        left = [
            p
            for p in psutil.process_iter(["environ"])
            if (p.info["environ"] or {}).get("GZ_PARTITION") == partition
        ]
        self.assertEqual(left, [])
