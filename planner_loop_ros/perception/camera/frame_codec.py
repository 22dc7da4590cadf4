"""A frame as bytes, for the journal.

One line of JSON, then the images back to back at the lengths it gives: a colour JPEG, and a 16-bit
PNG of depth in millimetres.
"""

import json

import cv2
import numpy as np

from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.camera.images import decompress

FORMAT = "planner-loop frame 1"
JPEG_QUALITY = 92


def encode_frame(frame: Frame) -> bytes:
    bgr = cv2.cvtColor(frame.color, cv2.COLOR_RGB2BGR)
    color = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    depth_mm = np.clip(frame.depth_m * 1000 + 0.5, 0, 65535).astype(np.uint16)
    depth = cv2.imencode(".png", depth_mm)[1].tobytes()
    header = {
        "format": FORMAT,
        "stamp_s": float(frame.stamp_s),
        "intrinsics": frame.intrinsics.tolist(),
        "camera_pose": frame.camera_pose.tolist(),
        "color_jpeg_bytes": len(color),
        "depth_mm_png_bytes": len(depth),
    }
    return b"".join([json.dumps(header).encode(), b"\n", color, depth])


def color_jpeg(data: bytes) -> bytes:
    line, _, images = data.partition(b"\n")
    return images[: json.loads(line)["color_jpeg_bytes"]]


def decode_frame(data: bytes) -> Frame:
    line, _, images = data.partition(b"\n")
    try:
        header = json.loads(line)
        if header["format"] != FORMAT:
            raise ValueError(f"its format is {header['format']!r:.40}, not '{FORMAT}'")
        split = header["color_jpeg_bytes"]
        if len(images) != split + header["depth_mm_png_bytes"]:
            raise ValueError("it is cut short")
        bgr = decompress(images[:split], "colour", cv2.IMREAD_COLOR)
        depth_mm = decompress(images[split:], "depth", cv2.IMREAD_ANYDEPTH)
        return Frame(
            float(header["stamp_s"]),
            np.ascontiguousarray(bgr[..., ::-1]),
            np.divide(depth_mm, 1000, dtype=np.float32),
            np.array(header["intrinsics"], float).reshape(3, 3),
            np.array(header["camera_pose"], float).reshape(4, 4),
        )
    except (ValueError, KeyError, TypeError, Fault) as error:
        raise BadInput(f"a stored frame cannot be read: {error}") from None
