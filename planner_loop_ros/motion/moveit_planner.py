"""The motion back end on MoveIt: OMPL for free moves, Pilz for straight lines."""

import copy
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from moveit.core.robot_state import RobotState
from moveit.core.robot_trajectory import RobotTrajectory
from moveit.planning import MoveItPy, PlanRequestParameters
from moveit_msgs import msg
from rclpy.logging import LoggingSeverity, set_logger_level
from scipy.spatial.transform import Rotation
from shape_msgs.msg import SolidPrimitive
from trajectory_msgs.msg import JointTrajectoryPoint

from planner_loop_ros.core.declared import suggest
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.backends import MoveItSettings
from planner_loop_ros.motion.moveit_model import (
    FINGERTIPS,
    GROUP,
    HEADROOM,
    PILZ,
    moveit_parameters,
)
from planner_loop_ros.motion.path_checks import checked_line, checked_search
from planner_loop_ros.motion.planner import CollisionScene, Solid
from planner_loop_ros.motion.robot import Robot, RobotSettings
from planner_loop_ros.motion.trajectory import Array, Trajectory

_HELD = "held object"
_SAMPLE_S = 0.02


def _start_moveit(parameters: dict[str, Any], namespace: str, log_level: str) -> MoveItPy:
    set_logger_level("", LoggingSeverity[log_level.upper()])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "moveit.yaml")
        path.write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
        # A namespace of its own keeps it from exchanging scenes with a running move_group.
        return MoveItPy(
            "moveit",
            launch_params_filepaths=[str(path)],
            provide_planning_service=False,
            remappings={"__ns": f"{namespace.rstrip('/')}/motion_planner", "/tf": "unused_tf"},
        )


def _pose(matrix: Array) -> Pose:
    x, y, z, w = Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()
    return Pose(
        position=Point(**dict(zip("xyz", matrix[:3, 3].tolist(), strict=True))),
        orientation=Quaternion(x=x, y=y, z=z, w=w),
    )


def _collision_object(name: str, solid: Solid, frame: str) -> msg.CollisionObject:
    x, y, z = map(float, solid.size)
    shape = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=[x, y, z])
    if solid.round:
        shape = SolidPrimitive(type=SolidPrimitive.CYLINDER, dimensions=[z, x / 2])
    body = msg.CollisionObject(
        id=name, pose=_pose(solid.pose), primitives=[shape], primitive_poses=[Pose()]
    )
    body.header.frame_id = frame
    return body


class MoveItPlanner:
    def __init__(self, robot: Robot, settings: MoveItSettings, namespace: str) -> None:
        self._robot, self._settings = robot, settings
        parameters = moveit_parameters(robot, settings.ompl_planner)
        self._moveit = _start_moveit(parameters, namespace, settings.log_level)
        self._model = self._moveit.get_robot_model()
        self._check_groups()
        self._component = self._moveit.get_planning_component(GROUP)
        # Requests carry their own start state and scene, so nothing on the graph may alter them.
        monitor = self._moveit.get_planning_scene_monitor()
        monitor.stop_state_monitor()
        monitor.stop_scene_monitor()
        with monitor.read_only() as monitored:
            self._world = copy.deepcopy(monitored)
        self._hand_links = robot.links_beyond(robot.arm.joints[-1])
        self._scene = CollisionScene((), -1.0)
        self._show(CollisionScene((), robot.gripper.max_width_m))

    def _check_groups(self) -> None:
        arm, groups = self._robot.arm, self._model.joint_model_group_names
        if GROUP not in groups:
            raise BadInput(f"no chain of joints leads from {arm.base_frame} to {arm.tool_frame}")
        if arm.group and arm.group not in groups:
            known = suggest(arm.group, set(groups) - {GROUP})
            raise BadInput(f"arm.group: the SRDF has no group '{arm.group}'; {known}")
        for group, what in (
            (GROUP, f"the chain from {arm.base_frame} to {arm.tool_frame}"),
            (arm.group or GROUP, f"the group '{arm.group}'"),
        ):
            joints = self._model.get_joint_model_group(group).active_joint_model_names
            if tuple(joints) != arm.joints:
                raise BadInput(f"arm.joints must be those of {what}: {', '.join(joints)}")

    def _show(self, scene: CollisionScene) -> None:
        if scene == self._scene:
            return
        self._scene, world, gripper = CollisionScene((), -1.0), self._world, self._robot.gripper
        state = RobotState(self._model)
        state.set_to_default_values()
        state.joint_positions = {gripper.joint: gripper.joint_position(scene.gripper_width_m)}
        state.update()
        world.current_state = state
        world.remove_all_collision_objects()
        base_frame = self._robot.arm.base_frame
        bodies = [_collision_object(f"solid {s.name}", s, base_frame) for s in scene.solids]
        accepted = world.process_planning_scene_world(
            msg.PlanningSceneWorld(collision_objects=bodies)
        )
        if scene.held:
            held = msg.AttachedCollisionObject(
                link_name=FINGERTIPS,
                object=_collision_object(_HELD, scene.held, FINGERTIPS),
                touch_links=self._hand_links,
            )
            accepted &= world.process_attached_collision_object(held)
        if not accepted:
            raise ValueError("MoveIt refused a part of the planning scene")
        self._state, self._scene = copy.deepcopy(world.current_state), scene

    def _at(self, joints: Array) -> RobotState:
        self._state.set_joint_group_active_positions(GROUP, joints)
        self._state.update()
        return self._state

    def _within_limits(self, joints: Array) -> Array:
        return np.clip(joints, self._robot.kinematics.lower, self._robot.kinematics.upper)

    def collides(self, scene: CollisionScene, path: Array) -> bool:
        self._show(scene)
        # Naming the group leaves out the links that never move.
        return any(self._world.is_state_colliding(self._at(row), GROUP) for row in path)

    def _plan(self, start: Array, request: PlanRequestParameters, **goal: Any) -> Array | None:
        self._component.set_start_state(robot_state=self._at(self._within_limits(start)))
        self._component.set_goal_state(**goal)
        if not (response := self._component.plan(request, planning_scene=self._world)):
            return None
        points = response.trajectory.get_robot_trajectory_msg().joint_trajectory.points
        return np.array([start, *(point.positions for point in points[1:])])

    def free_path(self, scene: CollisionScene, start: Array, goal: Array) -> Array | None:
        # OMPL would spend its whole allowance on these.
        if self.collides(scene, np.array([start, goal])):
            return None
        request = PlanRequestParameters(self._moveit, "")
        request.planning_time = self._settings.planning_time_s
        target = copy.deepcopy(self._at(goal))

        def search() -> Array | None:
            path = self._plan(start, request, robot_state=target)
            return None if path is None else np.vstack([start, path[1:-1], goal])

        return checked_search(self, scene, search)

    def line_path(self, scene: CollisionScene, start: Array, tool_pose: Array) -> Array | None:
        self._show(scene)
        request = PlanRequestParameters(self._moveit, "")
        request.planning_pipeline, request.planner_id = PILZ, "LIN"
        goal = PoseStamped(pose=_pose(tool_pose))
        goal.header.frame_id = self._robot.arm.base_frame
        path = self._plan(start, request, pose_stamped_msg=goal, pose_link=FINGERTIPS)
        return None if path is None else checked_line(self, scene, path)

    def timed(self, path: Array) -> Trajectory | None:
        message, trajectory = msg.RobotTrajectory(), RobotTrajectory(self._model)
        message.joint_trajectory.joint_names = list(self._robot.arm.joints)
        message.joint_trajectory.points = [JointTrajectoryPoint(positions=r) for r in path.tolist()]
        trajectory.joint_model_group_name = GROUP
        trajectory.set_robot_trajectory_msg(self._state, message)
        if not trajectory.apply_totg_time_parameterization(
            1 / HEADROOM, 1 / HEADROOM, path_tolerance=0.02, resample_dt=_SAMPLE_S
        ):
            return None
        points = list(trajectory.get_robot_trajectory_msg().joint_trajectory.points)
        times = np.array([p.time_from_start.sec + p.time_from_start.nanosec * 1e-9 for p in points])
        positions = np.array([point.positions for point in points])
        velocities = np.array([point.velocities for point in points])
        velocities[[0, -1]] = 0
        # The last sample can follow the one before it by next to nothing.
        kept = np.append(times[:-1] < times[-1] - _SAMPLE_S / 10, True)
        return Trajectory(times[kept], positions[kept], velocities[kept])


def create(settings: RobotSettings, moveit: MoveItSettings, namespace: str) -> MoveItPlanner:
    return MoveItPlanner(Robot(settings), moveit, namespace)
