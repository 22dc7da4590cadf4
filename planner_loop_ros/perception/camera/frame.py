"""What perception is given: one RGB-D frame, and where the arm was when it was captured."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Frame:
    """Undistorted, with depth registered to colour and of the same size."""

    stamp_s: float
    color: NDArray[np.uint8]
    """Height x width x RGB."""
    depth_m: NDArray[np.float32]
    """Along the optical axis; 0 is no reading."""
    intrinsics: NDArray[np.float64]
    """The 3x3 camera matrix."""
    camera_pose: NDArray[np.float64]
    """4x4: the optical frame (z forward, x right, y down) in the arm's base frame."""


@dataclass(frozen=True)
class ArmView:
    hulls: tuple[NDArray[np.float64], ...]
    """For each collision shape of the robot, its convex hull's vertices in the base frame."""
    tool_pose: NDArray[np.float64]
    """4x4: origin between the fingertips, z along the approach, y along the fingers' travel."""
    gripper_width_m: float
    gripper_holds: bool
