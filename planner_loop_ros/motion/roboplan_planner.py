"""The motion back end on roboplan, for where MoveIt cannot be installed."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import yaml
from roboplan import core, rrt, toppra

from planner_loop_ros.motion.path_checks import CHECK_STEP, checked_line, checked_search
from planner_loop_ros.motion.planner import CollisionScene, Solid
from planner_loop_ros.motion.robot import Robot, RobotSettings
from planner_loop_ros.motion.trajectory import Array, Trajectory

_GROUP, _HELD = "planner_loop_arm", "held object"
_LINE_STEP_M = 0.015
_COLOR = np.ones(4)


def _name(solid: Solid) -> str:
    """Distinct from every link's."""
    return f"solid {solid.name}"


def _load(robot: Robot) -> core.Scene:
    settings, kinematics = robot.settings, robot.kinematics
    world = core.Scene("cell", core.loadUrdfSceneDescriptionFromXml(settings.robot_description))
    world.importSrdf(settings.robot_description_semantic)
    world.addGroup(_GROUP, list(robot.arm.joints))
    limits = {
        name: {
            "min_position": [float(kinematics.lower[index])],
            "max_position": [float(kinematics.upper[index])],
            "max_velocity": [float(robot.max_velocity[index])],
            "max_acceleration": [float(robot.max_acceleration[index])],
        }
        for index, name in enumerate(robot.arm.joints)
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "limits.yaml")
        path.write_text(yaml.safe_dump({"joint_limits": limits}))
        world.importJointLimitsFromConfig(core.loadJointLimitsConfig(path))
    return world


class RoboplanPlanner:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._joints = robot, list(robot.arm.joints)
        self._world = world = _load(robot)
        # The caller checks timed paths itself. Near an obstacle, roboplan would stop at every
        # waypoint instead, so it times them in a world without any.
        self._timer = toppra.PathParameterizerTOPPRA(_load(robot), _GROUP)
        self._columns = world.getJointPositionIndices(self._joints)
        self._finger_column = world.getJointPositionIndices([robot.gripper.joint])[0]
        self._positions = world.getCurrentJointPositions()

        # roboplan ignores a fixed frame's offset, so what is held hangs on the last moving link.
        self._wrist = robot.links_beyond(self._joints[-1])[0]
        zero = np.zeros(len(self._joints))
        wrist_pose = robot.kinematics.link_pose(self._wrist, zero)
        self._tool_on_wrist = np.linalg.inv(wrist_pose) @ robot.kinematics.tool_pose(zero)
        self._base_pose = world.forwardKinematics(self._positions, robot.arm.base_frame)
        self._scene = CollisionScene((), 0.0)
        self._seeds = itertools.count(1)
        self._search = rrt.RRTOptions(
            _GROUP, 5000, 1.0, CHECK_STEP, max_planning_time=1.0, rrt_connect=True
        )

    def _add(self, name: str, solid: Solid, parent: str, pose: Array) -> None:
        pose = np.asfortranarray(pose @ solid.pose)
        if solid.round:
            cylinder = core.Cylinder(solid.size[0] / 2, solid.size[2])
            self._world.addCylinderGeometry(name, parent, cylinder, pose, _COLOR)
        else:
            self._world.addBoxGeometry(name, parent, core.Box(*solid.size), pose, _COLOR)

    def _show(self, scene: CollisionScene) -> None:
        if scene == self._scene:
            return
        old, new = set(self._scene.solids), set(scene.solids)
        for solid in old - new:
            self._world.removeGeometry(_name(solid))
        if self._scene.held:
            self._world.removeGeometry(_HELD)
        for solid in new - old:
            self._add(_name(solid), solid, "universe", self._base_pose)
        standing = [*map(_name, new), *self._robot.fixed_links]
        allowed = [(a, b) for a in map(_name, new - old) for b in standing if a != b]
        if scene.held:
            self._add(_HELD, scene.held, self._wrist, self._tool_on_wrist)
            # It now counts as a part of the wrist, which cannot be paired with itself.
            allowed += [(_HELD, link) for link in self._robot.links_beyond(self._joints[-1])[1:]]
        self._world.setCollisions(allowed, False)
        finger = self._robot.gripper.joint_position(scene.gripper_width_m)
        self._positions[self._finger_column] = finger
        self._world.setJointPositions(self._positions)
        self._scene = scene

    def collides(self, scene: CollisionScene, path: Array) -> bool:
        self._show(scene)
        full = np.tile(self._positions, (len(path), 1))
        full[:, self._columns] = path
        return any(self._world.hasCollisions(row) for row in full)

    def free_path(self, scene: CollisionScene, start: Array, goal: Array) -> Array | None:
        self._show(scene)
        return checked_search(self, scene, lambda: self._search_once(start, goal))

    def _search_once(self, start: Array, goal: Array) -> Array | None:
        ends = [core.JointConfiguration(self._joints, end) for end in (start, goal)]
        search = rrt.RRT(self._world, self._search)
        # Another seed each time, so that a retry differs, and a whole run can still be repeated.
        search.setRngSeed(next(self._seeds))
        try:
            path = search.plan(ends[0], ends[1])
        except RuntimeError:
            return None
        shortcutter = core.PathShortcutter(
            self._world, core.PathShortcuttingOptions(_GROUP, CHECK_STEP)
        )
        return np.array(shortcutter.shortcut(path).positions)

    def line_path(self, scene: CollisionScene, start: Array, tool_pose: Array) -> Array | None:
        kinematics = self._robot.kinematics
        first, last = (np.asfortranarray(end) for end in (kinematics.tool_pose(start), tool_pose))
        steps = int(np.linalg.norm(last[:3, 3] - first[:3, 3]) / _LINE_STEP_M) + 1
        rows = [start]
        for step in range(1, steps + 1):
            joints = kinematics.solve(core.interpolatePose(first, last, step / steps), rows[-1])
            if joints is None:
                return None
            rows.append(joints)
        return checked_line(self, scene, np.array(rows))

    def timed(self, path: Array) -> Trajectory | None:
        waypoints = core.JointPath()
        waypoints.joint_names, waypoints.positions = self._joints, list(path)
        options = toppra.TOPPRAOptions(0.02, toppra.SplineFittingMode.LinearBlend)
        try:
            timed = self._timer.generate(waypoints, options)
        except RuntimeError:
            return None
        return Trajectory(*map(np.array, (timed.times, timed.positions, timed.velocities)))


def create(settings: RobotSettings) -> RoboplanPlanner:
    return RoboplanPlanner(Robot(settings))
