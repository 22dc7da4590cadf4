"""Find the objects in saved colour and depth images."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from planner_loop_ros.config.yaml_file import read_yaml
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.perception.annotate import annotate, draw_unmeasured
from planner_loop_ros.perception.camera.calibration import Calibration, make_frame
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.camera.images import MAX_COMPRESSED_BYTES, decompress
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.unmeasured import UnmeasuredPatch
from planner_loop_ros.perception.snapshot import take_snapshot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("color", type=Path, metavar="COLOR", help="a JPEG or PNG")
    parser.add_argument(
        "depth",
        type=Path,
        metavar="DEPTH",
        help="registered to colour: a 16-bit PNG in millimetres, or a float TIFF in metres",
    )
    parser.add_argument(
        "--camera", type=Path, required=True, metavar="FILE", help="a ROS calibration YAML file"
    )
    parser.add_argument(
        "--mask",
        type=Path,
        required=True,
        metavar="OUT.png",
        help="where to write one id for each object, 0 elsewhere",
    )
    parser.add_argument(
        "--annotated",
        type=Path,
        metavar="FILE",
        help="where to write the annotated picture (default: OUT.annotated.jpg)",
    )


def run(args: argparse.Namespace) -> int:
    picture = args.annotated or args.mask.parent / f"{args.mask.stem}.annotated.jpg"
    if args.mask.suffix.lower() != ".png":
        raise BadInput(f"--mask must end in .png, which keeps ids exact, not '{args.mask.name}'")
    if picture.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise BadInput(f"--annotated must end in .png or .jpg, not '{picture.name}'")
    taken = {path.resolve() for path in (args.color, args.depth)}
    if len({args.mask.resolve(), picture.resolve()} - taken) < 2:
        raise BadInput("--mask and --annotated must differ from each other and from the inputs")
    try:
        snapshot = take_snapshot(read_frame(args.color, args.depth, args.camera))
    except Fault as error:
        raise BadInput(str(error)) from None
    _write(args.mask, snapshot.mask.astype(np.uint8))
    image = annotate(snapshot.frame, snapshot.look)
    draw_unmeasured(image, snapshot.unmeasured)
    _write(picture, image[..., ::-1])
    for number, seen in enumerate(snapshot.look.objects, 1):
        size = " x ".join(f"{side * 1000:.0f}" for side in seen.size)
        print(f"{number:3}  {seen.id}: {size} mm, on {seen.support or 'nothing seen'}")
    for number, patch in enumerate(snapshot.unmeasured, 1):
        print(f"unmeasured {number}: {_describe(patch)}")
    print(
        f"objects: {len(snapshot.look.objects)}; unmeasured patches: {len(snapshot.unmeasured)}; "
        f"wrote {args.mask} and {picture}"
    )
    return 0


def _describe(patch: UnmeasuredPatch) -> str:
    left, top, right, bottom = patch.extent()
    length_m, width_m = patch.size_m
    return (
        f"something shows at x {left}-{right - 1}, y {top}-{bottom - 1} px, "
        f"over {length_m * 1000:.0f} x {width_m * 1000:.0f} mm of table; "
        f"{patch.no_depth_share:.0%} has no depth, {1 - patch.no_depth_share:.0%} reads as table"
    )


def read_frame(color: Path, depth: Path, camera: Path) -> Frame:
    calibration = _read_calibration(camera)
    rgb = cv2.cvtColor(_read(color, "colour", cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
    depth_image = _read(depth, "depth", cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    return make_frame(0.0, rgb, depth_image, calibration, np.eye(4))


def _read_calibration(path: Path) -> Calibration:
    data = read_yaml(path)
    try:
        return Calibration(
            int(data["image_width"]),
            int(data["image_height"]),
            tuple(map(float, data["camera_matrix"]["data"])),
            str(data.get("distortion_model", "plumb_bob")).lower(),
            tuple(map(float, data.get("distortion_coefficients", {}).get("data", ()))),
        )
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise BadInput(
            f"{path} is not a ROS calibration file: it needs image_width, image_height and "
            "camera_matrix with nine numbers as its `data`"
        ) from None


def _read(path: Path, what: str, flags: int) -> Array:
    try:
        with path.open("rb") as file:
            return decompress(file.read(MAX_COMPRESSED_BYTES + 1), what, flags)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def _write(path: Path, image: Array) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
