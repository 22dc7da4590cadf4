"""What is in the gripper, by its measured width and the camera together."""

from enum import StrEnum

from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.scene import distance_xy

NEARBY_M = 0.10
_LIFTED_M = 0.02


class GripState(StrEnum):
    EMPTY = "empty"
    HELD = "held"
    UNKNOWN = "unknown"
    """It holds something, and we cannot say what."""
    DISBELIEVED = "disbelieved"
    """It reads as holding what the camera sees lying on the desk."""

    @property
    def is_full(self) -> bool:
        return self in (GripState.HELD, GripState.UNKNOWN)


def judge_grip(look: Look, grasped: SeenObject | None) -> GripState:
    """`grasped` is what the fingers last closed on, as it was seen then."""
    if not look.gripper_holds:
        return GripState.EMPTY
    if grasped is None:
        return GripState.UNKNOWN
    seen = look.find(grasped.id)
    if seen is None:
        return GripState.HELD
    lifted = seen.support is None and seen.bottom > grasped.bottom + _LIFTED_M
    if lifted and distance_xy(seen.center, look.tool_at) < NEARBY_M:
        return GripState.HELD
    # Far from the grasp it may be a twin that took over the id; opening could then drop ours.
    return (
        GripState.DISBELIEVED
        if distance_xy(seen.center, grasped.center) < NEARBY_M
        else GripState.UNKNOWN
    )
