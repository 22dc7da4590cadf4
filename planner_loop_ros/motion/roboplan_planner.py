"""The motion back end on roboplan, for where MoveIt cannot be installed."""

import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import yaml
from roboplan import core, rrt, toppra

from planner_loop_ros.motion.planner import Scene, Solid
from planner_loop_ros.motion.robot import Robot, RobotSettings
from planner_loop_ros.motion.trajectory import Array, Trajectory, densified

_GROUP, _HELD = "planner_loop_arm", "held object"
_CHECK_STEP = 0.02
_LINE_STEP_M = 0.015
_MAX_LINE_JUMP = 0.3
_COLOR = np.ones(4)


class RoboplanPlanner:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._joints = robot, list(robot.arm.joints)
        urdf = robot.settings.robot_description
        self._world = world = core.Scene("cell", core.loadUrdfSceneDescriptionFromXml(urdf))
        world.importSrdf(robot.settings.robot_description_semantic)
        world.addGroup(_GROUP, self._joints)
        self._import_limits()
        self._columns = world.getJointPositionIndices(self._joints)
        self._finger_column = world.getJointPositionIndices([robot.gripper.joint])[0]
        self._positions = world.getCurrentJointPositions()

        joints = {j.attrib["name"]: j for j in ElementTree.fromstring(urdf).findall("joint")}
        children: dict[str, list[str]] = {}
        for joint in joints.values():
            parent, child = (joint.findall(end)[0].attrib["link"] for end in ("parent", "child"))
            children.setdefault(parent, []).append(child)

        def subtree(link: str) -> list[str]:
            return [link, *(below for child in children.get(link, []) for below in subtree(child))]

        # roboplan ignores a fixed frame's offset, so what is held hangs on the last moving link.
        self._wrist = joints[self._joints[-1]].findall("child")[0].attrib["link"]
        self._hand_links = subtree(self._wrist)
        zero = np.zeros(len(self._joints))
        wrist_pose = robot.kinematics.link_pose(self._wrist, zero)
        self._tool_on_wrist = np.linalg.inv(wrist_pose) @ robot.kinematics.tool_pose(zero)
        self._base_pose = world.forwardKinematics(self._positions, robot.arm.base_frame)
        self._scene = Scene((), 0.0)
        self._search = rrt.RRTOptions(
            _GROUP, 5000, 1.0, _CHECK_STEP, max_planning_time=1.0, rrt_connect=True
        )

    def _import_limits(self) -> None:
        robot = self._robot
        limits = {
            name: {
                "min_position": [float(robot.kinematics.lower[index])],
                "max_position": [float(robot.kinematics.upper[index])],
                "max_velocity": [float(robot.max_velocity[index])],
                "max_acceleration": [float(robot.max_acceleration[index])],
            }
            for index, name in enumerate(self._joints)
        }
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "limits.yaml")
            path.write_text(yaml.safe_dump({"joint_limits": limits}))
            self._world.importJointLimitsFromConfig(core.loadJointLimitsConfig(path))

    def _add(self, name: str, solid: Solid, parent: str, pose: Array) -> None:
        pose = np.asfortranarray(pose @ solid.pose)
        if solid.round:
            cylinder = core.Cylinder(solid.size[0] / 2, solid.size[2])
            self._world.addCylinderGeometry(name, parent, cylinder, pose, _COLOR)
        else:
            self._world.addBoxGeometry(name, parent, core.Box(*solid.size), pose, _COLOR)

    def _show(self, scene: Scene) -> None:
        if scene == self._scene:
            return
        old, new = set(self._scene.solids), set(scene.solids)
        for solid in old - new:
            self._world.removeGeometry(f"solid {solid.name}")
        if self._scene.held:
            self._world.removeGeometry(_HELD)
        for solid in new - old:
            self._add(f"solid {solid.name}", solid, "universe", self._base_pose)
        if scene.held:
            self._add(_HELD, scene.held, self._wrist, self._tool_on_wrist)
            self._world.setCollisions([(_HELD, link) for link in self._hand_links], False)
        self._positions[self._finger_column] = self._robot.gripper.joint_position(
            scene.gripper_width_m
        )
        self._world.setJointPositions(self._positions)
        self._scene = scene

    def collides(self, scene: Scene, path: Array) -> bool:
        self._show(scene)
        full = np.tile(self._positions, (len(path), 1))
        full[:, self._columns] = path
        return any(self._world.hasCollisions(row) for row in full)

    def free_path(self, scene: Scene, start: Array, goal: Array) -> Array | None:
        self._show(scene)
        ends = [core.JointConfiguration(self._joints, end) for end in (start, goal)]
        try:
            path = rrt.RRT(self._world, self._search).plan(ends[0], ends[1])
        except RuntimeError:
            return None
        shortcutter = core.PathShortcutter(
            self._world, core.PathShortcuttingOptions(_GROUP, _CHECK_STEP)
        )
        return np.array(shortcutter.shortcut(path).positions)

    def line_path(self, scene: Scene, start: Array, tool_pose: Array) -> Array | None:
        kinematics = self._robot.kinematics
        first, last = (np.asfortranarray(end) for end in (kinematics.tool_pose(start), tool_pose))
        steps = int(np.linalg.norm(last[:3, 3] - first[:3, 3]) / _LINE_STEP_M) + 1
        rows = [start]
        for step in range(1, steps + 1):
            joints = kinematics.solve(core.interpolatePose(first, last, step / steps), rows[-1])
            if joints is None or np.abs(joints - rows[-1]).max() > _MAX_LINE_JUMP:
                return None
            rows.append(joints)
        path = np.array(rows)
        return None if self.collides(scene, densified(path, _CHECK_STEP)) else path

    def timed(self, path: Array) -> Trajectory | None:
        waypoints = core.JointPath()
        waypoints.joint_names, waypoints.positions = self._joints, list(path)
        # The caller checks the result against its scenes; an empty one keeps roboplan from
        # falling back to a stop at every waypoint.
        self._show(Scene((), self._scene.gripper_width_m))
        options = toppra.TOPPRAOptions(0.02, toppra.SplineFittingMode.LinearBlend)
        try:
            timed = toppra.PathParameterizerTOPPRA(self._world, _GROUP).generate(waypoints, options)
        except RuntimeError:
            return None
        return Trajectory(*map(np.array, (timed.times, timed.positions, timed.velocities)))


def create(settings: RobotSettings) -> RoboplanPlanner:
    return RoboplanPlanner(Robot(settings))
