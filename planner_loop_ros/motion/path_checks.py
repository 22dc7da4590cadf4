"""What every back end does to a path before it hands it over."""

from collections.abc import Callable

import numpy as np

from planner_loop_ros.motion.planner import CollisionScene, MotionPlanner
from planner_loop_ros.motion.trajectory import Array, densified

CHECK_STEP = 0.02
_MAX_LINE_JUMP = 0.3
_SEARCHES = 3


def checked_line(planner: MotionPlanner, scene: CollisionScene, path: Array) -> Array | None:
    """A jump of a joint between two points of a line would swing the tool far off it."""
    if np.abs(np.diff(path, axis=0)).max(initial=0) > _MAX_LINE_JUMP:
        return None
    return None if planner.collides(scene, densified(path, CHECK_STEP)) else path


def checked_search(
    planner: MotionPlanner, scene: CollisionScene, search: Callable[[], Array | None]
) -> Array | None:
    """A sampling planner's shortcuts sometimes graze what its own checks stepped over."""
    for _ in range(_SEARCHES):
        path = search()
        if path is None or not planner.collides(scene, densified(path, CHECK_STEP)):
            return path
    return None
