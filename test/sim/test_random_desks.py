import itertools
import math

import pytest

from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.random_desks import SEPARATE_M, cluttered_desk, simple_desk
from planner_loop_ros.sim.scenario.shapes import gap_m


def least_gap_m(desk):
    outlines = [item.footprint(item.at) for item in desk.objects]
    return min(gap_m(one, other) for one, other in itertools.combinations(outlines, 2))


@pytest.mark.parametrize(
    ("make", "counts", "gaps_m"),
    [(simple_desk, range(2, 7), (SEPARATE_M, 1)), (cluttered_desk, range(5, 9), (0, 0.001))],
)
def test_desks_keep_their_promises(make, counts, gaps_m):
    desks = [make(seed) for seed in range(30)]
    assert desks[3] == make(3)
    assert {len(desk.objects) for desk in desks} == set(counts)
    for desk in desks:
        assert gaps_m[0] <= least_gap_m(desk) <= gaps_m[1]
        for item in desk.objects:
            assert math.hypot(*item.at) <= 0.7
            assert min(item.size[:2]) <= 0.07
            assert not desk.places["tray"].contains(*item.at, margin_m=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_clutter_rests_where_it_is_laid(seed):
    cell = Cell(cluttered_desk(seed))
    cell.advance(0.5)
    for name, centre in cell.scenario.start_centres().items():
        assert cell.truth().centres()[name] == pytest.approx(centre, abs=0.0005)
