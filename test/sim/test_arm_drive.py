import numpy as np
import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.trajectory import Trajectory
from test.sim import rig


def swing(cell, seconds=1.0):
    return rig.glide(cell.arm.positions, cell.arm.positions + 0.8, seconds)


@pytest.mark.parametrize("robot", ["panda", "ur5"])
def test_tracks_within_2_mm_and_settles_within_50_ms(robot):
    cell = rig.cell(robot=robot)
    start = cell.arm.positions.copy()
    end = rig.solve(cell, np.array([0.5, -0.4, 0.2]), 0.8, start)
    goal = cell.arm.follow(rig.glide(start, end, 1.0))
    while goal.status == "running":
        cell.advance()
        share = min(cell.time_s, 1)
        error = rig.fingertips(cell, start + (end - start) * (3 - 2 * share) * share**2)
        error -= rig.fingertips(cell, cell.arm.positions)
        assert np.linalg.norm(error) < 0.002
    assert goal.status == "succeeded"
    assert cell.time_s <= 1.05


def test_cancel_holds():
    cell = rig.cell()
    goal = cell.arm.follow(swing(cell))
    cell.advance(0.5)
    at_cancel = cell.arm.positions.copy()
    cell.arm.cancel()
    cell.advance(0.2)
    assert goal.status == "canceled"
    assert cell.arm.positions == pytest.approx(at_cancel, abs=0.04)
    assert np.abs(cell.arm.velocities).max() < 0.005


def test_a_new_goal_replaces_the_old_from_wherever_the_arm_is():
    cell = rig.cell()
    start = cell.arm.positions.copy()
    old = cell.arm.follow(swing(cell))
    cell.advance(0.3)
    new = cell.arm.follow(Trajectory(np.array([1.0]), start[None], np.zeros((1, 7))))
    assert (old.status, cell.finish(new)) == ("canceled", "succeeded")
    assert cell.arm.positions == pytest.approx(start, abs=0.001)


def test_a_speed_slider_stretches_the_move():
    cell = rig.cell()
    cell.arm.speed_scale = 0.3
    assert cell.finish(cell.arm.follow(swing(cell, 0.6))) == "succeeded"
    assert cell.time_s == pytest.approx(2.0, abs=0.06)


def test_driving_into_the_table_aborts():
    cell = rig.cell()
    assert rig.move(cell, (0.5, -0.1, -0.08), seconds=2) == "aborted"
    assert "tolerance violated: panda_joint" in cell.arm.goal.reason
    assert cell.fingertips[2] > -0.005


@pytest.mark.parametrize(
    ("times", "value", "message"),
    [
        ([0, 1], np.nan, "not finite"),
        ([1, 1], 0, "increase"),
        ([0, 1e9], 0, "limit"),
        ([], 0, "needs"),
    ],
)
def test_a_malformed_trajectory_is_refused(times, value, message):
    points = np.full((len(times), 7), value)
    with pytest.raises(BadInput, match=message):
        rig.cell().arm.follow(Trajectory(np.array(times), points, points))
