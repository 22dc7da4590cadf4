import numpy as np
import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.camera.frame_codec import decode_frame, encode_frame

DEPTH_M = np.random.default_rng(0).uniform(0, 3, (48, 64)).astype(np.float32)
FRAME = Frame(
    1.8e9 + 0.25, np.full((48, 64, 3), (200, 30, 90), np.uint8), DEPTH_M, np.eye(3), np.eye(4)
)


def test_a_frame_comes_back_to_the_millimetre():
    back = decode_frame(encode_frame(FRAME))
    assert back.stamp_s == FRAME.stamp_s
    assert np.abs(back.depth_m - DEPTH_M).max() < 0.00051
    assert np.abs(back.color.astype(int) - FRAME.color).max() <= 3
    assert np.array_equal(back.camera_pose, FRAME.camera_pose)


@pytest.mark.parametrize(
    "data", [b"", b"[]\n", b'{"format": 2}\n', encode_frame(FRAME)[:-9]], ids=range(4)
)
def test_a_damaged_frame_is_refused(data):
    with pytest.raises(BadInput, match="stored frame"):
        decode_frame(data)
