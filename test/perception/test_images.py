import array
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from rosbags.image import image_to_cvimage

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.perception.camera.images import to_frame
from planner_loop_ros.perception.observer import Observer
from planner_loop_ros.perception.settings import PerceptionSettings
from test.perception.scenes import desk, ids, thing


@pytest.fixture(scope="module")
def scene():
    things = (
        thing("red", [0.5, 0.1], yaw=0.4),
        thing("blue", "red", yaw=0.4),
        thing("green", [0.4, 0.4], "cylinder"),
        thing("yellow", [0.7, -0.1], "pen", yaw=1),
        thing("orange", [0.7, 0.3], "mug", yaw=2),
    )
    with desk(*things) as scene:
        scene.frame, scene.clean = scene.cell.frame(), scene.look()
        yield scene


def header(frame_id="camera", nanosec=0):
    return SimpleNamespace(frame_id=frame_id, stamp=SimpleNamespace(sec=7, nanosec=nanosec))


def image(pixels, encoding, padding=0, big_endian=False, **head):
    height, width = pixels.shape[:2]
    pixels = np.ascontiguousarray(pixels.byteswap() if big_endian else pixels)
    rows = np.pad(pixels.view(np.uint8).reshape(height, -1), ((0, 0), (0, padding)))
    return SimpleNamespace(
        header=header(**head), height=height, width=width, encoding=encoding,
        is_bigendian=big_endian, step=rows.shape[1], data=array.array("B", rows.tobytes()),
    )  # fmt: skip


def compressed(rgb, suffix):
    data = cv2.imencode(suffix, rgb[..., ::-1])[1].tobytes()
    return SimpleNamespace(header=header(), format=suffix[1:], data=data)


def info(frame, d=(0,) * 5, model="plumb_bob"):
    height, width = frame.depth_m.shape
    roi = SimpleNamespace(width=0, height=0)
    k = frame.intrinsics.ravel()
    return SimpleNamespace(width=width, height=height, k=k, d=d, distortion_model=model, roi=roi)


def convert(frame, **changed):
    messages = {
        "color": image(frame.color, "rgb8"),
        "depth": image(frame.depth_m, "32FC1"),
        "info": info(frame),
    }
    return to_frame(**messages | changed, camera_pose=frame.camera_pose, decode=image_to_cvimage)


def millimetres(frame):
    return np.rint(frame.depth_m * 1000).astype(np.uint16)


def with_holes(frame):
    depth_m = frame.depth_m.copy()
    for start, value in enumerate((np.nan, np.inf, -np.inf, 0)):
        depth_m.ravel()[start * 9 :: 97] = value
    return depth_m


def resized(pixels, scale):
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST_EXACT)


def distorted(frame, d, model):
    pixels = np.dstack(np.meshgrid(np.arange(640), np.arange(480))).astype(np.float32)
    lens = cv2.fisheye if model == "equidistant" else cv2
    k = frame.intrinsics
    source = lens.undistortPoints(pixels.reshape(-1, 1, 2), k, np.array(d), P=k)
    color, depth_m = (
        cv2.remap(source_image, source.reshape(480, 640, 2), None, cv2.INTER_NEAREST)
        for source_image in (frame.color, frame.depth_m)
    )
    return {
        "color": image(color, "rgb8"),
        "depth": image(depth_m, "32FC1"),
        "info": info(frame, d, model),
    }


def at_720p(frame):
    color, depth_m = (
        cv2.copyMakeBorder(resized(pixels, 1.5), 0, 0, 160, 160, cv2.BORDER_CONSTANT)
        for pixels in (frame.color, frame.depth_m)
    )
    k = np.array([[1.5, 0, 160.25], [0, 1.5, 0.25], [0, 0, 1]]) @ frame.intrinsics
    wide = replace(frame, depth_m=depth_m, intrinsics=k)
    return {"color": image(color, "rgb8"), "depth": image(depth_m, "32FC1"), "info": info(wide)}


DRIVERS = {
    "bgr8": lambda f: {"color": image(f.color[..., ::-1], "bgr8")},
    "rgba8": lambda f: {"color": image(cv2.cvtColor(f.color, cv2.COLOR_RGB2RGBA), "rgba8")},
    "bgra8": lambda f: {"color": image(cv2.cvtColor(f.color, cv2.COLOR_RGB2BGRA), "bgra8")},
    "jpeg": lambda f: {"color": compressed(f.color, ".jpg")},
    "png": lambda f: {"color": compressed(f.color, ".png")},
    "16UC1": lambda f: {"depth": image(millimetres(f), "16UC1")},
    "big-endian": lambda f: {"depth": image(millimetres(f), "16UC1", big_endian=True)},
    "holes": lambda f: {"depth": image(with_holes(f), "32FC1")},
    "padded": lambda f: {"color": image(f.color, "rgb8", 5), "depth": image(f.depth_m, "32FC1", 8)},
    "skewed": lambda f: {"depth": image(f.depth_m, "32FC1", nanosec=30_000_000)},
    "larger colour": lambda f: {"color": image(resized(f.color, 2), "rgb8")},
    "smaller colour": lambda f: {"color": image(cv2.resize(f.color, (480, 360)), "rgb8")},
    "plumb_bob": lambda f: distorted(f, (-0.2, 0.05, 0.001, -0.002, 0), "plumb_bob"),
    "fisheye": lambda f: distorted(f, (0.1, 0.0, 0.0, 0.0), "equidistant"),
    "720p": at_720p,
}


@pytest.mark.parametrize("driver", DRIVERS)
def test_each_driver_format_gives_the_objects_of_the_clean_frame(scene, driver):
    frame = convert(scene.frame, **DRIVERS[driver](scene.frame))
    look = Observer(scene.layout, PerceptionSettings()).observe(frame, scene.arm())
    assert (ids(look), look.stamp_s) == (ids(scene.clean), 7.0)
    for seen in scene.clean.objects:
        assert look.find(seen.id).center == pytest.approx(seen.center, abs=0.004)


def altered(message, **fields):
    return SimpleNamespace(**vars(message) | fields)


MISTAKES = {
    "not registered": lambda f: {"depth": image(f.depth_m, "32FC1", frame_id="depth_optical")},
    r"640x400\) is not registered": lambda f: {"depth": image(f.depth_m[:400], "32FC1")},
    "no camera_info": lambda f: {"info": None},
    "not calibrated": lambda f: {"info": altered(info(f), k=[0.0] * 9)},
    "calibration is for 848x480": lambda f: {"info": altered(info(f), width=848)},
    "valid models": lambda f: {"info": info(f, (0.1,), "pincushion")},
    "0.500 s apart": lambda f: {"depth": image(f.depth_m, "32FC1", nanosec=500_000_000)},
    "valid: 16UC1": lambda f: {"depth": image(f.color, "rgb8")},
    "too few": lambda f: {"color": altered(image(f.color, "rgb8"), data=b"123")},
    "at most": lambda f: {"color": altered(image(f.color, "rgb8"), width=10**5, height=10**5)},
    "cannot be decoded": lambda f: {"color": altered(compressed(f.color, ".jpg"), data=b"")},
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_gets_a_message_that_names_it(scene, message):
    with pytest.raises(Fault, match=message):
        convert(scene.frame, **MISTAKES[message](scene.frame))
