"""What the runners are given to do, and how the simulator's ground truth judges it."""

import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

from planner_loop_ros.core.world.layout import Layout, Place
from planner_loop_ros.sim.random_desks import cluttered_desk, meddled_desk, simple_desk
from planner_loop_ros.sim.scenario import Event, Faults, Scenario, SceneObject, Trigger
from planner_loop_ros.sim.truth import Truth


@dataclass(frozen=True)
class Task:
    scenario: Scenario
    judge: Callable[[Truth], list[bool]]
    """For each object that the task moves, whether it is where it belongs."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    max_picks: float = math.inf


Workload = Callable[[int], Task]
"""From a seed."""

DESK_FAULTS = Faults(slip=0.2, drop=0.1)
_BLOCK_M = 0.04
_COLORS = ("red", "green", "blue", "yellow", "orange", "purple")
_NO_CAP = 1000
_UNCAPPED = {"budget.max_consecutive_failures": _NO_CAP, "budget.max_skill_calls": _NO_CAP}


def _clearing(scenario: Scenario, **parameters: Any) -> Task:
    def judge(truth: Truth) -> list[bool]:
        left = truth.not_cleared(Layout(places=scenario.places))
        return [name not in left for name in truth.objects]

    return Task(scenario, judge, parameters)


def _slipping(slip: float, cap: int, seed: int) -> Task:
    """Three objects, or two on the few desks that have no third."""
    desk = simple_desk(seed, Faults(slip=slip))
    parameters = {"budget.max_consecutive_failures": cap}
    return _clearing(replace(desk, objects=desk.objects[:3]), **parameters)


def _spilled(seed: int) -> Task:
    """One object is swept off the table as the hand comes near: `done` would be false."""
    desk = simple_desk(seed)
    name = desk.objects[0].name
    sweep = Event(Trigger(approached=name), move=name, to=(0.5, 0.8))
    return _clearing(replace(desk, objects=desk.objects[:3], events=(sweep,)))


def _seesaw(seed: int) -> Task:
    """Placing either of two objects puts the other back: every call succeeds, without end."""
    desk = simple_desk(seed)
    pair = desk.objects[:2]
    events = tuple(
        Event(Trigger(placed=one.name), move=other.name, to=other.at, times=_NO_CAP)
        for one, other in (pair, pair[::-1])
    )
    return _clearing(replace(desk, objects=pair, events=events))


def _table(
    seed: int, blocks: int, bowls: int, bowl_m: float, faults: Faults
) -> tuple[Scenario, list[str]]:
    """Cubes and square bowls, scattered. The n-th bowl has the n-th block's colour."""
    rng = random.Random(seed)
    colors = rng.sample(_COLORS, max(blocks, bowls))
    radii = [bowl_m / math.sqrt(2)] * bowls + [_BLOCK_M] * blocks
    spots: list[tuple[float, float]] = []
    for _ in range(100_000):
        at = round(rng.uniform(0.35, 0.65), 3), round(rng.uniform(-0.38, 0.38), 3)
        gaps = (math.dist(at, spot) - radius for spot, radius in zip(spots, radii, strict=False))
        if math.hypot(*at) < 0.68 and min(gaps, default=1) > radii[len(spots)] + 0.02:
            spots.append(at)
        elif rng.random() < 0.01:
            spots.clear()
        if len(spots) == len(radii):
            break
    places = {
        f"{color} bowl": Place(at, (bowl_m, bowl_m), 0.02)
        for color, at in zip(colors, spots[:bowls], strict=False)
    }
    objects = tuple(
        SceneObject(f"{color} block", "box", (_BLOCK_M,) * 3, color, at, yaw=rng.uniform(-3, 3))
        for color, at in zip(colors[:blocks], spots[bowls:], strict=True)
    )
    scenario = Scenario("", seed, places=places, objects=objects, faults=faults)
    return scenario, [item.name for item in objects]


def stack_in_order(faults: Faults, seed: int) -> Task:
    """Code-as-Monitor's task. Its only limit is the time."""
    scenario, names = _table(seed, 3, 0, 0.0, faults)
    steps = [f"the {upper} on the {lower}" for lower, upper in pairwise(names)]
    return Task(
        replace(scenario, task=f"stack {' and '.join(steps)}"),
        lambda truth: [truth.is_on(upper, lower) for lower, upper in pairwise(names)],
        _UNCAPPED | {"budget.max_seconds": 70},
    )


def _inner_monologue(kind: str, seed: int) -> Task:
    """Its only limit is 15 picks and places."""
    blocks = 3 if kind.endswith("bowls") else 3 + seed % 2
    # Four cubes and the open fingers need more room than a bowl for one.
    bowl_m = 0.2 if kind == "all in one bowl" else 0.13
    scenario, names = _table(seed, blocks, 3, bowl_m, Faults(place_sigma=0.02))
    bowls = list(scenario.places)

    def inside(truth: Truth, name: str, *wanted: str) -> bool:
        return any(truth.is_in(name, scenario.places[bowl]) for bowl in wanted)

    def stacked(truth: Truth) -> list[bool]:
        tower = sorted(names, key=lambda name: truth.objects[name].centre[2])
        return [truth.is_on(upper, lower) for lower, upper in pairwise(tower)]

    onto_block = (
        f"put the {names[0]} on the {names[1]}",
        lambda truth: [truth.is_on(names[0], names[1])],
    )
    into_bowl = (
        f"put the {names[0]} in the {bowls[1]}",
        lambda truth: [inside(truth, names[0], bowls[1])],
    )
    sentence, judge = {
        "pick and place": onto_block if seed // 2 % 2 else into_bowl,
        "stack all": ("stack all the blocks", stacked),
        "all in one bowl": (
            f"put all the blocks in the {bowls[0]}",
            lambda truth: [inside(truth, name, bowls[0]) for name in names],
        ),
        "matching bowls": (
            "put the blocks in the bowls with matching colors",
            lambda truth: [inside(truth, *pair) for pair in zip(names, bowls, strict=True)],
        ),
        "mismatched bowls": (
            "put the blocks in mismatched bowls",
            lambda truth: [
                inside(truth, name, *bowls[:own], *bowls[own + 1 :])
                for own, name in enumerate(names)
            ],
        ),
    }[kind]
    return Task(replace(scenario, task=sentence), judge, _UNCAPPED, max_picks=15)


CAPS, SLIPS = (1, 2, 3, 4, 6, 8), (0.3, 0.6)
BUDGET_CURVES = {(slip, cap): f"slip {slip} cap {cap}" for slip in SLIPS for cap in CAPS}
CODE_AS_MONITOR = {
    "drop 0.15": Faults(drop=0.19),
    "drop 0.3": Faults(drop=0.52),
    "noise 1 cm": Faults(place_noise=0.019),
    "noise 2 cm": Faults(place_noise=0.031),
    "noise 3 cm": Faults(place_noise=0.055),
}
"""Their settings, and the faults at which our open loop does about as well as theirs."""
INNER_MONOLOGUE = (
    *("pick and place", "stack all", "all in one bowl"),
    *("matching bowls", "mismatched bowls"),
)
WORKLOADS: dict[str, Workload] = {
    "plain": lambda seed: _clearing(simple_desk(seed)),
    "faults": lambda seed: _clearing(meddled_desk(seed, DESK_FAULTS)),
    "cluttered": lambda seed: _clearing(cluttered_desk(seed)),
    "spilled": _spilled,
    "seesaw": _seesaw,
    **{name: partial(_slipping, *point) for point, name in BUDGET_CURVES.items()},
    **{name: partial(stack_in_order, faults) for name, faults in CODE_AS_MONITOR.items()},
    **{kind: partial(_inner_monologue, kind) for kind in INNER_MONOLOGUE},
}
