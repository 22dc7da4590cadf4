import pytest

from planner_loop_ros.core.world.grip import GripState, judge_grip
from test.core.looks import IN_TRAY, look, seen

RED = seen("red block")


@pytest.mark.parametrize(
    ("in_view", "holds", "grasped", "grip"),
    [
        ([], False, RED, GripState.EMPTY),
        ([], True, RED, GripState.HELD),
        ([], True, None, GripState.UNKNOWN),
        ([RED], True, RED, GripState.DISBELIEVED),
        ([seen("red block", (0.5, 0.2, 0.15), support=None)], True, RED, GripState.HELD),
        ([seen("red block", IN_TRAY)], True, RED, GripState.UNKNOWN),
    ],
)
def test_width_and_camera_together_decide(in_view, holds, grasped, grip):
    assert (
        judge_grip(look(*in_view, gripper_holds=holds, tool_at=(0.5, 0.2, 0.15)), grasped) == grip
    )
