"""The scenario file: one simulated cell, for MuJoCo and Gazebo alike."""

import itertools
from dataclasses import MISSING, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from planner_loop_ros.config.yaml_file import read_yaml
from planner_loop_ros.core.declared import build, declare, plain_name, suggest
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world.layout import DESK, Area, Layout, Obstacle, Place, Vec2, Vec3
from planner_loop_ros.sim.scenario import shapes, stacking
from planner_loop_ros.sim.scenario.entries import exactly_one, make_plain
from planner_loop_ros.sim.scenario.rigid_body import Primitive
from planner_loop_ros.sim.scenario.scene_object import SceneObject
from planner_loop_ros.sim.scenario.shapes import Outline
from planner_loop_ros.sim.scenario.table import FLOOR, TABLE, TABLE_TEXT

MAX_OBJECTS = 40
MAX_EVENTS = 100
MAX_FIXTURES = 16
MAX_SEED = 2**32 - 1
_ROBOT_BASE = Primitive("box", (0.24, 0.19, 0.14), (-0.04, 0.0, 0.07))
_TOUCH_M = 0.0005


@dataclass(frozen=True)
class Faults:
    slip: float = declare(0.0, "Chance, per grasp, of losing the object as it lifts.", 0, 1)
    drop: float = declare(0.0, "Chance, per second carried, of losing the object.", 0, 1)
    place_noise: float = declare(0.0, "A released object shifts, uniformly up to this.", 0, 0.2)
    place_sigma: float = declare(0.0, "A released object shifts by this sigma in x and y.", 0, 0.1)
    gripper_lies: float = declare(0.0, "Chance that an empty gripper reads as holding.", 0, 1)
    depth_noise: float = declare(0.0, "Sigma of each depth pixel.", 0, 0.05)
    depth_holes: float = declare(0.0, "Share of depth pixels lost, in patches and edges.", 0, 0.9)
    calibration_error: float = declare(0.0, "How far the camera is from its stated pose.", 0, 0.1)


@dataclass(frozen=True)
class Trigger:
    approached: str = declare("", "The fingertips come within 12 cm of this object.")
    lifted: str = declare("", "This object is held 3 cm above where it was grasped.")
    placed: str = declare("", "The hand has let go of this object and is 5 cm clear.")
    seconds: float | None = declare(None, "Time since the arm's first motion.", 0, 86400)

    def __post_init__(self) -> None:
        make_plain(self, ("approached", "lifted", "placed"))
        exactly_one(self, ("approached", "lifted", "placed", "seconds"))


@dataclass(frozen=True)
class Reach:
    to: Vec2 = declare(MISSING, "Where the hand hovers, [x, y].")
    seconds: float = declare(3.0, "How long it stays.", 0.1, 86400)

    def __post_init__(self) -> None:
        if not TABLE.contains(*self.to):
            raise BadInput(f"to {list(self.to)} is off the table; {TABLE_TEXT}")


@dataclass(frozen=True)
class Event:
    when: Trigger = declare(MISSING, "What sets it off.")
    move: str = declare("", "An object to move.")
    to: Vec2 | None = declare(None, "Where to move it, [x, y]; off the table it falls.", -3, 3)
    remove: str = declare("", "An object to take away.")
    add: SceneObject | None = declare(None, "An object to put on the table.")
    drop: str = declare("", "An object that the gripper loses, if it holds it.")
    freeze_camera: float | None = declare(None, "Seconds of repeating the last frame.", 0, 86400)
    reach_in: Reach | None = declare(None, "A hand that comes in over the nearest free edge.")
    times: int = declare(1, "How often it can happen.", 1, 10000)

    def __post_init__(self) -> None:
        make_plain(self, ("move", "remove", "drop"))
        exactly_one(self, ("move", "remove", "add", "drop", "freeze_camera", "reach_in"))
        if bool(self.move) != (self.to is not None):
            raise BadInput("`move: NAME` and `to: [x, y]` go together")

    def additions(self) -> list[SceneObject]:
        """What each firing adds: 'cup', then 'cup 2' and so on."""
        if not self.add:
            return []
        more = range(2, self.times + 1)
        return [self.add, *(replace(self.add, name=f"{self.add.name} {n}") for n in more)]


@dataclass(frozen=True)
class Scenario:
    task: str = declare(MISSING, "The sentence to carry out.")
    seed: int = declare(0, "Seeds every fault.", 0, MAX_SEED)
    robot: Literal["panda", "ur5"] = declare("panda", "The arm.")
    camera: Literal["fixed", "wrist"] = declare("fixed", "Where the camera is mounted.")
    arm_at: tuple[float, ...] = declare((), "Start joint positions; else the first look pose.")
    places: dict[str, Place] = declare(dict, "Trays and zones, by name.")
    clear_into: str = declare("", "The place that 'clear' fills; by default the only one.")
    obstacles: dict[str, Obstacle] = declare(dict, "Fixed boxes, by name.")
    no_pick: dict[str, Area] = declare(dict, "Zones whose objects are never picked up.")
    objects: tuple[SceneObject, ...] = declare((), "What is on the table at the start.")
    faults: Faults = declare(Faults, "What goes wrong by chance.")
    events: tuple[Event, ...] = declare((), "What happens on cue.")

    def __post_init__(self) -> None:
        Layout(places=self.places, clear_into=self.clear_into)  # Checks the places' names.
        self._check_limits()
        self._check_names()
        self._check_places()
        self._check_overlaps()

    def every_object(self) -> list[SceneObject]:
        """Those there at the start, then those that events may add."""
        return [*self.objects, *(added for event in self.events for added in event.additions())]

    def start_centres(self) -> dict[str, Vec3]:
        """Of the objects that stand from the start, and so are not released."""
        return dict(self._standing_centres)

    def released(self) -> list[SceneObject]:
        """Those with `rpy` or `drop_from`, and what is on top of them, in the order of release."""
        return [item for item in self._bottom_up() if item.name not in self._standing_centres]

    @cached_property
    def _standing_centres(self) -> dict[str, Vec3]:
        centres: dict[str, Vec3] = {}
        for item in self._bottom_up():
            stack = self._stack(item)
            if not any(each.is_released for each in stack):
                under = [part for each in stack[1:] for part in each.parts_at(centres[each.name])]
                centres[item.name] = item.centre_above(self._spot(item), under)
        return centres

    def _bottom_up(self) -> list[SceneObject]:
        return sorted(self.objects, key=lambda item: len(self._stack(item)))

    def _spot(self, item: SceneObject) -> Vec2:
        at = self._stack(item)[-1].at
        assert at
        return at

    def fixtures(self) -> dict[str, list[Primitive]]:
        """Rims and obstacles, by name, in the base frame."""
        return {name: shapes.rim_parts(place) for name, place in self.places.items()} | {
            name: [Primitive("box", box.size, box.at)] for name, box in self.obstacles.items()
        }

    def _stack(self, top: SceneObject) -> list[SceneObject]:
        """The object and all that is under it, from the top down."""
        by_name, stack = {item.name: item for item in self.objects}, [top]
        while below := stack[-1].on_top_of:
            if below not in by_name:
                raise BadInput(
                    f"'{stack[-1].name}' is on top of '{below}', which is not there at the start; "
                    + suggest(below, by_name)
                )
            if by_name[below] in stack:
                circle = " on ".join([*(item.name for item in stack), below])
                raise BadInput(f"on_top_of goes in a circle: {circle}")
            stack.append(by_name[below])
        return stack

    def _check_limits(self) -> None:
        added = sum(event.times for event in self.events if event.add)
        for what, count, limit in (
            ("objects, added ones included", len(self.objects) + added, MAX_OBJECTS),
            ("events", len(self.events), MAX_EVENTS),
            ("places and obstacles", len(self.places) + len(self.obstacles), MAX_FIXTURES),
        ):
            if count > limit:
                raise BadInput(f"there are {count} {what}; the limit is {limit}")

    def _check_names(self) -> None:
        names = [item.name for item in self.every_object()]
        taken = [DESK, FLOOR, *self.places, *self.obstacles, *names]
        if twice := [name for name in taken if taken.count(name) > 1]:
            raise BadInput(f"the name '{twice[0]}' is already taken; give each thing its own")
        for index, event in enumerate(self.events):
            cue = event.when.approached or event.when.lifted or event.when.placed
            under = event.add.on_top_of if event.add else ""
            for name in (cue, event.move, event.remove, event.drop, under):
                if name and name not in names:
                    raise BadInput(
                        f"events[{index}]: no object is '{name}'; {suggest(name, names)}"
                    )

    def _check_places(self) -> None:
        outlines = {
            name: shapes.footprint("box", (*place.size, 0), place.at)
            for name, place in self.places.items()
        }
        for name, (corners,) in outlines.items():
            if not all(TABLE.contains(x, y, _TOUCH_M) for x, y in corners):
                raise BadInput(f"the place '{name}' reaches off the table; {TABLE_TEXT}")
            if shapes.gap_m([corners], _outline(_ROBOT_BASE)) < 0:
                raise BadInput(f"the place '{name}' overlaps the robot's base")
        for one, other in itertools.combinations(outlines, 2):
            if shapes.gap_m(outlines[one], outlines[other]) < -_TOUCH_M:
                raise BadInput(f"the places '{one}' and '{other}' overlap")

    def _check_overlaps(self) -> None:
        there = [("the robot's base", _outline(_ROBOT_BASE), [_ROBOT_BASE.vertices])]
        for name, parts in self.fixtures().items():
            label = f"the rim of '{name}'" if name in self.places else f"'{name}'"
            there += [(label, _outline(part), [part.vertices]) for part in parts]
        by_name = {item.name: item for item in self.objects}
        for name, centre in self._standing_centres.items():
            outline, own = by_name[name].footprint(centre[:2]), by_name[name].parts_at(centre)
            for other, other_outline, other_parts in there:
                gap = shapes.gap_m(outline, other_outline)
                if gap < -_TOUCH_M and stacking.overlap(own, other_parts, _TOUCH_M):
                    raise BadInput(f"'{name}' overlaps {other} by {-1000 * gap:.0f} mm")
            there.append((f"'{name}'", outline, own))


def _outline(part: Primitive) -> list[Outline]:
    return shapes.footprint("box", part.size, part.at[:2])


def _locate_models(data: object, folder: Path, depth: int = 3) -> None:
    """Make each `model` in parsed YAML absolute. The deepest is in events, an event, `add`."""
    if isinstance(data, dict):
        for key, value in data.items():
            if plain_name(key) == "model" and value and isinstance(value, str):
                if clash := {"shape", "size"} & set(map(plain_name, data)):
                    raise BadInput(f"the model {value} takes a `scale`, and no `{min(clash)}`")
                data[key] = str((folder / value).absolute())
    if depth and isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            _locate_models(value, folder, depth - 1)


def load_scenario(path: Path, seed: int | None = None) -> Scenario:
    """Read and check a scenario file; `seed` replaces the file's."""
    if seed is not None and not 0 <= seed <= MAX_SEED:
        raise BadInput(f"the seed is {seed}; it must be from 0 to {MAX_SEED}")
    data = read_yaml(path)
    try:
        _locate_models(data, path.parent)
        scenario = build(Scenario, data)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    return scenario if seed is None else replace(scenario, seed=seed)
