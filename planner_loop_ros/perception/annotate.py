"""Draws a look on the frame that it came from."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.geometry import NEAREST_M, Array, project
from planner_loop_ros.perception.segmentation.shapes import corners_of
from planner_loop_ros.perception.segmentation.unmeasured import UnmeasuredPatch

Rgb = tuple[int, int, int]
SEEN, HIDDEN, GONE, INTRUDER = (80, 255, 120), (255, 210, 60), (200, 200, 200), (255, 70, 70)
UNMEASURED = (255, 90, 255)
CAPTION_RISE_PX = 14


def annotate(frame: Frame, look: Look, table_z: float = 0.0) -> Array:
    """An RGB image: green for what is seen, yellow hidden or unseen, gray gone, red intruding."""
    image = np.array(frame.color, order="C")
    signs = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])
    for area in look.unseen:
        _outline(image, frame, signs * area.size / 2 + area.at, (table_z,), HIDDEN)
    boxes = [
        (lost.last_seen, *((" (hidden)", HIDDEN) if lost.hidden else (" (gone)", GONE)))
        for lost in look.missing
    ]
    boxes += [(seen, f": {seen.label}" if seen.label else "", SEEN) for seen in look.objects]
    boxes += [(seen, "", INTRUDER) for seen in look.intruders]
    for seen, _, color in boxes:
        _outline(image, frame, corners_of(seen), (seen.bottom, seen.top), color)
    for seen, note, color in boxes:
        _caption(image, frame, seen, seen.id + note, color)
    return image


def draw_unmeasured(image: Array, patches: Sequence[UnmeasuredPatch]) -> None:
    """Outlines each patch in magenta, numbered from 1."""
    for number, patch in enumerate(patches, 1):
        cv2.polylines(image, [patch.outline], True, UNMEASURED, 2, cv2.LINE_AA)
        _write(image, patch.outline.mean(axis=0), f"unmeasured {number}", UNMEASURED)


def _outline(image: Array, frame: Frame, xy: Array, heights: tuple[float, ...], color: Rgb) -> None:
    points = np.array([(x, y, z) for z, (x, y) in itertools.product(heights, xy)])
    at, depth_m = project(points, frame.intrinsics, frame.camera_pose)
    if depth_m.min() > NEAREST_M:
        rings = np.rint(at).astype(np.int32, order="C").reshape(len(heights), -1, 2)
        posts = np.ascontiguousarray(rings.transpose(1, 0, 2))
        cv2.polylines(image, [*rings, *posts], True, color, 1, cv2.LINE_AA)


def _caption(image: Array, frame: Frame, seen: SeenObject, text: str, color: Rgb) -> None:
    top = np.array([[*seen.center[:2], seen.top]])
    at, depth_m = project(top, frame.intrinsics, frame.camera_pose)
    if depth_m[0] > NEAREST_M:
        _write(image, at[0] - (0, CAPTION_RISE_PX), text, color)


def _write(image: Array, at: Array, text: str, color: Rgb) -> None:
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, 0.38
    (width, height), _ = cv2.getTextSize(text, font, scale, 1)
    x, y = round(at[0] - width / 2), round(at[1])
    cv2.rectangle(image, (x - 1, y - height), (x + width, y + 3), (0, 0, 0), cv2.FILLED)
    cv2.putText(image, text, (x, y), font, scale, color, 1, cv2.LINE_AA)
