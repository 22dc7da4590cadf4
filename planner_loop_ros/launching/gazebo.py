"""Gazebo, ros2_control and the bridge for a scenario, under the launch file that a robot uses."""

import atexit
import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from ament_index_python import get_package_prefix, get_packages_with_prefixes
from launch.actions import (
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    SetEnvironmentVariable,
    Shutdown,
    UnsetEnvironmentVariable,
)
from launch.events.process import ProcessExited
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext
from planner_loop_ros.config.parameter_files import flatten, read_parameters
from planner_loop_ros.config.share import share_dir
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.launching.arguments import PACKAGE, flag, namespace
from planner_loop_ros.launching.moveit_config import package_file
from planner_loop_ros.launching.scratch import Scratch
from planner_loop_ros.perception.camera.settings import CameraSettings
from planner_loop_ros.sim.gazebo import robot as gazebo_robot
from planner_loop_ros.sim.gazebo import world as gazebo_world
from planner_loop_ros.sim.isolation import private_environment
from planner_loop_ros.sim.robots import node_parameters
from planner_loop_ros.sim.scenario import Faults, Scenario, load_scenario

_START_S = "180"
_BAD_INPUT = 2
_PACKAGES = ("gz_ros2_control", "robot_state_publisher", "ros_gz_bridge", "ros_gz_sim")
_CONFIG = share_dir() / "config"


class GazeboLaunch:
    def __init__(self, context: LaunchContext) -> None:
        self._given = given = dict(context.launch_configurations)
        self._namespace, self._headless = namespace(context), flag(context, "headless")
        name = given["scenario"] or str(_CONFIG / "gazebo" / "clear_desk.yaml")
        shipped = _CONFIG / "scenarios" / f"{name}.yaml"
        self._file = shipped if shipped.exists() else package_file(name, shipped.parent)
        self._scenario = _load_or_exit(self._file)
        _require_packages()
        if not flag(context, "faults"):
            self._scenario = replace(self._scenario, faults=Faults())
        gazebo_world.refuse_unsupported(self._scenario)
        self._robot, self._scratch = gazebo_robot.load_robot(self._scenario), Scratch()

        if given["domain"] and not given["domain"].isdecimal():
            raise BadInput(f"domain must be a whole number, not {given['domain']!r}")
        atexit.register((reservation := ExitStack()).close)
        self._environment = reservation.enter_context(
            private_environment(os.environ, int(given["domain"]) if given["domain"] else None)
        )
        plugins = (f"{get_package_prefix('gz_ros2_control')}/lib",)
        key = "GZ_SIM_SYSTEM_PLUGIN_PATH"
        self._environment[key] = os.pathsep.join(filter(None, (os.environ.get(key), *plugins)))

    def _privately(self, *actions: Action) -> GroupAction:
        """Scoped, so that nothing else in an including launch file joins the simulation."""
        return GroupAction(
            [
                *(UnsetEnvironmentVariable(key) for key in os.environ.keys() - self._environment),
                *(SetEnvironmentVariable(*entry) for entry in self._environment.items()),
                *actions,
            ]
        )

    def actions(self) -> list[Action]:
        keys = ("ROS_DOMAIN_ID", "ROS_AUTOMATIC_DISCOVERY_RANGE", "RMW_IMPLEMENTATION")
        joining = " ".join(f"{key}={self._environment[key]}" for key in keys)
        # The cell comes first: a mistake in its parameters then stops the launch before Gazebo.
        return [
            LogInfo(msg=f"the simulation has its own ROS graph; to join it: export {joining}"),
            self._privately(self._cell(), *self._gazebo(), *self._drivers()),
        ]

    def _node(self, package: str, executable: str, **options: Any) -> Node:
        return Node(package=package, executable=executable, namespace=self._namespace, **options)

    def _gazebo(self) -> list[Action]:
        robot, scratch = self._robot, self._scratch
        sdf = gazebo_world.world_sdf(
            self._scenario, robot.camera_pose, robot.camera_fovy_deg, scratch.folder
        )
        commands = [["-s", "-r", "--headless-rendering", str(scratch.text("world.sdf", sdf))]]
        if not self._headless:
            commands.append(["-g"])
        # Through a shell, as ros_gz_sim's launch file starts it, Gazebo outlives the launch.
        return [
            ExecuteProcess(
                cmd=["gz", "sim", *words], name="gazebo", output="screen", on_exit=_end_launch
            )
            for words in commands
        ]

    def _drivers(self) -> list[Action]:
        robot, scratch = self._robot, self._scratch
        controllers = scratch.text(
            "controllers.yaml", yaml.safe_dump(gazebo_robot.controller_parameters(robot))
        )
        urdf = gazebo_robot.spawned_urdf(self._scenario, robot, controllers, self._namespace)
        spawn = ["-world", gazebo_world.WORLD, "-name", gazebo_world.ROBOT]
        description = {"robot_description": ParameterValue(robot.urdf, value_type=str)}
        bridges = scratch.text("bridge.yaml", yaml.safe_dump(_bridges()))
        return [
            self._node(
                "robot_state_publisher",
                "robot_state_publisher",
                parameters=[description],
            ),
            self._node(
                "ros_gz_sim",
                "create",
                arguments=[*spawn, "-file", str(scratch.text("spawned.urdf", urdf))],
            ),
            self._node(
                "ros_gz_bridge", "parameter_bridge", parameters=[{"config_file": str(bridges)}]
            ),
            ExecuteProcess(
                cmd=[
                    *_module("nodes.drivers.gazebo_controllers"),
                    *gazebo_robot.CONTROLLERS,
                    *("--ros-args", "-r", f"__ns:={self._namespace}"),
                ],
                name="controllers",
                output="screen",
                on_exit=self._once_active,
            ),
        ]

    def _cell(self) -> Action:
        robot, scratch = self._robot, self._scratch
        parameters = flatten(node_parameters(self._scenario))
        parameters |= read_parameters(_CONFIG / "gazebo" / "cell.yaml", "skills")
        parameters |= {"arm.group": robot.arm.group, "state_file": f"{scratch.folder}/skills.state"}
        arguments = {
            "moveit_config": gazebo_robot.sources(self._scenario)["moveit_config"],
            "cell": str(scratch.parameters("cell.yaml", parameters)),
            "urdf": str(scratch.text("robot.urdf", robot.urdf)),
            "srdf": str(scratch.text("robot.srdf", robot.srdf)),
            "namespace": self._namespace,
            "use_sim_time": "true",
        }
        return IncludeLaunchDescription(
            str(share_dir() / "launch" / "robot.launch.py"), launch_arguments=arguments.items()
        )

    def _once_active(self, starter: ProcessExited, context: LaunchContext) -> list[Action]:
        """A controller that is not active yet accepts a goal, and reports success unmoved."""
        if context.is_shutdown:
            return []
        if starter.returncode:
            raise Fault("Gazebo's controllers did not start; the messages above say why")
        active = LogInfo(msg="the simulated controllers are active")
        if not self._scenario.released():
            return [active, self._begin()]
        heap = ExecuteProcess(
            cmd=self._on_scenario("heap"), name="heap", output="screen", on_exit=self._once_settled
        )
        return [active, self._privately(heap)]

    def _once_settled(self, heap: ProcessExited, context: LaunchContext) -> list[Action]:
        if context.is_shutdown or heap.returncode:
            return _end_launch(heap, context)
        return [LogInfo(msg="the released objects have settled"), self._begin()]

    def _on_scenario(self, program: str) -> list[str]:
        return [*_module(f"sim.gazebo.{program}"), str(self._file), str(self._scratch.folder)]

    def _begin(self) -> Action:
        actions: list[Action] = []
        if self._scenario.events:
            director = self._on_scenario("events")
            actions.append(
                ExecuteProcess(cmd=director, name="events", output="screen", on_exit=_end_launch)
            )
        if task := self._given["task"]:
            client = f"{get_package_prefix(PACKAGE)}/lib/{PACKAGE}/planner-loop"
            options = ["--namespace", self._namespace, "--wait", _START_S]
            actions.append(
                ExecuteProcess(
                    cmd=[client, "run", *options, "--", task], name="task", output="screen"
                )
            )
        return self._privately(*actions)


def _load_or_exit(file: Path) -> Scenario:
    """With the status of `planner-loop sim`; launch would turn an exception into status 1."""
    try:
        return load_scenario(file)
    except BadInput as error:
        get_logger("launch").error(str(error))
        sys.exit(_BAD_INPUT)


def _require_packages() -> None:
    if missing := sorted(set(_PACKAGES) - get_packages_with_prefixes().keys()):
        raise BadInput(
            f"Gazebo's packages are not installed ({', '.join(missing)}); in the workspace, run: "
            "PLANNER_LOOP_GAZEBO=1 rosdep install --from-paths src --ignore-src -y"
        )


def _end_launch(event: ProcessExited, context: LaunchContext) -> list[Action]:
    if context.is_shutdown:
        return []
    if event.returncode:
        raise Fault(f"{event.process_name} died with status {event.returncode}")
    return [Shutdown()]


def _module(name: str) -> list[str]:
    # -P keeps a checkout in the working directory from shadowing the installed package.
    return [sys.executable, "-P", "-m", f"{PACKAGE}.{name}"]


def _bridges() -> list[dict[str, str]]:
    camera, topic = CameraSettings(), gazebo_world.CAMERA_TOPIC
    return [
        {
            "ros_topic_name": ros_topic,
            "gz_topic_name": gz_topic,
            "ros_type_name": f"{package}/msg/{kind}",
            "gz_type_name": f"gz.msgs.{kind}",
            "direction": "GZ_TO_ROS",
        }
        for ros_topic, gz_topic, package, kind in (
            ("/clock", "/clock", "rosgraph_msgs", "Clock"),
            (camera.color_topic, f"{topic}/image", "sensor_msgs", "Image"),
            (camera.depth_topic, f"{topic}/depth_image", "sensor_msgs", "Image"),
            (camera.info_topic, f"{topic}/camera_info", "sensor_msgs", "CameraInfo"),
        )
    ]
