"""The three nodes, for a MoveIt config package and a cell file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from launch.actions import GroupAction, LogInfo, SetEnvironmentVariable
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from launch import Action, LaunchContext
from planner_loop_ros.config.parameter_files import NODES, build_settings, read_parameters
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.config.share import share_dir
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.launching.arguments import PACKAGE, flag, namespace
from planner_loop_ros.launching.moveit_config import (
    MoveItConfig,
    joint_limits,
    package_file,
    read_moveit_config,
    scaling_shares,
)
from planner_loop_ros.launching.scratch import Scratch
from planner_loop_ros.motion.robot import Robot

_BAD_INPUT = 2


class RobotLaunch:
    """Reads and checks all that it can at once, so that a mistake gives one message."""

    def __init__(self, context: LaunchContext) -> None:
        given, self._scratch = context.launch_configurations, Scratch()
        self._namespace, self._rviz = namespace(context), flag(context, "rviz")
        self._time = (
            {"use_sim_time": flag(context, "use_sim_time")} if given["use_sim_time"] else {}
        )
        cells = share_dir() / "config" / "cells"
        self._files = [package_file(given[key], cells) for key in ("cell", "params") if given[key]]
        self._settings = {node: self._read(node) for node in NODES}
        self._config = read_moveit_config(
            given["moveit_config"], given["urdf"], given["srdf"], given["xacro_args"]
        )

    def _read(self, node: str) -> Settings:
        flat: dict[str, Any] = {}
        for path in self._files:
            flat |= read_parameters(path, node, self._namespace)
        try:
            return build_settings(flat)
        except BadInput as error:
            raise BadInput(f"{' with '.join(map(str, self._files))}: {error}") from None

    def actions(self) -> list[Action]:
        if self._config.urdf:
            return self._nodes(self._config)
        received = self._scratch.folder / "received.urdf"

        def start(_: ProcessExited, context: LaunchContext) -> list[Action]:
            if context.is_shutdown:
                return []
            return self._nodes(replace(self._config, urdf=received.read_text()))

        return [self._node("await_description", arguments=[str(received)], on_exit=start)]

    def _node(self, executable: str, **options: Any) -> Node:
        return Node(
            package=PACKAGE,
            executable=executable,
            namespace=self._namespace,
            output="screen",
            **options,
        )

    def _nodes(self, config: MoveItConfig) -> list[Action]:
        description = {"robot_description": config.urdf, "robot_description_semantic": config.srdf}
        settings = replace(self._settings["skills"], **description)  # type: ignore[arg-type]
        Robot(settings)  # Checks the cell's names against the URDF.
        limits = {"joint_limits": joint_limits(config.limits, settings)}
        generated = self._scratch.parameters("robot.yaml", description | limits | self._time)
        # Not as `parameters`: launch_ros would parse the files by ROS's stricter rules.
        files = [
            word for path in (*self._files, generated) for word in ("--params-file", str(path))
        ]
        actions: list[Action] = [
            LogInfo(
                msg=f"the MoveIt config's default_{kind}_scaling_factor holds {kind} "
                f"to {share * settings.arm.speed:.0%} of its limit, below arm.speed"
            )
            for kind, share in scaling_shares(config.limits, settings.arm.speed).items()
            if share < 1
        ]
        nodes = [self._node(name, ros_arguments=files, on_exit=_fail_if_refused) for name in NODES]
        # The nodes' matrices are small, and idle BLAS threads spin beside the robot's drivers.
        actions.append(GroupAction([SetEnvironmentVariable("OPENBLAS_NUM_THREADS", "1"), *nodes]))
        if self._rviz:
            actions.append(self._viewer(settings, share_dir() / "config" / "planner_loop.rviz"))
        return actions

    def _viewer(self, settings: Settings, layout: Path) -> Node:
        return Node(
            package="rviz2",
            executable="rviz2",
            namespace=self._namespace,
            arguments=["-d", str(layout), "-f", settings.arm.base_frame],
            parameters=[self._time] if self._time else [],
        )


def _fail_if_refused(event: ProcessExited, context: LaunchContext) -> None:
    if event.returncode == _BAD_INPUT and not context.is_shutdown:
        raise BadInput(f"{event.process_name} cannot start; its message is above")
