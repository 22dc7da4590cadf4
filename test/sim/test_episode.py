"""Whole tasks with real physics, perception and planning, judged by ground truth."""

import pytest

from planner_loop_ros.config.share import share_dir
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.sim.scenario import load_scenario
from test.skills.bench_top import episode, thing

RED, BLUE = thing("red", [0.5, 0.1]), thing("blue", [0.42, 0.3])
SHIPPED = sorted((share_dir() / "config" / "scenarios").glob("*.yaml"))


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_shipped_scenarios_end_done(path):
    scenario = load_scenario(path)
    with Cell(scenario) as cell:
        run = Episode(cell, scenario)
        ending = run.run()
        assert ending.outcome == "done", ending.reason
        if scenario.task == "clear the desk":
            assert cell.truth().not_cleared(run.settings) == []


def test_what_falls_off_the_table_is_not_cleared():
    events = [{"when": {"lifted": "red block"}, "move": "blue block", "to": [1.2, 0.3]}]
    events += [{"when": {"lifted": "blue block"}, "move": "blue block", "to": [1.2, 0.3]}]
    with episode(RED, BLUE, events=events) as run:
        ending = run.run()
        assert (ending.outcome, run.cell.truth().not_cleared(run.settings)) == (
            "blocked",
            ["blue block"],
        )
        assert "blue block" in ending.reason


def test_an_object_added_midway_is_cleared_too():
    with episode(RED, events=[{"when": {"placed": "red block"}, "add": BLUE}]) as run:
        assert (run.run().outcome, run.cell.truth().not_cleared(run.settings)) == ("done", [])


def test_a_lying_gripper_is_not_believed():
    with episode(RED, BLUE, seed=1, faults={"slip": 0.5, "gripper_lies": 1.0}) as run:
        assert (run.run().outcome, run.cell.truth().not_cleared(run.settings)) == ("done", [])
        assert "slipped" in [what for _, what, _ in run.cell.truth().happened]


def test_what_is_too_wide_is_named_and_the_rest_is_cleared():
    with episode(RED, thing("blue", [0.42, 0.3], size=(0.11, 0.1, 0.05))) as run:
        ending = run.run()
        assert (ending.outcome, run.cell.truth().not_cleared(run.settings)) == (
            "blocked",
            ["blue block"],
        )
        assert "blue block" in ending.reason
        assert "wide" in ending.reason


def test_a_bowl_wider_than_the_gripper_is_taken_by_its_rim():
    with episode(thing("white", [0.5, 0.1], "bowl", (0.13, 0.13, 0.05))) as run:
        ending = run.run()
        assert (ending.outcome, run.cell.truth().not_cleared(run.settings)) == ("done", []), (
            ending.reason
        )


def test_the_arm_waits_for_a_hand_that_reaches_in():
    reach = {"when": {"lifted": "red block"}, "reach_in": {"to": [0.45, 0.32], "seconds": 8}}
    with episode(RED, thing("blue", [0.42, 0.36]), events=[reach]) as run:
        ending, truth = run.run(), run.cell.truth()
        assert (ending.outcome, truth.not_cleared(run.settings)) == ("done", []), ending.reason
        assert ending.seconds > 9
        assert truth.closest_to_visitor_m > 0.03


def stopped_then_continued(stop_s, resume, show=lambda progress: None):
    with episode(RED, task="put the red block in the tray") as first:
        pause = first.drivers.pause

        def pause_or_stop():
            pause()
            if first.cell.time_s >= stop_s:
                first.stop.request()

        first.drivers.pause = pause_or_stop
        first.run(show)
        second = Episode(first.cell, first.scenario, store=first.store)
        if resume:
            second.memory = first.memory
        ending = second.run(show, last_look=first.eyes.last[1] if resume else None)
        return ending, first.cell.truth().not_cleared(first.settings)


@pytest.mark.parametrize("resume", [True, False])
@pytest.mark.parametrize("stop_s", [1.5, 2.3, 2.5, 2.9, 4.9, 5.05])
def test_a_task_stopped_at_any_moment_can_be_finished(stop_s, resume):
    ending, left = stopped_then_continued(stop_s, resume)
    assert (ending.outcome, left) == ("done", []), ending.reason
