"""Drives a cell with straight, top-down moves, for tests that need a grasp."""

import math

import mujoco
import numpy as np

from planner_loop_ros.config.share import share_dir
from planner_loop_ros.core.declared import build
from planner_loop_ros.motion.trajectory import Trajectory
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.scenario import Scenario

SCENARIOS = sorted((share_dir() / "config" / "scenarios").glob("*.yaml"))
HOUSEHOLD = sorted((share_dir().parent / "shared" / "objects" / "household").glob("*/model.xml"))
TRAY = {"at": [0.45, -0.32], "size": [0.26, 0.2], "rim": 0.02}
BLOCK = {"name": "block", "color": "red", "at": [0.5, 0.1]}


def scenario(**keys):
    return build(Scenario, {"task": "clear", "places": {"tray": TRAY}, "objects": [BLOCK]} | keys)


def cell(**keys):
    return Cell(scenario(**keys))


def solve(cell, at, yaw, start):
    """Joint positions that point the fingertips down at `at`, with the hand's x along `yaw`."""
    model, count = cell.model, len(start)
    data, jacobian = mujoco.MjData(model), np.zeros((6, model.nv))
    c, s = math.cos(yaw), math.sin(yaw)
    wanted = np.array([[c, s, 0], [s, -c, 0], [0, 0, -1]])
    data.qpos[:count] = start
    for _ in range(100):
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        site = data.site("fingertips")
        turn = np.cross(site.xmat.reshape(3, 3).T, wanted.T).sum(axis=0) / 2
        error = np.concatenate([at - site.xpos, turn])
        if np.abs(error).max() < 1e-5:
            return data.qpos[:count].copy()
        mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], site.id)
        data.qpos[:count] += np.clip(np.linalg.pinv(jacobian[:, :count]) @ error, -0.2, 0.2)
    raise AssertionError(f"{at} is out of reach")


def fingertips(cell, positions):
    data = mujoco.MjData(cell.model)
    data.qpos[: len(positions)] = positions
    mujoco.mj_kinematics(cell.model, data)
    return data.site("fingertips").xpos.copy()


def glide(start, end, seconds):
    points = np.array([start, end])
    return Trajectory(np.array([0, seconds]), points, np.zeros_like(points))


def move(cell, at, yaw=0.0, seconds=0.6):
    start = cell.arm.positions.copy()
    end = solve(cell, np.array(at), yaw, start)
    return cell.finish(cell.arm.follow(glide(start, end, seconds)))


def grip(cell, position, effort=40.0):
    return cell.finish(cell.gripper.command(position, effort))


def pick(cell, name="block", yaw=0.0, depth=0.025):
    """Returns how the gripper's close ended."""
    x, y, z = cell.truth().objects[name].centre
    height = next(item.size[2] for item in cell.scenario.objects if item.name == name)
    tips_z = max(z + height / 2 - depth, 0.002)
    move(cell, (x, y, tips_z + 0.1), yaw, 1.0)
    move(cell, (x, y, tips_z + 0.04), yaw, 0.3)
    move(cell, (x, y, tips_z), yaw, 0.3)
    status = grip(cell, 0.0)
    move(cell, (x, y, tips_z + 0.12), yaw)
    return status


def put(cell, x, y, tips_z=0.017, yaw=0.0):
    move(cell, (x, y, tips_z + 0.1), yaw, 1.0)
    move(cell, (x, y, tips_z), yaw)
    grip(cell, 0.04)
    move(cell, (x, y, tips_z + 0.12), yaw)
    cell.advance(0.3)


def happenings(cell):
    return [what for _, what, _ in cell.truth().happened]
