"""The examples, added through their parameter file, with real perception and physics."""

from dataclasses import replace
from pathlib import Path

import pytest

from planner_loop_ros.config.parameter_files import read_parameters
from planner_loop_ros.config.yaml_file import read_yaml
from planner_loop_ros.core.calls import Reason
from planner_loop_ros.core.declared import build
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.sim.scenario import Scenario, load_scenario

EXAMPLES = Path(__file__).parents[2] / "examples"
PARAMETERS = read_parameters(EXAMPLES / "params.yaml", "planner")
SCENARIO = load_scenario(EXAMPLES / "scenario.yaml")
PUSH_ONLY = "put the red block in the dock"


@pytest.fixture(autouse=True)
def on_the_path(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)


def run(scenario, parameters):
    with Cell(scenario) as cell:
        episode = Episode(cell, scenario, parameters)
        ending = episode.run()
        pushes = [result.reason for call, result in episode.results if call.step.skill == "push"]
        return ending, cell.truth(), pushes


def test_the_sponge_is_found_and_the_wide_block_is_pushed():
    ending, truth, pushes = run(SCENARIO, PARAMETERS)
    assert ending.outcome == "done", ending.reason
    assert truth.is_in("sponge", SCENARIO.places["tray"])
    assert truth.is_in("red block", SCENARIO.places["dock"])
    assert set(pushes) == {Reason.OK}


def test_without_the_examples_the_block_cannot_be_moved():
    ending, _, _ = run(replace(SCENARIO, task=PUSH_ONLY), {})
    assert ending.outcome == "blocked"
    assert "too wide" in ending.reason


def test_a_push_never_shoves_another_object():
    data = read_yaml(EXAMPLES / "scenario.yaml") | {"task": PUSH_ONLY}
    data["objects"][0]["at"] = [0.5, 0.12]
    ending, truth, pushes = run(build(Scenario, data), PARAMETERS)
    assert (ending.outcome, set(pushes)) == ("gave_up", {Reason.NO_PATH})
    assert truth.centres()["sponge"][:2] == pytest.approx((0.5, 0.12), abs=0.001)
