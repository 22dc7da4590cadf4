"""robot.launch.py with the UR and Robotiq example cell, started before its drivers."""

import sys
import tempfile
import unittest
from pathlib import Path

import launch_testing
import numpy as np
import xacro
from launch.actions import (
    IncludeLaunchDescription,
    SetEnvironmentVariable,
    SetLaunchConfiguration,
    TimerAction,
)
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from planner_loop_ros.action import Look, Place, RunTask
from planner_loop_ros.msg import SkillCall, SkillResult

from launch import LaunchDescription
from planner_loop_ros.config.share import share_dir

HERE = Path(__file__).parent
sys.path.append(str(HERE))
from probe import PATIENCE_S, Probe  # noqa: E402

NAMESPACE, ROBOT = "/left/cell", HERE / "ur_robotiq"
CONTROLLERS = [
    "joint_state_broadcaster",
    "scaled_joint_trajectory_controller",
    "robotiq_gripper_controller",
]
NODES = ("planner", "skills", "goal_checker")


def generate_test_description():
    mappings = {"name": "ur", "ur_type": "ur5e"}
    urdf = xacro.process_file(str(ROBOT / "driver.urdf.xacro"), mappings=mappings).toxml()
    arguments = {
        "moveit_config": str(ROBOT),
        "cell": "ur_robotiq.yaml",
        "params": str(ROBOT / "test_cell.yaml"),
        "namespace": NAMESPACE,
    }
    spawner = Node(
        package="controller_manager",
        executable="spawner",
        namespace=NAMESPACE,
        arguments=[*CONTROLLERS, "--controller-manager-timeout", str(PATIENCE_S)],
    )
    drivers = [
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            namespace=NAMESPACE,
            parameters=[{"robot_description": ParameterValue(urdf, value_type=str)}],
        ),
        Node(
            package="controller_manager",
            executable="ros2_control_node",
            namespace=NAMESPACE,
            parameters=[str(ROBOT / "controllers.yaml")],
        ),
        spawner,
    ]
    home = tempfile.TemporaryDirectory()
    return LaunchDescription(
        [
            SetEnvironmentVariable("HOME", home.name),
            # On a busy machine, Python alone can take launch's usual 5 s to exit.
            SetLaunchConfiguration("sigterm_timeout", "60"),
            IncludeLaunchDescription(
                str(share_dir() / "launch" / "robot.launch.py"), launch_arguments=arguments.items()
            ),
            TimerAction(period=2.0, actions=drivers),
            launch_testing.actions.ReadyToTest(),
        ]
    ), {"spawner": spawner, "home": home}


def call(name):
    message = SkillCall(id=name)
    message.scene.header.frame_id = "base_link"
    return message


class TestRobot(unittest.TestCase):
    def setUp(self):
        self.probe = Probe(NAMESPACE)
        self.addCleanup(self.probe.close)

    def test_1_nothing_moves_unasked_and_a_missing_camera_is_named(self, proc_info, spawner):
        proc_info.assertWaitForShutdown(spawner, timeout=PATIENCE_S)
        probe = self.probe
        result = probe.result(probe.send(RunTask, "run_task", RunTask.Goal(task="clear the desk")))
        self.assertEqual(result.outcome, "fault")
        self.assertIn(f"{NAMESPACE}/camera/camera/color/image_raw is silent", result.reason)
        probe.until(lambda: len(probe.states) > 20)
        self.assertEqual(probe.travel(), 0)
        self.assertEqual(probe.positions("shoulder_pan_joint")[0], 0.3)

    def test_2_the_arm_moves_at_a_tenth_of_its_limits(self):
        probe = self.probe
        result = probe.result(probe.send(Look, "look", Look.Goal(call=call("look")))).result
        self.assertEqual(result.reason, SkillResult.OK, result.message)
        self.assertGreater(result.motion_ended_s - result.motion_started_s, 0.6 / (0.1 * np.pi))
        probe.watch(3)
        self.assertAlmostEqual(probe.positions("shoulder_pan_joint")[-1, 0], -0.3, places=2)

    def test_3_a_parallel_gripper_opens_by_its_width_mapping(self):
        """A place with nothing held opens the fingers, which start shut."""
        probe, goal = self.probe, Place.Goal(call=call("place"), target="tray")
        result = probe.result(probe.send(Place, "place", goal)).result
        self.assertEqual(result.reason, SkillResult.NOT_HOLDING, result.message)
        probe.watch(3)
        self.assertAlmostEqual(probe.positions("robotiq_85_left_knuckle_joint")[-1, 0], 0)

    def test_4_every_node_stays_in_the_namespace(self):
        node = self.probe.node
        self.probe.until(lambda: {*NODES, "moveit"} <= set(node.get_node_names()))
        for name, namespace in node.get_node_names_and_namespaces():
            self.assertTrue(namespace.startswith(NAMESPACE), name)


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_the_nodes_exit_cleanly(self, proc_info):
        for name in (*NODES, "await_description"):
            launch_testing.asserts.assertExitCodes(proc_info, process=f"{name}-")
