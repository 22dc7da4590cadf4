"""Segmentation quality and CPU time on one core, on real scenes and on simulated desks.

python -m bench.perception [--scenes FOLDER] [--first SEED] [--count N]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from planner_loop_ros.cli.perceive import read_frame
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.motion.kinematics import Kinematics
from planner_loop_ros.perception.camera.frame import ArmView, Frame
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.observer import Observer
from planner_loop_ros.perception.settings import PerceptionSettings
from planner_loop_ros.perception.snapshot import take_snapshot
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.random_desks import cluttered_desk, simple_desk
from planner_loop_ros.sim.scenario import Scenario

MIN_IOU = 0.75


def cpu_ms(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def spread(values: list[float]) -> str:
    return f"median {np.median(values):.1f}, p95 {np.percentile(values, 95):.1f}"


def at_720p(frame: Frame) -> Frame:
    """Enlarged to 960x720, then widened to 1280 by repeating the outer columns."""

    def enlarged(image: Array) -> Array:
        image = cv2.resize(image, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_NEAREST_EXACT)
        return cv2.copyMakeBorder(image, 0, 0, 160, 160, cv2.BORDER_REPLICATE)

    scaling = np.array([[1.5, 0, 160.25], [0, 1.5, 0.25], [0, 0, 1]])
    color, depth_m = enlarged(frame.color), enlarged(frame.depth_m)
    return replace(frame, color=color, depth_m=depth_m, intrinsics=scaling @ frame.intrinsics)


def count_found(truth: Array, mask: Array) -> int:
    found = 0
    for label in np.unique(truth)[1:]:
        real = truth == label
        guess = mask == np.bincount(mask[real], minlength=2)[1:].argmax() + 1
        found += int((real & guess).sum() >= MIN_IOU * (real | guess).sum())
    return found


def real_scenes(folder: Path) -> None:
    found = labelled = predicted = 0
    small_ms, large_ms = [], []
    for scene in sorted((folder / "scenes").iterdir()):
        frame = read_frame(scene / "color.jpg", scene / "depth.png", folder / "camera.yaml")
        snapshot = take_snapshot(frame)
        truth = np.asarray(cv2.imread(str(scene / "labels.png"), cv2.IMREAD_UNCHANGED))
        found += count_found(truth, snapshot.mask)
        labelled += len(np.unique(truth)) - 1
        predicted += len(snapshot.look.objects)
        small_ms.append(cpu_ms(partial(take_snapshot, frame)))
        large_ms.append(cpu_ms(partial(take_snapshot, at_720p(frame))))
    score = 2 * found / (labelled + predicted)
    print(f"real: found {found} of {labelled}, predicted {predicted}, F {score:.3f}")
    print(f"real: CPU ms at 640x480 {spread(small_ms)}; enlarged to 1280x720 {spread(large_ms)}")


def simulated_desks(name: str, scenarios: list[Scenario]) -> None:
    right, times_ms, errors_mm = 0, [], []
    for scenario in scenarios:
        with Cell(scenario) as cell:
            frame, joints, centres = cell.frame(), cell.arm.positions, cell.truth().centres()
            kinematics = Kinematics(cell.robot.urdf, cell.robot.arm, cell.robot.gripper)
            width_m = cell.robot.gripper.width_m(cell.gripper.position)
            hulls = kinematics.hulls(joints, width_m)
            arm = ArmView(hulls, kinematics.tool_pose(joints), width_m, gripper_holds=False)
        observer = Observer(Layout(places=scenario.places), PerceptionSettings())
        seen = np.array([found.center for found in observer.observe(frame, arm).objects])
        times_ms.append(cpu_ms(partial(observer.observe, frame, arm)))
        right += len(seen) == len(centres)
        errors_mm += [1000 * np.linalg.norm(seen - at, axis=1).min() for at in centres.values()]
    print(
        f"{name}: right count on {right} of {len(scenarios)} desks; "
        f"centre error in mm {spread(errors_mm)}; CPU ms {spread(times_ms)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=Path, help="a folder with camera.yaml and scenes/")
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--count", type=int, default=50)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    if arguments.scenes:
        real_scenes(arguments.scenes)
    seeds = range(arguments.first, arguments.first + arguments.count)
    for name, make in (("plain", simple_desk), ("cluttered", cluttered_desk)):
        simulated_desks(name, [make(seed) for seed in seeds])


if __name__ == "__main__":
    main()
