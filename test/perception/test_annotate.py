import numpy as np

from planner_loop_ros.perception.annotate import annotate
from test.perception.scenes import desk, thing


def test_the_drawing_is_around_the_object_and_leaves_the_frame_alone():
    with desk(thing("red", [0.5, 0.1], size=[0.03] * 3)) as scene:
        frame, look = scene.cell.frame(), scene.look()
    drawn = np.argwhere((annotate(frame, look) != frame.color).any(axis=2))
    red = np.argwhere(frame.color[..., 1] < 0.3 * frame.color[..., 0]).mean(axis=0)
    assert len(drawn) > 100
    assert np.abs(drawn - red).max() < 45
