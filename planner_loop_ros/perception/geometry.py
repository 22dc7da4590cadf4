"""Small geometry on pixels and points."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

NEAREST_M = 0.01


def pixels_of(mask: Array) -> tuple[Array, Array]:
    """Rows and columns, several times faster than `np.nonzero` gives them."""
    flat = np.flatnonzero(mask)
    rows = flat // mask.shape[1]
    return rows, flat - rows * mask.shape[1]


def unproject(rows: Array, cols: Array, depth_m: Array, intrinsics: Array, pose: Array) -> Array:
    """The points that pixels show, in the frame that `pose` is given in."""
    to_ray = (pose[:3, :3] @ np.linalg.inv(intrinsics)).astype(np.float32)
    rows, cols = rows.astype(np.float32), cols.astype(np.float32)
    axes = [
        (cols * per_col + (rows * per_row + offset)) * depth_m + np.float32(origin)
        for (per_col, per_row, offset), origin in zip(to_ray, pose[:3, 3], strict=True)
    ]
    return np.stack(axes, axis=-1)


def project(points: Array, intrinsics: Array, pose: Array) -> tuple[Array, Array]:
    """Each point's (column, row) and its depth, which is negative behind the camera."""
    to_image = intrinsics @ pose[:3, :3].T
    scaled = to_image @ points.T
    scaled -= to_image @ pose[:3, 3:]
    return (scaled[:2] / np.maximum(scaled[2], NEAREST_M)).T, scaled[2]


def principal_axes(points: Array) -> tuple[Array, Array, Array]:
    """The points' mean, their variances from largest to least, and those directions as rows."""
    centered = np.array(points.T, float, order="C")
    mean = centered.sum(axis=1) / len(points)
    centered -= mean[:, None]
    _, variances, axes = cv2.eigen(centered @ centered.T / len(points))
    return mean, np.abs(variances[:, 0]), axes
