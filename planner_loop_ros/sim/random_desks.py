"""Seeded desks to clear, for tests and benchmarks."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world.layout import Place, Vec2, Vec3
from planner_loop_ros.sim.scenario import Event, Faults, Scenario, SceneObject, Trigger
from planner_loop_ros.sim.scenario.shapes import Color, Outline, Shape, footprint, gap_m

TRAY = Place(at=(0.45, -0.33), size=(0.36, 0.3), rim=0.02)
REAL_CAMERA = Faults(depth_noise=0.002, depth_holes=0.02, calibration_error=0.005)
SEPARATE_M = 0.05
"""Room for an open finger between two objects."""
SCANS_PER_DESK = 5
_SCAN_CAMERA = Faults(depth_noise=0.001)
_TOUCHING_M = 0.001
_MAX_LAYOUTS = 200
_REACH_M = (0.33, 0.7)


def simple_desk(seed: int, faults: Faults | None = None) -> Scenario:
    """2 to 6 boxes and cylinders, apart from each other, within reach and fit to grasp."""
    rng = random.Random(seed)
    objects = _scatter(rng, rng.randint(2, 6), ("box", "cylinder"), touching=lambda _: False)
    return _desk(seed, objects, faults or Faults())


def cluttered_desk(seed: int, faults: Faults = REAL_CAMERA) -> Scenario:
    """5 to 8 objects of six shapes, some touching in pairs; each fits the gripper across."""
    rng = random.Random(seed)
    objects = _scatter(
        rng,
        rng.randint(5, 8),
        ("box", "cylinder", "mug", "pen", "bottle", "bowl"),
        touching=lambda index: index == 1 or (index % 2 == 1 and rng.random() < 0.6),
    )
    return _desk(seed, objects, faults)


def meddled_desk(seed: int, faults: Faults) -> Scenario:
    """A simple desk where one object is moved from under the hand, one put back and one added."""
    rng = random.Random(seed)
    *objects, added, spare = _scatter(
        rng, rng.randint(2, 5) + 2, ("box", "cylinder"), touching=lambda _: False
    )
    moved, put_back, cue = (rng.choice(objects) for _ in range(3))
    events = (
        Event(Trigger(approached=moved.name), move=moved.name, to=spare.at),
        Event(Trigger(placed=put_back.name), move=put_back.name, to=put_back.at),
        Event(Trigger(placed=cue.name), add=added),
    )
    return replace(_desk(seed, objects, faults), events=events)


def scanned_desk(seed: int, models: Sequence[Path], tray_size: Vec2 = (0.34, 0.28)) -> Scenario:
    """Five of these MJCF files, each named after its folder, apart and within reach."""
    paths = {path.absolute().parent.name: path.absolute() for path in sorted(models)}
    if len(paths) < SCANS_PER_DESK:
        raise BadInput(f"a desk needs {SCANS_PER_DESK} models in folders, not {len(paths)}")
    rng, tray = random.Random(seed), replace(TRAY, size=tray_size)
    items = [
        SceneObject(name, model=str(paths[name]), at=(0.5, 0.0))
        for name in rng.sample(list(paths), SCANS_PER_DESK)
    ]
    objects = _arrange(rng, items, [False] * len(items), tray)
    return replace(_desk(seed, objects, _SCAN_CAMERA), places={"tray": tray})


def _desk(seed: int, objects: list[SceneObject], faults: Faults) -> Scenario:
    return Scenario(
        task="clear the desk",
        seed=seed,
        places={"tray": TRAY},
        objects=tuple(objects),
        faults=faults,
    )


def _scatter(
    rng: random.Random, count: int, shapes: tuple[Shape, ...], touching: Callable[[int], bool]
) -> list[SceneObject]:
    items = []
    for color in rng.sample(get_args(Color), count):
        shape = rng.choice(shapes)
        name = f"{color} {'block' if shape == 'box' else shape}"
        items.append(SceneObject(name, shape, _size(rng, shape), color, at=(0.5, 0.0)))
    return _arrange(rng, items, [touching(index) for index in range(count)], TRAY)


def _arrange(
    rng: random.Random, items: list[SceneObject], touches: list[bool], tray: Place
) -> list[SceneObject]:
    for _ in range(_MAX_LAYOUTS):
        if objects := _lay_out(rng, items, touches, tray):
            return objects
    raise BadInput(f"the desk has no room for {', '.join(item.name for item in items)}")


def _lay_out(
    rng: random.Random, items: list[SceneObject], touches: list[bool], tray: Place
) -> list[SceneObject] | None:
    """None if those laid first leave no room for a later one."""
    laid: list[SceneObject] = []
    outlines = [footprint("box", (*tray.size, 0), tray.at)]
    for unplaced, touches_last in zip(items, touches, strict=True):
        for _ in range(100):
            item = replace(unplaced, yaw=round(rng.uniform(-math.pi, math.pi), 3))
            at = (round(rng.uniform(0.3, 0.7), 4), round(rng.uniform(-0.15, 0.42), 4))
            if touches_last:
                at = _against(item, laid[-1], outlines[-1], rng.uniform(0, math.tau))
            outline, others = item.footprint(at), outlines[:-1] if touches_last else outlines
            if _is_reachable(at) and all(gap_m(outline, other) >= SEPARATE_M for other in others):
                laid.append(replace(item, at=at))
                outlines.append(outline)
                break
        else:
            return None
    return laid


def _is_reachable(at: Vec2) -> bool:
    return at[0] >= 0.3 and abs(at[1]) <= 0.42 and _REACH_M[0] <= math.hypot(*at) <= _REACH_M[1]


def _against(item: SceneObject, other: SceneObject, outline: list[Outline], bearing: float) -> Vec2:
    """Slide `item` in from that bearing until it meets `other`."""
    assert other.at
    (x, y), distance_m = other.at, 0.2
    while True:
        at = (x + distance_m * math.cos(bearing), y + distance_m * math.sin(bearing))
        if (gap := gap_m(item.footprint(at), outline)) < _TOUCHING_M:
            return at
        distance_m -= gap - _TOUCHING_M / 2


def _size(rng: random.Random, shape: Shape) -> Vec3:
    def between(low_m: float, high_m: float) -> float:
        return round(rng.uniform(low_m, high_m), 3)

    if shape == "box":
        width_m = between(0.025, 0.055)
        return (between(width_m, 0.08), width_m, between(0.025, 0.06))
    if shape == "pen":
        diameter_m = between(0.011, 0.016)
        return (between(0.11, 0.14), diameter_m, diameter_m)
    diameters, heights = {
        "cylinder": ((0.03, 0.058), (0.035, 0.09)),
        "mug": ((0.056, 0.066), (0.06, 0.085)),
        "bottle": ((0.04, 0.058), (0.1, 0.14)),
        "bowl": ((0.062, 0.07), (0.03, 0.04)),
    }[shape]
    diameter_m = between(*diameters)
    return (diameter_m, diameter_m, between(*heights))
