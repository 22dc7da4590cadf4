"""Tells the objects on the desk from what the arm holds, what reaches in, and the surroundings."""

import cv2
import numpy as np
from scipy.spatial import cKDTree

from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.camera.frame import ArmView
from planner_loop_ros.perception.camera.masks import beyond_cell
from planner_loop_ros.perception.geometry import Array, pixels_of
from planner_loop_ros.perception.segmentation.segment import thin
from planner_loop_ros.perception.segmentation.shapes import Footprint
from planner_loop_ros.perception.tracking.sightings import ALOFT_M, Sighting, share_screened

REACH_M = 0.2
"""How far outside the desk region and the places anything is looked at."""
OVERHANG_M = 0.15
"""How far outside them an object may reach."""
ARM_LENGTH_M = 0.25
"""Anything longer that also leaves the view is taken for somebody's arm."""
LOAD_REACH_M = 0.15
"""How far from the fingertips a part of what they hold can be."""
TOUCH_M = 0.015


def note_arm(cloud: Cloud, sighting: Sighting, arm_pixels: Array) -> bool:
    """Marks it if the arm hides a part of it, and tells whether the two touch."""
    at_arm = _touches_arm(cloud, sighting, arm_pixels)
    sighting.behind_arm = at_arm or share_screened(cloud, sighting.segment, arm_pixels) > 0.02
    sighting.screened |= sighting.behind_arm
    return at_arm


def sort_by_role(
    cloud: Cloud, sightings: list[Sighting], layout: Layout, arm: ArmView, arm_pixels: Array
) -> tuple[list[Sighting], list[Sighting], list[Sighting]]:
    """The objects, the intruders, and what moves with the arm. The rest is surroundings."""
    objects, outsiders, with_arm = [], [], []
    for sighting in sightings:
        at_arm = note_arm(cloud, sighting, arm_pixels)
        # A cable or a cover that the collision shapes leave out is small and off the table.
        hangs = sighting.aloft and sighting.footprint.width < 0.02
        gripped = sighting.behind_arm and _between_fingers(sighting.footprint, arm)
        if _held(sighting, arm) or gripped or (at_arm and hangs):
            with_arm.append(sighting)
        elif _from_outside(cloud, sighting, layout):
            outsiders.append(sighting)
        else:
            objects.append(sighting)
    # A hand can be a segment of its own, joined to the outside by a sleeve.
    intruders = []
    for outsider in outsiders:
        reaches_in = np.mean(beyond_cell(layout, outsider.points) < -0.01) > 0.01
        if reaches_in:
            intruders.append(outsider)
        tree = cKDTree(thin(outsider.segment.points, 5000))
        for sighting in [o for o in objects if reaches_in or (outsider.aloft and o.aloft)]:
            if tree.query(sighting.points, distance_upper_bound=TOUCH_M)[0].min() < np.inf:
                objects.remove(sighting)
                outsiders.append(sighting)
    return objects, intruders, with_arm


def _held(sighting: Sighting, arm: ArmView) -> bool:
    if not arm.gripper_holds:
        return False
    tool_at, box = arm.tool_pose[:3, 3], sighting.footprint
    if box.beyond(tool_at) < 0.002 and box.lowest - 0.01 < tool_at[2] < box.top + 0.005:
        return True
    # The fingers can hide where they grip, leaving only ends that nothing else holds up.
    away_m = np.linalg.norm(sighting.points - tool_at, axis=1).min()
    airborne = sighting.floating or box.lowest > sighting.base + 3 * ALOFT_M
    reach_m = LOAD_REACH_M if airborne else arm.gripper_width_m / 2 + 0.04
    return bool(sighting.aloft and away_m < reach_m)


def at_hand(box: Footprint, arm: ArmView) -> bool:
    """Whether what shows in this box may be in the gripper. A tall load still fills its spot."""
    under_tool = box.beyond(arm.tool_pose[:3, 3]) < 0
    return bool(arm.gripper_holds and under_tool) or _between_fingers(box, arm)


def _between_fingers(box: Footprint, arm: ArmView) -> bool:
    """With the hand down around an object, too little of it shows to measure."""
    tool_at = arm.tool_pose[:3, 3]
    return bool(box.beyond(tool_at) < 0.03 and tool_at[2] < max(box.top + 0.01, box.lowest + 0.04))


def _touches_arm(cloud: Cloud, sighting: Sighting, arm_pixels: Array) -> bool:
    left, top, right, bottom = sighting.segment.extent()
    window = np.s_[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2]
    rows, cols = pixels_of(arm_pixels[window])
    if not len(rows):
        return False
    near = cloud.points(rows + window[0].start, cols + window[1].start)
    return bool(
        cKDTree(near).query(sighting.points, distance_upper_bound=TOUCH_M)[0].min() < np.inf
    )


def _from_outside(cloud: Cloud, sighting: Sighting, layout: Layout) -> bool:
    outside_m = beyond_cell(layout, sighting.points)
    cut_off = sighting.segment.cut_off(cloud.valid.shape)
    if sighting.floating:
        return bool(outside_m.max() > 0 or cut_off)
    if sighting.aloft and cut_off and outside_m.max() > TOUCH_M:
        return True
    if outside_m.max() > OVERHANG_M or (cut_off and sighting.footprint.length > ARM_LENGTH_M):
        return True
    return bool(outside_m.min() > 0 and (cut_off or not _table_beside(cloud, sighting)))


def _table_beside(cloud: Cloud, sighting: Sighting) -> bool:
    left, top, right, bottom = sighting.segment.extent()
    window = np.s_[max(top - 6, 0) : bottom + 6, max(left - 6, 0) : right + 6]
    level = cloud.valid[window] & (np.abs(cloud.height_m[window]) < cloud.min_height_m)
    return bool(cv2.erode(level.view(np.uint8), np.ones((3, 3), np.uint8)).mean() > 0.1)
