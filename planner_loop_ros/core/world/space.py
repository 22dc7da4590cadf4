"""Measured space: what is free, what is occupied, and what nobody has seen."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_loop_ros.core.world.layout import Area

MAX_COLUMNS = 150_000

Points = NDArray[np.float32]
"""One row of x, y and z for each point, in the arm's base frame."""


def no_points() -> Any:
    """A dataclass field for points. They take no part in comparisons."""
    return field(default_factory=lambda: np.empty((0, 3), np.float32), compare=False, repr=False)


@dataclass(frozen=True)
class Space:
    """Square columns that stand on the table, each given by the middle of its top.

    All other space is free, or is covered by no camera and so left to the cell's `obstacles`.
    """

    cell_m: float = 0.0
    """The columns' width; 0 if space was not measured."""
    occupied: Points = no_points()
    unknown: Points = no_points()
    """As high as anything could be that stood there unseen."""


@dataclass(frozen=True)
class Region:
    """A place, or the inside of a container that was found, as the camera shows it."""

    name: str
    """The place's name, or the container's id."""
    area: Area
    floor_z: float
    wall_m: float
    absent: bool = False
    """The camera sees through where its walls should stand."""
    unseen: tuple[Area, ...] = ()
    """Patches of it that could hide an object."""
