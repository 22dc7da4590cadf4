"""One object of a scenario: what it is, and how it is set on the table."""

from collections.abc import Iterable
from dataclasses import MISSING, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from planner_loop_ros.core.declared import declare
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world.layout import Vec2, Vec3
from planner_loop_ros.core.world.palette import RGB
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.scenario import shapes, stacking
from planner_loop_ros.sim.scenario.entries import exactly_one, make_plain
from planner_loop_ros.sim.scenario.mjcf import read_model
from planner_loop_ros.sim.scenario.rigid_body import RigidBody
from planner_loop_ros.sim.scenario.shapes import Color, Outline, Shape
from planner_loop_ros.sim.scenario.table import TABLE, TABLE_TEXT

_MAX_DROP_M = 0.5
_SIZE_RANGE_M = (0.004, 0.5)
_MAX_LABEL_LENGTH = 20


@dataclass(frozen=True)
class SceneObject:
    name: str = declare(MISSING, "What events and the ground truth call it.")
    shape: Shape = declare("box", "Its shape.")
    size: Vec3 = declare((0.0, 0.0, 0.0), "Extent [x, y, z]; usual if unset.", *_SIZE_RANGE_M)
    color: Color = declare("gray", "Its colour.")
    at: Vec2 | None = declare(None, "Centre [x, y] on the table.")
    on_top_of: str = declare("", "The object that it stands on, or in if that is hollow.")
    yaw: float = declare(0.0, "Turn about the vertical, in radians.", -7, 7)
    model: str = declare("", "An MJCF file of one body, in place of a shape.")
    scale: float = declare(1.0, "How many times larger than its file the model is.", 0.001, 1000)
    rpy: Vec3 | None = declare(None, "Turns about x, y and z, before `yaw`, as released.", -7, 7)
    drop_from: float | None = declare(
        None, "Height of its lowest point as released.", 0, _MAX_DROP_M
    )
    cap: Color | None = declare(None, "The colour of a bottle's cap.")
    label: str = declare("", "What is printed on a box, a cylinder or a bottle.")

    def __post_init__(self) -> None:
        make_plain(self, ("name", "on_top_of"))
        if not 0 < len(self.name) <= 60 or not self.name.isprintable():
            raise BadInput(f"name must be 1 to 60 printable characters, not {self.name!r:.60}")
        exactly_one(self, ("at", "on_top_of"))
        if self.at and not TABLE.contains(*self.at):
            raise BadInput(f"'{self.name}' at {list(self.at)} is off the table; {TABLE_TEXT}")
        self._check_finish()
        if self.model:
            self._measure_model()
        else:
            self._check_shape()

    @cached_property
    def body(self) -> RigidBody:
        if not self.model:
            return shapes.shape_body(self.shape, self.size, self.color, self.cap, self.label)
        body = read_model(Path(self.model), self.scale)
        return body if self.color == SceneObject.color else body.painted(RGB[self.color])

    @property
    def is_released(self) -> bool:
        """Whether physics decides where it ends up."""
        return self.rpy is not None or self.drop_from is not None

    @property
    def rotation(self) -> Rotation:
        return Rotation.from_euler("z", self.yaw) * Rotation.from_euler(
            "xyz", self.rpy or (0, 0, 0)
        )

    @property
    def lowest_centre_m(self) -> float:
        """The height of its centre as it is set on the bare table, or released over it."""
        below_m = self.size[2] / 2
        if self.rpy:
            below_m = -float(self.rotation.apply(self.body.corners)[:, 2].min())
        return below_m + (self.drop_from or 0.0)

    def parts_at(self, centre: Iterable[float], rotation: Rotation | None = None) -> list[Array]:
        """The vertices of each convex part, in the base frame."""
        turn, offset = self.rotation if rotation is None else rotation, np.array(list(centre))
        return [turn.apply(part.vertices) + offset for part in self.body.parts]

    def centre_above(self, at: Vec2, parts: list[Array]) -> Vec3:
        """Where it is set down or released at `at`, given the parts of what is there."""
        z = self.lowest_centre_m
        return (*at, z + stacking.rise_m(self.parts_at((*at, z)), parts))

    def _measure_model(self) -> None:
        object.__setattr__(self, "model", str(self.model))
        size = np.ptp(self.body.corners, axis=0)
        if not _SIZE_RANGE_M[0] <= size.max() <= _SIZE_RANGE_M[1]:
            raise BadInput(
                f"the model {self.model} is {size.max():.3g} m long at scale {self.scale:g}; "
                f"it must be from {_SIZE_RANGE_M[0]} to {_SIZE_RANGE_M[1]}"
            )
        object.__setattr__(self, "size", tuple(size.tolist()))

    def _check_finish(self) -> None:
        if self.cap and (self.model or self.shape != "bottle"):
            raise BadInput("only a bottle has a `cap`")
        if self.label and (self.model or self.shape not in shapes.LABELLED):
            raise BadInput(f"`label` goes with these shapes: {', '.join(shapes.LABELLED)}")
        if len(self.label) > _MAX_LABEL_LENGTH or not self.label.isprintable():
            raise BadInput(f"`label` is at most {_MAX_LABEL_LENGTH} printable characters")

    def _check_shape(self) -> None:
        if self.scale != 1:
            raise BadInput("`scale` goes with `model`; a shape has a `size`")
        if not any(self.size):
            object.__setattr__(self, "size", shapes.DEFAULT_SIZE[self.shape])
        x, y, z = self.size
        if self.shape in shapes.ROUND and x != y:
            raise BadInput(
                f"a {self.shape}'s size is [diameter, diameter, height], not {[x, y, z]}"
            )
        if self.shape in shapes.RODS and not x > y == z:
            raise BadInput(
                f"a {self.shape}'s size is [length, diameter, diameter], not {[x, y, z]}"
            )
        if self.shape == "wrench" and x < 2 * y:
            raise BadInput(f"a wrench is at least twice as long as it is wide, not {[x, y, z]}")
        if self.shape in shapes.HOLLOW and min(self.size) < 0.02:
            raise BadInput(f"a {self.shape} must be at least 0.02 each way, not {[x, y, z]}")

    def footprint(self, at: Vec2) -> list[Outline]:
        if not (self.model or self.rpy):
            return shapes.footprint(self.shape, self.size, at, self.yaw)
        points = self.rotation.apply(self.body.corners)[:, :2]
        return [points[ConvexHull(points).vertices] + at]
