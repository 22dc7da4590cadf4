"""Whole tasks on things that are not one segment each, judged by ground truth."""

from dataclasses import replace

import pytest

from bench.scans import models
from planner_loop_ros.config.share import share_dir
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.sim.random_desks import scanned_desk
from planner_loop_ros.sim.scenario import load_scenario
from test.sim import rig
from test.skills.bench_top import episode, thing


def clears_without_harm(run):
    ending = run.run()
    run.cell.advance(1.0)
    truth = run.cell.truth()
    assert (ending.outcome, truth.not_cleared(run.settings)) == ("done", []), ending.reason
    assert (truth.collisions, truth.toppled) == ((), ())


def test_the_demo_is_cleared_without_a_collision():
    scenario = load_scenario(share_dir() / "config" / "scenarios" / "clear_desk.yaml")
    with Cell(scenario) as cell:
        clears_without_harm(Episode(cell, scenario))


def test_two_blocks_taken_for_one_are_both_cleared():
    # Unequal, so that a grasp in the middle takes only one.
    long = thing("red", [0.5, 0.1], size=(0.04, 0.08, 0.04), name="long")
    with episode(long, thing("red", [0.5, 0.16], name="short")) as run:
        assert len(run.eyes.look().objects) == 1
        clears_without_harm(run)
        assert run.cell.truth().grasps.held == 2


def test_a_screwdriver_is_cleared_in_one_pick_however_many_pieces_it_shows_as():
    tool = thing("yellow", [0.5, 0.15], "screwdriver", (0.18, 0.026, 0.026), yaw=2.4)
    with episode(tool, faults={"depth_noise": 0.001}) as run:
        clears_without_harm(run)
        assert run.cell.truth().grasps.held == 1


@pytest.mark.parametrize("task", ["clear the desk", "put the block in the tray"])
def test_nothing_is_put_where_an_absent_tray_should_be(task):
    declared = rig.scenario(task=task)
    with Cell(replace(declared, places={})) as cell:
        ending, truth = Episode(cell, declared).run(), cell.truth()
    assert ending.outcome == "blocked"
    assert "tray is not seen" in ending.reason
    assert truth.grasps.tried == 0
    assert truth.centres()["block"][:2] == pytest.approx(rig.BLOCK["at"], abs=0.001)


@pytest.mark.skipif(not rig.HOUSEHOLD, reason="the scanned objects are not here")
@pytest.mark.parametrize(
    ("seed", "part"),
    [
        pytest.param(316, "tuning", id="a thin tip beside the rim"),
        pytest.param(449, "tuning", id="two flat things on one ring"),
        pytest.param(628, "all", id="a cup that tips in the hand"),
        pytest.param(10004, "held-out", id="a bent thing with the table under its middle"),
        pytest.param(10038, "held-out", id="a tool that shows as two once put down"),
        pytest.param(10043, "held-out", id="fingers that would open across the rim"),
    ],
)
def test_a_desk_of_scanned_objects_is_cleared_without_a_collision(seed, part):
    scenario = scanned_desk(seed, models(rig.HOUSEHOLD[0].parents[1], part))
    with Cell(scenario) as cell:
        clears_without_harm(Episode(cell, scenario))
