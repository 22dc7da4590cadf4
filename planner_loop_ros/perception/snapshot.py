"""Perception on one frame from a camera whose pose is unknown."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from planner_loop_ros.core.world import Look
from planner_loop_ros.perception.camera.cloud import SQUARE, Cloud
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.camera.table import pose_over_table
from planner_loop_ros.perception.geometry import Array, pixels_of
from planner_loop_ros.perception.segmentation.patch import islands
from planner_loop_ros.perception.segmentation.segment import segment_image
from planner_loop_ros.perception.segmentation.splitting import check_count, find_objects
from planner_loop_ros.perception.segmentation.unmeasured import UnmeasuredPatch, unmeasured_patches
from planner_loop_ros.perception.segmentation.walls import wall_mask
from planner_loop_ros.perception.tracking.sightings import measure
from planner_loop_ros.perception.tracking.tracker import Tracker

MAX_HEIGHT_M = 0.6
OVERHANG_M = 0.2
OUTLINE_SLACK_M = 0.005
MIN_SHARE_ON_TABLE = 0.3
FOOT_SLACK_M, FOOT_PER_MIN_HEIGHT = 0.015, 2
MIN_FOOT_SHARE, MAX_LOW_SHARE = 0.02, 0.5
STRIDE = 4
MAX_BARE_PARTS = 10
_MIN_BARE = np.ones((5, 5), np.uint8)


@dataclass(frozen=True)
class Snapshot:
    frame: Frame
    """With the pose that puts the table at z = 0."""
    look: Look
    mask: Array
    """Each pixel's index in `look.objects` plus one, or 0."""
    unmeasured: tuple[UnmeasuredPatch, ...]


def take_snapshot(frame: Frame) -> Snapshot:
    frame = replace(frame, camera_pose=pose_over_table(frame))
    cloud = Cloud(frame, frame.camera_pose, 0.0)
    clutter = _on_table(cloud, cloud.raised & ~wall_mask(cloud, cloud.raised))
    segments = find_objects(cloud, clutter)
    check_count(len(segments))
    sightings = [measure(found) for found in segments]
    pairs = Tracker().update(cloud, {}, sightings)
    look = Look(frame.stamp_s, tuple(track.seen for track in pairs))
    mask = segment_image([found.segment for found in pairs.values()], cloud.valid.shape)
    explained = (mask > 0) | (cloud.raised & ~clutter)
    return Snapshot(frame, look, mask, tuple(unmeasured_patches(cloud, explained)))


def _on_table(cloud: Cloud, raised: Array) -> Array:
    """The heaps that stand within the outline of the table, which its bare parts give."""
    coarse = np.s_[::STRIDE, ::STRIDE]
    level: Array = cloud.valid[coarse] & (np.abs(cloud.height_m[coarse]) < cloud.min_height_m)
    # Where the table's plane cuts a wall or a chair it leaves only a line.
    level = cv2.morphologyEx(level.view(np.uint8), cv2.MORPH_OPEN, _MIN_BARE)
    bare, count = islands(level.view(bool), int(level.sum()) // MAX_BARE_PARTS)
    if not count:
        return np.zeros_like(cloud.raised)
    rows, cols = pixels_of((bare > 0) & ~cv2.erode(level, SQUARE, borderValue=(0,)).view(bool))
    # The table is taken to run on toward the camera, under things that the view's edge cuts.
    spots = np.vstack([cloud.points(rows * STRIDE, cols * STRIDE), cloud.pose[:3, 3]])
    outline = cv2.convexHull(spots[:, :2].astype(np.float32))
    corners = cv2.approxPolyDP(outline, OUTLINE_SLACK_M, True)[:, 0]
    outward = (np.roll(corners, -1, axis=0) - corners)[:, ::-1] * np.array([1, -1], np.float32)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9

    rows, cols = pixels_of(raised & (cloud.height_m < MAX_HEIGHT_M))
    along = outward @ cloud.points(rows, cols)[:, :2].T
    outside_m = (along - (outward * corners).sum(axis=1, keepdims=True)).max(axis=0)
    near = outside_m < OVERHANG_M
    rows, cols, outside_m = rows[near], cols[near], outside_m[near]
    mask = np.zeros_like(cloud.raised)
    mask[rows, cols] = True
    heaps = cv2.connectedComponents(mask.view(np.uint8))[1][rows, cols]
    sizes = np.bincount(heaps)
    stands = np.bincount(heaps, outside_m < 0) > MIN_SHARE_ON_TABLE * sizes
    # A thing in a corner of the view hides the table there, but its foot is on the outline.
    low = cloud.height_m[rows, cols] < FOOT_PER_MIN_HEIGHT * cloud.min_height_m
    feet = np.bincount(heaps, low & (outside_m < FOOT_SLACK_M))
    stands |= (feet > MIN_FOOT_SHARE * sizes) & (np.bincount(heaps, low) < MAX_LOW_SHARE * sizes)
    mask[rows, cols] = stands[heaps]
    return mask
