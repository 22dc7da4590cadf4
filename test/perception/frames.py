"""Frames for perception's tests: boxes on a table by ray casting, and real ones, varied."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from planner_loop_ros.cli.perceive import read_frame
from planner_loop_ros.perception.camera.frame import Frame

RGBD = Path(__file__).parents[3] / "shared" / "rgbd"
needs_real_frames = pytest.mark.skipif(
    not RGBD.exists(), reason="the real scenes are not part of the project"
)
WOOD = (170, 130, 90)


@dataclass(frozen=True)
class Box:
    at: tuple[float, float]
    size: tuple[float, float, float]
    yaw_deg: float = 0
    color: tuple[int, int, int] = (215, 215, 210)


def render(*boxes, pitch_deg=45, noise_m=0.001):
    """The frame, looking along +y at the origin, and each pixel's box from 1, or 0 for table."""
    intrinsics = np.array([[520, 0, 319.5], [0, 520, 239.5], [0, 0, 1]])
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("x", -90 - pitch_deg, degrees=True).as_matrix()
    pose[:3, 3] = -0.8 * pose[:3, 2]
    rows, cols = np.mgrid[:480, :640].reshape(2, -1)
    rays = pose[:3, :3] @ np.linalg.inv(intrinsics) @ np.stack([cols, rows, np.ones(len(rows))])
    depth_m = pose[2, 3] / np.maximum(-rays[2], 1e-6)
    labels = np.zeros(len(rows), int)
    for number, box in enumerate(boxes, 1):
        turn = Rotation.from_euler("z", -box.yaw_deg, degrees=True).as_matrix()
        start = turn @ (pose[:3, 3] - (*box.at, box.size[2] / 2))
        half, local = np.divide(box.size, 2), turn @ rays + 1e-12
        low, high = (-half - start)[:, None] / local, (half - start)[:, None] / local
        enter, leave = np.minimum(low, high).max(axis=0), np.maximum(low, high).min(axis=0)
        hit = (enter > 0) & (enter < leave) & (enter < depth_m)
        depth_m[hit], labels[hit] = enter[hit], number
    depth_m += np.random.default_rng(0).normal(0, noise_m, len(rows))
    depth_m[depth_m > 3] = 0
    labels = labels.reshape(480, 640)
    color = np.array([WOOD, *(box.color for box in boxes)], np.uint8)[labels]
    return Frame(0.0, color, depth_m.reshape(480, 640).astype(np.float32), intrinsics, pose), labels


def d435(name):
    folder = RGBD / "d435"
    return read_frame(
        folder / name / "color.jpg", folder / name / "depth.png", folder / "camera.yaml"
    )


def _moved(frame, change, matrix):
    color, depth_m = (np.ascontiguousarray(change(image)) for image in (frame.color, frame.depth_m))
    return replace(frame, color=color, depth_m=depth_m, intrinsics=matrix)


def mirrored(frame):
    matrix = frame.intrinsics.copy()
    matrix[0, 2] = frame.color.shape[1] - 1 - matrix[0, 2]
    return _moved(frame, lambda image: image[:, ::-1], matrix)


def cropped(frame, left=100, top=80, right=None):
    matrix = frame.intrinsics.copy()
    matrix[:2, 2] -= left, top
    return _moved(frame, lambda image: image[top:, left:right], matrix)


def halved(frame):
    matrix = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]]) @ frame.intrinsics
    color = cv2.resize(frame.color, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return replace(frame, color=color, depth_m=frame.depth_m[::2, ::2].copy(), intrinsics=matrix)


def noisier(frame):
    random, depth_m = np.random.default_rng(0), frame.depth_m
    depth_m = depth_m + (depth_m > 0) * random.normal(0, 0.0015, depth_m.shape)
    color = np.clip(frame.color + random.normal(0, 4, frame.color.shape), 0, 255)
    return replace(frame, color=color.astype(np.uint8), depth_m=depth_m.astype(np.float32))


def unchanged(frame):
    return frame


VARIED = (unchanged, mirrored, cropped, halved, noisier)
