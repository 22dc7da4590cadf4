"""What a look's map says is occupied, unknown and free."""

from dataclasses import replace

import numpy as np
import pytest

from test.perception.scenes import NOISY, desk, ids, thing

TALL = thing("blue", [0.6, 0.25], size=[0.04, 0.14, 0.2])
ASIDE = TALL | {"at": [0.6, 0.48]}
BEHIND = 0.53, 0.27
"""In the shadow of `TALL`: the camera is at x = 1.15, y = 0."""
SMALL = thing("red", list(BEHIND), size=[0.03, 0.03, 0.03])
QUIET_AND_NOISY = pytest.mark.parametrize("faults", [{}, NOISY], ids=["quiet", "noisy"])


def column(look, x, y):
    """How high it is occupied there, and how high unknown."""

    def top(points):
        near = np.abs(points[:, :2] - (x, y)).max(axis=1) <= look.space.cell_m
        return float(points[near, 2].max(initial=0))

    return top(look.space.occupied), top(look.space.unknown)


def free_at(look, x, y):
    return column(look, x, y) == (0, 0)


@QUIET_AND_NOISY
def test_space_behind_a_tall_thing_is_unknown_as_high_as_it_hides(faults):
    with desk(TALL, faults=faults) as scene:
        look = scene.look()
    camera_x, _, camera_z = look.camera_at
    for x, y in [(0.56, 0.26), BEHIND, (0.48, 0.3)]:
        hidden_m = camera_z - (camera_z - 0.2) * (camera_x - x) / (camera_x - 0.58)
        occupied_m, unknown_m = column(look, x, y)
        assert occupied_m == 0
        assert hidden_m - 0.005 < unknown_m < hidden_m + 0.035
    assert column(look, 0.6, 0.25) == pytest.approx((0.2, 0), abs=0.01)
    assert [free_at(look, *at) for at in [(0.66, 0.25), (0.53, 0.12), (0.4, 0.33)]] == [True] * 3
    assert any(area.contains(*BEHIND) for area in look.unseen)


def test_looking_again_does_not_free_a_shadow():
    with desk(TALL, SMALL) as scene:
        first, *_, last = (scene.look() for _ in range(4))
    assert ids(last) == ["blue block"]
    assert column(last, *BEHIND) == column(first, *BEHIND)
    assert column(last, *BEHIND)[1] > 0.03


def test_space_without_readings_is_unknown_until_it_has_some():
    with desk() as scene:
        frame = scene.cell.frame()
        depth_m = frame.depth_m.copy()
        depth_m[200:230, 305:335] = 0
        blind = scene.observer.observe(replace(frame, depth_m=depth_m), scene.arm())
        (patch,) = blind.unseen
        assert column(blind, *patch.at)[1] > 0.04
        assert free_at(scene.look(), *patch.at)


@QUIET_AND_NOISY
def test_space_seen_free_stays_free_when_it_is_hidden(faults):
    with desk(ASIDE, faults=faults) as scene:
        assert free_at(scene.look(), 0.5, 0.29)
        scene.happen(move="blue", to=TALL["at"])
        looks = [scene.look() for _ in range(2)]
    for look in looks:
        assert column(look, 0.6, 0.25)[0] == pytest.approx(0.2, abs=0.01)
        assert free_at(look, 0.5, 0.29)


@QUIET_AND_NOISY
def test_space_seen_occupied_stays_occupied_when_it_is_hidden(faults):
    with desk(ASIDE, SMALL, faults=faults) as scene:
        scene.look()
        scene.happen(move="blue", to=TALL["at"])
        looks = [scene.look() for _ in range(2)]
    for look in looks:
        assert ids(look) == ["blue block"]
        assert column(look, *BEHIND)[0] == pytest.approx(0.03, abs=0.007)


def test_the_arm_is_not_mapped_and_changes_nothing_that_it_hides():
    with desk(thing("red", [0.4, 0.22], size=[0.03, 0.03, 0.03])) as scene:
        scene.look()
        scene.put_tool((0.5, 0.2, 0.1))
        look = scene.look()
    assert ids(look) == []
    assert column(look, 0.4, 0.22) == pytest.approx((0.03, 0), abs=0.003)
    assert free_at(look, 0.5, 0.2)
    assert free_at(look, 0.42, 0.17)


@QUIET_AND_NOISY
def test_space_seen_empty_again_is_cleared_with_its_shadow(faults):
    with desk(TALL, faults=faults) as scene:
        assert column(scene.look(), 0.6, 0.25)[0] == pytest.approx(0.2, abs=0.01)
        scene.happen(remove="blue")
        look = scene.look()
    for points in (look.space.occupied, look.space.unknown):
        assert points[np.hypot(*(points[:, :2] - BEHIND).T) < 0.15].tolist() == []
    assert look.unseen == ()


def test_a_column_comes_down_to_what_is_left_of_a_stack():
    with desk(thing("red", [0.5, 0.2]), thing("blue", "red")) as scene:
        assert column(scene.look(), 0.5, 0.2)[0] == pytest.approx(0.08, abs=0.003)
        scene.happen(remove="blue")
        assert column(scene.look(), 0.5, 0.2)[0] == pytest.approx(0.04, abs=0.003)
