"""Whether the arm can get to the places, and the camera can see them. Collisions are left out."""

import itertools
from collections.abc import Iterator

import numpy as np

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.world.layout import Area
from planner_loop_ros.doctor.findings import Diagnosis, fail, ok, warn
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.geometry import NEAREST_M, Array, project
from planner_loop_ros.skills.footprints import tool_pose
from planner_loop_ros.skills.postures import solve

_GRASP_HEIGHT_M = 0.02
_YAWS = np.arange(4) * np.pi / 2


def grid(area: Area, z: float, across: int) -> Array:
    """The centres of `across` by `across` equal cells."""
    steps = (np.arange(across) + 0.5) / across - 0.5
    spots = np.array(list(itertools.product(steps, steps))) * area.size + area.at
    return np.column_stack([spots, np.full(len(spots), z)])


def _reachable(settings: Settings, robot: Robot, joints: Array, points: Array) -> float:
    """The share of the points that the tool can come straight down to."""

    def reaches(x: float, y: float, z: float, yaw: float) -> bool:
        return all(
            solve(robot, tool_pose(np.array([x, y, z + rise_m, yaw])), joints) is not None
            for rise_m in (0.0, settings.skills.approach_m)
        )

    return float(np.mean([any(reaches(x, y, z, yaw) for yaw in _YAWS) for x, y, z in points]))


def check_reach(settings: Settings, robot: Robot, joints: Array) -> Iterator[Diagnosis]:
    z = settings.desk.z + _GRASP_HEIGHT_M
    for key, area in _areas(settings):
        points = grid(area, z, 4)
        share = _reachable(settings, robot, joints, points)
        text = f"the arm reaches {share:.0%} of {key}"
        fix = f"move it nearer the base, and set {key}.at to match"
        if any(robot.outside_workspace_m(point) for point in points):
            fix = f"widen `workspace`, which it is not within, or {fix}"
        if share == 0:
            away = f"{np.hypot(*area.at):.2f} m from the base"
            yield fail("reach", f"{key} is out of the arm's reach, {away}", fix)
        elif share < 1 and area is not settings.desk:
            yield warn("reach", text, fix)
        else:
            yield ok("reach", text)
    if not settings.places:
        yield warn("reach", "the cell has no places", "add a tray under `places`")


def check_look_poses(robot: Robot) -> Iterator[Diagnosis]:
    poses, kinematics = robot.arm.look_poses, robot.kinematics
    fix = "jog the arm clear of the camera's view, and copy its joint positions to arm.look_poses"
    for name, pose in poses.items():
        if (broken := (pose < kinematics.lower) | (pose > kinematics.upper)).any():
            joint = robot.arm.joints[int(broken.argmax())]
            yield fail("look poses", f"{name} puts {joint} past its limit", fix)
        elif robot.outside_workspace_m(kinematics.tool_pose(np.array(pose))[:3, 3]):
            yield fail("look poses", f"{name} puts the fingertips outside `workspace`", fix)
        else:
            yield ok("look poses", f"{name} is within the limits")
    if not poses:
        yield warn("look poses", "there are none, so the arm cannot get out of the view", fix)


def check_view(
    settings: Settings, robot: Robot, joints: Array, frame: Frame
) -> Iterator[Diagnosis]:
    poses = [frame.camera_pose]
    if settings.camera.on_wrist:
        mount = np.linalg.inv(robot.kinematics.tool_pose(joints)) @ frame.camera_pose
        poses = [robot.kinematics.tool_pose(pose) @ mount for pose in robot.look_poses] or poses

    def sees(points: Array, pose: Array) -> Array:
        at, depth_m = project(points, frame.intrinsics, pose)
        return (depth_m > NEAREST_M) & ((at >= 0) & (at < frame.depth_m.shape[::-1])).all(axis=1)

    for key, area in _areas(settings):
        points = grid(area, settings.desk.z, 30)
        share = np.any([sees(points, pose) for pose in poses], axis=0).mean()
        text = f"{np.floor(share * 100):.0f}% of {key} is in the camera's view"
        fix = f"move the camera or add a look pose, or correct {key}.at and {key}.size"
        if share == 1:
            yield ok("view", text)
        elif share < 0.5:
            yield fail("view", text, fix)
        else:
            yield warn("view", f"{text}; nothing in the rest can be confirmed", fix)


def _areas(settings: Settings) -> list[tuple[str, Area]]:
    places = [(f"places.{name}", place) for name, place in settings.places.items()]
    return [("desk", settings.desk), *places]
