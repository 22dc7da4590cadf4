"""Between pixels and points, for a calibrated camera."""

from typing import Any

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
    scaled = (points - pose[:3, 3]) @ (intrinsics @ pose[:3, :3].T).T
    return scaled[:, :2] / np.maximum(scaled[:, 2:], NEAREST_M), scaled[:, 2]
