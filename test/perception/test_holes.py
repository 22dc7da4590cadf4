import numpy as np

from planner_loop_ros.perception.camera.holes import fill_holes

SLOPE_M = np.tile(np.linspace(1, 1.1, 60, dtype=np.float32), (60, 1))


def filled(side_px, color_in_hole):
    depth_m, color = SLOPE_M.copy(), np.full((60, 60, 3), 120, np.uint8)
    hole = np.s_[20 : 20 + side_px, 20 : 20 + side_px]
    depth_m[hole], color[hole] = 0, color_in_hole
    return fill_holes(depth_m, color, 500)


def test_a_small_hole_in_one_surface_is_filled():
    assert np.allclose(filled(5, 120), SLOPE_M)


def test_a_wide_hole_or_one_of_another_colour_stays_unknown():
    assert (filled(12, 120) == 0).sum() == 144
    assert (filled(5, 20) == 0).sum() == 25
