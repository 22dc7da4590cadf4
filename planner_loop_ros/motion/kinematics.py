"""Where the robot's parts are for given joint positions, and the reverse for its tool."""

from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from planner_loop_ros.core.declared import suggest
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.hardware import ArmSettings, GripperSettings
from planner_loop_ros.motion.trajectory import Array

_LIMIT_MARGIN = 0.02
_IK_ITERATIONS = 60
_IK_TOLERANCE = 1e-4
_IK_MAX_STEP = 0.5


def _directions(count: int) -> Array:
    """Spread evenly over the sphere, plus the axes, which meet flat faces squarely."""
    z = np.linspace(-1, 1, count)
    angle = np.arange(count) * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - z**2)
    spiral = np.column_stack([ring * np.cos(angle), ring * np.sin(angle), z])
    return np.vstack([spiral, np.eye(3), -np.eye(3)])


def _hull(shape: pin.GeometryObject) -> Array:
    """The shape's outermost points, in its joint's frame."""
    geometry, directions = shape.geometry, _directions(120)
    if hasattr(geometry, "vertices"):
        points = np.asarray(geometry.vertices())
    elif hasattr(geometry, "halfSide"):
        points = np.where(directions < 0, -1, 1) * geometry.halfSide
    elif hasattr(geometry, "halfLength"):
        angle = np.arctan2(directions[:, 1], directions[:, 0])
        points = np.column_stack([np.cos(angle), np.sin(angle), np.sign(directions[:, 2])])
        points *= [geometry.radius, geometry.radius, geometry.halfLength]
    else:
        points = directions * geometry.radius
    points = points[np.unique((points @ directions.T).argmax(axis=0))]
    return points @ shape.placement.rotation.T + shape.placement.translation


class Kinematics:
    """Poses are 4x4, in the base frame. Not thread-safe."""

    def __init__(self, urdf: str, arm: ArmSettings, gripper: GripperSettings) -> None:
        try:
            self._model = model = pin.buildModelFromXML(urdf)
            shapes = pin.buildGeomFromUrdfString(model, urdf, pin.GeometryType.COLLISION)
        except ValueError as error:
            raise BadInput(f"robot_description cannot be loaded: {error}") from None
        self._data = model.createData()
        self._gripper = gripper
        self._columns = np.array([self._column(name, "arm.joints") for name in arm.joints])
        if not arm.joints:
            raise BadInput(f"arm.joints is empty; the robot has {', '.join(model.names[1:])}")
        self._fingers = [(self._column(gripper.joint, "gripper.joint"), 1.0, 0.0)] + [
            (
                self._column(joint.attrib["name"], "robot_description"),
                float(mimic.get("multiplier", 1)),
                float(mimic.get("offset", 0)),
            )
            for joint in ElementTree.fromstring(urdf).findall("joint")
            if (mimic := joint.find("mimic")) is not None and mimic.get("joint") == gripper.joint
        ]
        self._hulls = [(shape.parentJoint, _hull(shape)) for shape in shapes.geometryObjects]

        base = model.frames[self._frame(arm.base_frame, "arm.base_frame")]
        self._from_root = base.placement.inverse()
        hand = model.frames[self._frame(arm.tool_frame, "arm.tool_frame")]
        to_tool = pin.SE3(pin.rpy.rpyToMatrix(0, 0, arm.tool_yaw), np.eye(3)[2] * arm.tool_offset_m)
        self._tool_joint = model.getJointId(arm.joints[-1])
        self._tool_placement = hand.placement * to_tool
        zero = np.zeros(len(arm.joints))
        self._neutral = pin.neutral(model)
        self.tool_in_tool_frame: Array = to_tool.homogeneous

        joints = [model.joints[model.getJointId(name)] for name in arm.joints]
        # Pinocchio stores an endless joint as a cosine and a sine; one turn each way is enough.
        self.lower = np.array(
            [model.lowerPositionLimit[j.idx_q] if j.nq == 1 else -2 * np.pi for j in joints]
        )
        self.upper = np.array(
            [model.upperPositionLimit[j.idx_q] if j.nq == 1 else 2 * np.pi for j in joints]
        )
        self.max_velocity: Array = model.velocityLimit[self._columns]
        for joints_at in (zero, zero + 1):
            by_link = self.link_pose(arm.tool_frame, joints_at) @ self.tool_in_tool_frame
            if not np.allclose(by_link, self.tool_pose(joints_at)):
                raise BadInput(f"arm.tool_frame '{arm.tool_frame}' is not fixed to the last joint")

    def _column(self, joint: str, key: str) -> int:
        if not self._model.existJointName(joint):
            names = list(self._model.names)[1:]
            raise BadInput(f"{key}: the robot has no joint '{joint}'; {suggest(joint, names)}")
        return int(self._model.joints[self._model.getJointId(joint)].idx_v)

    def _frame(self, link: str, key: str) -> int:
        if not self.has_link(link):
            links = [f.name for f in self._model.frames if f.type == pin.FrameType.BODY]
            raise BadInput(f"{key}: the robot has no link '{link}'; {suggest(link, links)}")
        return int(self._model.getBodyId(link))

    def has_link(self, link: str) -> bool:
        return bool(self._model.existBodyName(link))

    def _configuration(self, joints: Array, width_m: float = 0.0) -> Array:
        values = np.zeros(self._model.nv)
        values[self._columns] = joints
        finger = self._gripper.joint_position(width_m)
        for column, multiplier, offset in self._fingers:
            values[column] = finger * multiplier + offset
        return pin.integrate(self._model, self._neutral, values)

    def _tool(self) -> pin.SE3:
        return self._from_root * self._data.oMi[self._tool_joint] * self._tool_placement

    def tool_pose(self, joints: Array) -> Array:
        """Origin between the fingertips, z along the approach, y along the fingers' travel."""
        pin.forwardKinematics(self._model, self._data, self._configuration(joints))
        return self._tool().homogeneous

    def link_pose(self, link: str, joints: Array) -> Array:
        frame = self._frame(link, "frame")
        pin.forwardKinematics(self._model, self._data, self._configuration(joints))
        placement = pin.updateFramePlacement(self._model, self._data, frame)
        return (self._from_root * placement).homogeneous

    def hulls(self, joints: Array, width_m: float) -> tuple[Array, ...]:
        """The outermost points of each collision shape."""
        pin.forwardKinematics(self._model, self._data, self._configuration(joints, width_m))
        poses = [self._from_root * self._data.oMi[joint] for joint, _ in self._hulls]
        return tuple(
            points @ pose.rotation.T + pose.translation
            for pose, (_, points) in zip(poses, self._hulls, strict=True)
        )

    @property
    def moving_shapes(self) -> list[tuple[Array, bool]]:
        """The outermost points of each shape that moves, and whether it moves with the tool."""
        carried = set(self._model.subtrees[self._tool_joint])
        return [(points, joint in carried) for joint, points in self._hulls if joint]

    def shape_poses(self, path: Array, width_m: float) -> Array:
        """For each waypoint, the pose of each of `moving_shapes`, and last the tool's."""
        joints = sorted({joint for joint, _ in self._hulls} - {0} | {self._tool_joint})
        poses = np.empty((len(path), len(joints), 4, 4))
        for row, waypoint in zip(poses, path, strict=True):
            pin.forwardKinematics(self._model, self._data, self._configuration(waypoint, width_m))
            placements = self._data.oMi
            row[:] = [placements[joint].homogeneous for joint in joints]
        owners = [*(joint for joint, _ in self._hulls if joint), self._tool_joint]
        poses = self._from_root.homogeneous @ poses[:, [joints.index(each) for each in owners]]
        poses[:, -1] = poses[:, -1] @ self._tool_placement.homogeneous
        return poses

    def hand_points(self, width_m: float) -> Array:
        """The outermost points of all that moves with the tool, in the tool's frame."""
        joints = np.zeros(len(self._columns))
        carried = set(self._model.subtrees[self._tool_joint])
        hulls = zip(self._hulls, self.hulls(joints, width_m), strict=True)
        points = np.vstack([points for (joint, _), points in hulls if joint in carried])
        tool = self.tool_pose(joints)
        return (points - tool[:3, 3]) @ tool[:3, :3]

    def solve(self, tool_pose: Array, seed: Array) -> Array | None:
        """Joint positions near `seed` that put the tool there. Collisions are not considered."""
        goal, joints = pin.SE3(tool_pose), np.array(seed, dtype=float)
        lower, upper = self.lower + _LIMIT_MARGIN, self.upper - _LIMIT_MARGIN
        to_tool = self._tool_placement.inverse().action
        damping = 1e-4 * np.eye(6)
        for _ in range(_IK_ITERATIONS):
            pin.computeJointJacobians(self._model, self._data, self._configuration(joints))
            local = pin.getJointJacobian(self._model, self._data, self._tool_joint, pin.LOCAL)
            offset = self._tool().actInv(goal)
            error = np.concatenate([offset.translation, pin.log3(offset.rotation)])
            if np.abs(error).max() < _IK_TOLERANCE:
                return joints
            jacobian = to_tool @ local[:, self._columns]
            step = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + damping, error)
            step *= min(1.0, _IK_MAX_STEP / max(np.abs(step).max(), 1e-9))
            joints = np.clip(joints + step, lower, upper)
        return None
