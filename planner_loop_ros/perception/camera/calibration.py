"""A camera's calibration, and making a frame from a pair of images that it describes."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.geometry import Array

MAX_PIXELS = 4096 * 3072
MIN_SIDE_PX = 32
MAX_DEPTH_M = 20.0
ASPECT_TOLERANCE = 0.01
REGISTER_ADVICE = "turn on the driver's depth alignment, or use depth_image_proc's register node"
_COEFFICIENTS = {
    "plumb_bob": (4, 5, 8, 12, 14),
    "rational_polynomial": (8, 12, 14),
    "equidistant": (4,),
}


@dataclass(frozen=True)
class Calibration:
    width: int
    height: int
    matrix: tuple[float, ...]
    """The 3x3 camera matrix, row by row."""
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        numbers = (*self.matrix, *self.distortion)
        if (
            len(self.matrix) != 9
            or not np.isfinite(numbers).all()
            or min(self.width, self.height, self.matrix[0], self.matrix[4], self.matrix[8]) <= 0
        ):
            raise Fault(
                "the camera is not calibrated: its camera_info has no image size or no valid "
                "camera matrix; calibrate it, or set the driver's camera_info_url"
            )
        if any(self.distortion) and len(self.distortion) not in _COEFFICIENTS.get(self.model, ()):
            raise Fault(
                f"cannot undo lens distortion {self.model!r:.40} with {len(self.distortion)} "
                f"coefficients; valid models: {', '.join(_COEFFICIENTS)}"
            )


def check_size(width: int, height: int, what: str) -> None:
    if min(width, height) < MIN_SIDE_PX or width * height > MAX_PIXELS:
        raise Fault(
            f"the {what} image is {width}x{height}; it must be at least {MIN_SIDE_PX} pixels "
            f"each way and at most {MAX_PIXELS:,} in all"
        )


def make_frame(
    stamp_s: float, rgb: Array, depth: Array, calibration: Calibration, camera_pose: Array
) -> Frame:
    """At the depth image's size. 16-bit depth is in millimetres and float depth in metres."""
    if depth.ndim != 2 or depth.dtype.kind + str(depth.itemsize) not in ("u2", "f4"):
        raise Fault("depth must have one channel, of 16-bit millimetres or 32-bit float metres")
    size, color_size = depth.shape[::-1], rgb.shape[1::-1]
    check_size(size[0], size[1], "depth")
    if not _same_aspect(size, color_size):
        raise Fault(
            f"depth ({_text(size)}) is not registered to colour ({_text(color_size)}); "
            + REGISTER_ADVICE
        )
    calibrated_size = calibration.width, calibration.height
    if not _same_aspect(color_size, calibrated_size):
        raise Fault(
            f"the calibration is for {_text(calibrated_size)} images, but colour is "
            f"{_text(color_size)}; give the colour camera's own camera_info"
        )
    depth_m: Array = depth.astype(np.float32)
    if depth.dtype.kind == "u":
        depth_m /= 1000
    depth_m[~((depth_m > 0) & (depth_m < MAX_DEPTH_M))] = 0
    if color_size != size:
        rgb = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
    if any(calibration.distortion):
        cols, rows = _undistortion(calibration, size)
        rgb = cv2.remap(rgb, cols, rows, cv2.INTER_LINEAR)
        # Blending depths would invent surfaces between near and far.
        depth_m = cv2.remap(depth_m, cols, rows, cv2.INTER_NEAREST)
    return Frame(stamp_s, rgb, depth_m, _matrix_at(calibration, size), camera_pose)


def _text(size: tuple[int, ...]) -> str:
    return "x".join(map(str, size))


def _same_aspect(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) < ASPECT_TOLERANCE


def _matrix_at(calibration: Calibration, size: tuple[int, ...]) -> Array:
    x, y = size[0] / calibration.width, size[1] / calibration.height
    # Pixel centres, not corners, have whole coordinates.
    scaling = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    return scaling @ np.reshape(calibration.matrix, (3, 3))


@lru_cache(maxsize=2)
def _undistortion(calibration: Calibration, size: tuple[int, int]) -> tuple[Array, Array]:
    matrix, distortion = _matrix_at(calibration, size), np.array(calibration.distortion)
    lens = cv2.fisheye if calibration.model == "equidistant" else cv2
    return lens.initUndistortRectifyMap(matrix, distortion, np.eye(3), matrix, size, cv2.CV_32FC1)
