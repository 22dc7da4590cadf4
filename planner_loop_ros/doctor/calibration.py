"""Whether what the camera sees agrees with the cell's parameters and the robot's joints."""

from collections.abc import Iterator

import cv2
import numpy as np

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.doctor.findings import Diagnosis, fail, ok, warn
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.perception.camera.calibration import REGISTER_ADVICE
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.camera.frame import ArmView, Frame
from planner_loop_ros.perception.camera.table import level_pose
from planner_loop_ros.skills.obstacles import rims

_TABLE_OFF_M, _TABLE_TILT_DEG = 0.008, 1.0
_SEARCH_M = 1.0
_STEP_M, _MOST_SHIFT_PX, _SHIFT_OFF_PX = 0.015, 40, 4
_SEEN_THROUGH = 0.1
_RECALIBRATE = "repeat the hand-eye calibration"


def check_registration(frame: Frame) -> Diagnosis:
    """A driver may give unaligned depth the colour frame's name; their edges then disagree."""
    depth_m, square = frame.depth_m, np.ones((3, 3), np.uint8)
    # Depth cameras lose the background beside an edge, so holes take their farthest neighbour.
    filled_m = np.where(depth_m > 0, depth_m, cv2.dilate(depth_m, np.ones((21, 21), np.uint8)))
    steps = cv2.morphologyEx(filled_m, cv2.MORPH_GRADIENT, square) > _STEP_M * filled_m.clip(1)
    steps &= cv2.erode(filled_m, square) > 0
    margin = min(_MOST_SHIFT_PX, min(depth_m.shape) // 4)
    inner = steps[margin:-margin, margin:-margin].astype(np.float32)
    edges = cv2.morphologyEx(frame.color, cv2.MORPH_GRADIENT, square).max(axis=2) > 25
    if inner.sum() > 200:
        fit = cv2.matchTemplate(edges.astype(np.float32), inner, cv2.TM_CCORR) / inner.sum()
        shift_px = np.hypot(*np.subtract(np.unravel_index(fit.argmax(), fit.shape), margin))
        if shift_px > _SHIFT_OFF_PX and fit.max() > 1.5 * fit[margin, margin] + 0.1:
            text = f"depth is not registered to colour: their edges are {shift_px:.0f} pixels apart"
            return fail("frame", text, REGISTER_ADVICE)
    return ok(
        "frame", f"depth is registered, with readings in {(depth_m > 0).mean():.0%} of pixels"
    )


def check_table(settings: Settings, frame: Frame) -> tuple[Diagnosis, Array | None]:
    """Also gives the camera's pose as the nodes correct it, if they can."""
    desk, tolerance_m = settings.desk, settings.perception.table_tolerance_m
    usable = True
    try:
        pose = level_pose(frame, settings, tolerance_m)
    except Fault:
        try:
            pose, usable = level_pose(frame, settings, _SEARCH_M), False
        except Fault as fault:
            return fail("table", str(fault)), None
    error = frame.camera_pose @ np.linalg.inv(pose)
    off_m = (error @ [*desk.at, desk.z, 1])[2] - desk.z
    tilt_deg = np.degrees(np.arccos(min(error[2, 2], 1)))
    side, fault_word = ("above", "high") if off_m > 0 else ("below", "low")
    text = f"seen {abs(off_m) * 1000:.0f} mm {side} desk.z, tilted by {tilt_deg:.1f} degrees"
    if usable and abs(off_m) <= _TABLE_OFF_M:
        level = tilt_deg <= _TABLE_TILT_DEG
        return ok("table", text) if level else warn("table", text, _RECALIBRATE), pose
    text += f": the camera's pose is {abs(off_m) * 100:.1f} cm too {fault_word}, or desk.z is wrong"
    fix = f"{_RECALIBRATE}; only if the table is measured to be there, set desk.z to "
    fix += f"{desk.z + off_m:.3f}"
    return (warn("table", text, fix), pose) if usable else (fail("table", text, fix), None)


def check_landmarks(
    settings: Settings, frame: Frame, pose: Array, arm: ArmView
) -> Iterator[Diagnosis]:
    """A level table says nothing of a sideways error; looking straight through a solid does."""
    cloud = Cloud(frame, pose, settings.desk.z)

    def seen_through(points: Array) -> float | None:
        sight = cloud.sight(points)
        read = sight.empty | sight.surface | sight.screened
        return float(sight.empty[read].mean()) if read.sum() > 20 else None

    # Collision shapes are larger than the robot, so only their cores count.
    cores = [0.7 * hull + 0.3 * hull.mean(axis=0) for hull in arm.hulls]
    if cores and (share := seen_through(np.vstack(cores))) is not None:
        if share > _SEEN_THROUGH:
            text = f"{share:.0%} of the arm is not where its joints and the camera's pose put it"
            yield warn("arm in view", text, f"{_RECALIBRATE}, and check the URDF's hand")
        else:
            yield ok("arm in view", "it is where its joints put it")
    along = np.linspace(-0.45, 0.45, 20)[:, None]
    for name, place in settings.places.items():
        walls = [wall for wall in rims(settings) if wall.name.rsplit(" ", 2)[0] == name]
        lines = [w.center + along * np.multiply(w.size, (1, 1, 0)) for w in walls]
        if place.rim < 0.015 or (share := seen_through(np.vstack(lines))) is None:
            continue
        if share > 4 * _SEEN_THROUGH:
            text = f"{share:.0%} of the rim of places.{name} is not where the parameters put it"
            yield warn("rim", text, f"measure its at, size and rim again, or {_RECALIBRATE}")
        else:
            yield ok("rim", f"places.{name} is seen where the parameters put it")
