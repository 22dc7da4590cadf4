"""A timed joint path."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Trajectory:
    """One row for each time, one column for each of the arm's joints, in their configured order."""

    times_s: Array
    positions: Array
    velocities: Array

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1])

    def slowed(self, factor: float) -> "Trajectory":
        return Trajectory(self.times_s * factor, self.positions, self.velocities / factor)


def arc_lengths(path: Array) -> Array:
    """The joint-space distance along the path to each waypoint."""
    return np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])


def points_along(path: Array, distances: Array) -> Array:
    lengths = arc_lengths(path)
    return np.column_stack([np.interp(distances, lengths, joint) for joint in path.T])


def densified(path: Array, step: float) -> Array:
    """The same path, with waypoints at most `step` apart."""
    length = arc_lengths(path)[-1]
    return points_along(path, np.linspace(0, length, int(length / step) + 2))
