"""A piece of surface with the measures that say whether it belongs with another."""

from functools import cached_property

import cv2
import numpy as np
from scipy.spatial import cKDTree

from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.geometry import Array, principal_axes
from planner_loop_ros.perception.naming.appearance import Appearance
from planner_loop_ros.perception.segmentation.color_regions import PlainColor
from planner_loop_ros.perception.segmentation.segment import Segment, thin
from planner_loop_ros.perception.segmentation.shapes import Footprint, fit_footprint, height_range

BRIM_M = 0.008
ON_FACE_M = 0.003
MAX_FACES, FACE_TRIALS = 3, 30
MIN_FACE_SHARE, MIN_FACE_POINTS, MIN_POINTS_LEFT = 0.15, 15, 20
OUTLINE_MARGIN_M = 0.003
SAMPLES, TREE_SAMPLES, GAP_SAMPLES, OUTLINE_SAMPLES = 600, 2000, 200, 30


class Piece:
    def __init__(
        self, cloud: Cloud, segment: Segment, plain_color: PlainColor | None = None
    ) -> None:
        self.cloud, self.segment, self.plain_color = cloud, segment, plain_color
        self.points = segment.firm_points(SAMPLES)
        self.pixels = thin(segment.rows, SAMPLES), thin(segment.cols, SAMPLES)
        self.pixel_m = float(cloud.depth_m[self.pixels].mean()) / cloud.focal_px
        self.area_m2 = len(segment.rows) * self.pixel_m**2
        """As the camera sees it, foreshortened."""
        heights = np.sort(self.points[:, 2])
        self.bottom, self.top = height_range(heights)
        self.outline = cv2.convexHull(np.ascontiguousarray(self.points[:, :2]))
        middle, sides, _ = cv2.minAreaRect(self.outline)
        self.middle = np.array(middle)
        self.width, self.length = sorted(sides)

    @cached_property
    def brim(self) -> Array:
        return self.points[self.points[:, 2] > self.top - BRIM_M, :2]

    @cached_property
    def footprint(self) -> Footprint:
        return fit_footprint(self.points, self.pixel_m, self.cloud.noise_m)

    @cached_property
    def appearance(self) -> Appearance:
        return Appearance.of(self.cloud.color[self.pixels])

    @cached_property
    def faces(self) -> list[tuple[Array, Array]]:
        """The largest flat faces, each as its unit normal and its points."""
        random, points = np.random.default_rng(0), self.points
        faces: list[tuple[Array, Array]] = []
        least = MIN_FACE_SHARE * len(self.points)
        while len(faces) < MAX_FACES and len(points) > max(MIN_POINTS_LEFT, least):
            a, b, c = points[random.integers(len(points), size=(3, FACE_TRIALS))]
            normals = np.cross(b - a, c - a)
            lengths = np.linalg.norm(normals, axis=1, keepdims=True)
            normals /= lengths + 1e-12
            near = np.abs(normals @ points.T - (normals * a).sum(axis=1, keepdims=True)) < ON_FACE_M
            on = near[(near.sum(axis=1) * (lengths[:, 0] > 0)).argmax()]
            if on.sum() < max(MIN_FACE_POINTS, least):
                break
            faces.append((principal_axes(points[on])[2][2], points[on]))
            points = points[~on]
        return faces

    @cached_property
    def _tree(self) -> cKDTree:
        return cKDTree(thin(self.segment.points, TREE_SAMPLES), balanced_tree=False)

    def likeness(self, other: "Piece") -> float:
        """How much of their colouring the two share, from 0 to 1."""
        return self.appearance.likeness(other.appearance)

    def gap_m(self, other: "Piece") -> float:
        return float(self._tree.query(thin(other.segment.points, GAP_SAMPLES))[0].min())

    def share_over(self, points: Array, margin_m: float = OUTLINE_MARGIN_M) -> float:
        """How many of the points lie within its outline from above, grown by the margin."""
        spots = thin(points[:, :2], OUTLINE_SAMPLES).tolist()
        depths = [cv2.pointPolygonTest(self.outline, spot, True) for spot in spots]
        return float(np.mean(np.array(depths) > -margin_m))
