import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world.layout import RIM_THICKNESS_M, Place
from planner_loop_ros.sim.scenario import shapes
from test.sim import rig


def reach(part):
    """How far the part extends from its centre along each axis."""
    turn, half = Rotation.from_euler("xyz", part.rpy).as_matrix(), np.array(part.size) / 2
    if part.kind == "box":
        return np.abs(turn) @ half
    return np.abs(turn[:, 2]) * half[2] + np.sqrt(1 - turn[:, 2] ** 2) * half[0]


@pytest.mark.parametrize("shape", shapes.DEFAULT_SIZE)
def test_parts_fill_the_stated_size(shape):
    size = shapes.DEFAULT_SIZE[shape]
    corners = shapes.shape_body(shape, size, "red").corners
    low, high = corners.min(axis=0), corners.max(axis=0)
    handle = (0.026 if shape == "mug" else 0, 0, 0)
    assert low[2] == pytest.approx(-size[2] / 2)
    assert high - low - handle == pytest.approx(size, rel=0.04)


@pytest.mark.parametrize("shape", shapes.LABELLED)
def test_a_label_and_a_cap_show_and_leave_the_size_alone(shape):
    def look(**finish):
        with rig.cell(objects=[rig.BLOCK | {"shape": shape, "color": "green"} | finish]) as cell:
            return cell.frame()

    plain, printed = look(), look(label="Tea", cap="red" if shape == "bottle" else None)
    assert (np.abs(printed.color.astype(int) - plain.color).max(axis=2) > 60).sum() > 100
    assert (np.abs(printed.depth_m - plain.depth_m) > 0.005).sum() < 100


@pytest.mark.parametrize(
    "keys",
    [
        {"cap": "red"},
        {"shape": "mug", "label": "Tea"},
        {"label": "Tea" * 7},
        {"shape": "wrench", "size": [0.04, 0.04, 0.01]},
    ],
)
def test_what_a_shape_cannot_have_is_refused(keys):
    with pytest.raises(BadInput, match=r"cap|label|wrench"):
        rig.scenario(objects=[rig.BLOCK | keys])


def test_a_rim_stands_just_outside_the_inner_size():
    parts = shapes.rim_parts(Place((0.5, 0.0), (0.2, 0.1), rim=0.02))
    assert parts[1].at[0] - reach(parts[1])[0] == pytest.approx(0.6)
    assert parts[3].at[1] + reach(parts[3])[1] == pytest.approx(0.05 + RIM_THICKNESS_M)
    assert shapes.rim_parts(Place((0.5, 0.0), (0.2, 0.1))) == []


def test_gap_follows_yaw_and_sees_a_handle():
    cube = shapes.footprint("box", (0.04,) * 3, (0.07, 0))
    size = (0.06, 0.06, 0.08)
    assert shapes.gap_m(cube, shapes.footprint("mug", size, (0, 0))) == pytest.approx(-0.006)
    assert shapes.gap_m(cube, shapes.footprint("mug", size, (0, 0), math.pi)) == pytest.approx(0.02)
