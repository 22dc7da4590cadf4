"""From what camera drivers publish to a frame. Messages are duck-typed, so this needs no ROS."""

import array
import copy
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.perception.camera.calibration import (
    REGISTER_ADVICE,
    Calibration,
    check_size,
    make_frame,
)
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.geometry import Array

Decode = Callable[[Any], Array]
"""An unpadded `sensor_msgs/Image` to an array in the message's own encoding."""

MAX_SKEW_S = 0.1
MAX_COMPRESSED_BYTES = 32 * 2**20
_COLOR_BYTES = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "mono8": 1}
_DEPTH_BYTES = {"16UC1": 2, "mono16": 2, "32FC1": 4}
_TO_RGB = {
    "bgr8": cv2.COLOR_BGR2RGB,
    "rgba8": cv2.COLOR_RGBA2RGB,
    "bgra8": cv2.COLOR_BGRA2RGB,
    "mono8": cv2.COLOR_GRAY2RGB,
}


def stamp_of(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)


def to_frame(color: Any, depth: Any, info: Any, camera_pose: Array, decode: Decode) -> Frame:
    """Stamped with the older of the two images, so that neither is fresher than it claims."""
    if info is None:
        raise Fault("no camera_info has arrived; check `camera.info_topic`")
    calibration = _calibration(info)
    color_frame, depth_frame = (image.header.frame_id.lstrip("/") for image in (color, depth))
    if color_frame and depth_frame and color_frame != depth_frame:
        raise Fault(
            f"depth (frame {depth_frame!r:.80}) is not registered to colour "
            f"(frame {color_frame!r:.80}); {REGISTER_ADVICE}"
        )
    stamps = stamp_of(color), stamp_of(depth)
    if (skew_s := abs(stamps[0] - stamps[1])) > MAX_SKEW_S + 1e-6:
        raise Fault(f"colour and depth are {skew_s:.3f} s apart; the limit is {MAX_SKEW_S} s")
    if hasattr(depth, "format"):
        raise Fault("compressed depth is not supported; set `camera.depth_topic` to the raw topic")
    depth_image = decode(_unpadded(depth, _DEPTH_BYTES, "depth"))
    return make_frame(min(stamps), _rgb(color, decode), depth_image, calibration, camera_pose)


def decompress(data: Any, what: str, flags: int) -> Array:
    """The pixels of a JPEG, PNG or other image file, with colour in OpenCV's BGR order."""
    if len(data) > MAX_COMPRESSED_BYTES:
        raise Fault(f"the {what} image is larger than {MAX_COMPRESSED_BYTES // 2**20} MiB")
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
    except cv2.error:
        image = None
    if image is None:
        raise Fault(f"the {what} image cannot be decoded; it must be a JPEG or PNG")
    check_size(image.shape[1], image.shape[0], what)
    return image


def _calibration(info: Any) -> Calibration:
    matrix = np.array(info.k, float)
    width, height = info.width, info.height
    if info.roi.width and info.roi.height:
        matrix[[2, 5]] -= info.roi.x_offset, info.roi.y_offset
        width, height = info.roi.width, info.roi.height
    distortion = tuple(map(float, info.d))
    return Calibration(width, height, tuple(matrix.tolist()), info.distortion_model, distortion)


def _rgb(message: Any, decode: Decode) -> Array:
    if hasattr(message, "format"):
        bgr = decompress(message.data, "colour", cv2.IMREAD_COLOR)
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
    image = decode(_unpadded(message, _COLOR_BYTES, "colour"))
    return cv2.cvtColor(image, _TO_RGB[message.encoding]) if message.encoding != "rgb8" else image


def _unpadded(message: Any, pixel_bytes: dict[str, int], what: str) -> Any:
    """Both cv_bridge and rosbags-image misread rows that end in padding."""
    if message.encoding not in pixel_bytes:
        raise Fault(
            f"the {what} encoding is {message.encoding!r:.40}; valid: {', '.join(pixel_bytes)}"
        )
    check_size(message.width, message.height, what)
    row_bytes = message.width * pixel_bytes[message.encoding]
    if message.step < row_bytes or len(message.data) < message.step * message.height:
        raise Fault(
            f"the {what} image has {len(message.data)} bytes and a step of {message.step}, too "
            f"few for {message.width}x{message.height} {message.encoding}"
        )
    if message.step == row_bytes:
        return message
    rows = np.frombuffer(message.data, np.uint8, message.step * message.height)
    tight = copy.copy(message)
    tight.data = array.array("B", rows.reshape(message.height, -1)[:, :row_bytes].tobytes())
    tight.step = row_bytes
    return tight
