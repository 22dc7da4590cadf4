import pytest

from planner_loop_ros.core.grip import Grip, judge_grip
from test.core.looks import IN_TRAY, look, seen

RED = seen("red block")


@pytest.mark.parametrize(
    ("in_view", "holds", "grasped", "grip"),
    [
        ([], False, RED, Grip.EMPTY),
        ([], True, RED, Grip.HELD),
        ([], True, None, Grip.UNKNOWN),
        ([RED], True, RED, Grip.DISBELIEVED),
        ([seen("red block", (0.5, 0.2, 0.15), support=None)], True, RED, Grip.HELD),
        ([seen("red block", IN_TRAY)], True, RED, Grip.UNKNOWN),
    ],
)
def test_width_and_camera_together_decide(in_view, holds, grasped, grip):
    assert (
        judge_grip(look(*in_view, gripper_holds=holds, tool_at=(0.5, 0.2, 0.15)), grasped) == grip
    )
