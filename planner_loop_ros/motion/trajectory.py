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
