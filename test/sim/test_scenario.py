import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from planner_loop_ros.config.share import share_dir
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.scenario import (
    Event,
    Faults,
    Scenario,
    SceneObject,
    Trigger,
    load_scenario,
)
from test.sim.rig import BLOCK, SCENARIOS, TRAY, scenario

NOW = {"seconds": 0}


def on(name, below):
    return {"name": name, "on_top_of": below}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"robot": "pandas"}, "did you mean 'panda'"),
        ({"faults": {"slip": 1.5}}, "faults.slip is 1.5; it must be at most 1"),
        ({"objects": [BLOCK | {"color": "grey"}]}, "did you mean 'gray'"),
        ({"objects": [BLOCK | {"at": [1.0, 0]}]}, "off the table"),
        ({"objects": [BLOCK | {"at": [0.05, 0]}]}, "overlaps the robot's base"),
        ({"objects": [BLOCK | {"at": [0.45, -0.22]}]}, "overlaps the rim of 'tray'"),
        ({"objects": [BLOCK, {"name": "b", "at": [0.53, 0.1]}]}, "'b' overlaps 'block' by 10 mm"),
        ({"objects": [BLOCK, on("a", "block"), on("b", "block")]}, "'b' overlaps 'a'"),
        ({"objects": [BLOCK, BLOCK | {"name": "Block"}]}, "'block' is already taken"),
        ({"objects": [{"name": "a"}]}, "exactly one of at, on_top_of"),
        ({"objects": [BLOCK, on("a", "blok")]}, "did you mean 'block'"),
        ({"objects": [on("a", "b"), on("b", "a")]}, "circle: a on b on a"),
        ({"objects": [BLOCK | {"shape": "mug", "size": [0.05, 0.06, 0.1]}]}, "diameter"),
        ({"objects": [BLOCK | {"size": [0.04, 0, 0.04]}]}, "at least 0.004"),
        ({"places": {"a": TRAY, "b": TRAY}}, "'a' and 'b' overlap"),
        ({"places": {"a": TRAY | {"at": [0.9, 0]}}}, "reaches off the table"),
        ({"clear_into": "bin"}, "not a place"),
        ({"events": [{"when": NOW}]}, "exactly one of move"),
        ({"events": [{"when": NOW, "move": "block"}]}, "go together"),
        ({"events": [{"when": {"lifted": "blok"}, "drop": "block"}]}, "no object is 'blok'"),
        ({"events": [{"when": NOW, "add": on("a", "block"), "times": 99}]}, "the limit is 40"),
    ],
)
def test_a_bad_scenario_names_its_mistake(keys, message):
    with pytest.raises(BadInput, match=message):
        scenario(**keys)


def test_objects_stand_on_solids_and_in_vessels_whatever_their_order():
    bowl = {"name": "bowl", "shape": "bowl", "at": [0.6, 0.3]}
    centres = scenario(objects=[on("a", "BLOCK"), BLOCK, bowl, on("b", "bowl")]).start_centres()
    assert centres["a"] == pytest.approx((0.5, 0.1, 0.06))
    assert centres["b"] == pytest.approx((0.6, 0.3, 0.024))


@pytest.mark.parametrize("path", [*SCENARIOS, *Path("../shared/scenarios").glob("*.yaml")], ids=str)
def test_example_files_load(path):
    assert load_scenario(path, seed=7).seed == 7


def test_errors_name_the_file(tmp_path):
    (tmp_path / "empty.yaml").touch()
    with pytest.raises(BadInput, match=r"empty\.yaml: 'task' is missing"):
        load_scenario(tmp_path / "empty.yaml")


def test_what_gazebo_shares_needs_no_mujoco():
    modules = "scenario, robots, isolation, random_desks, truth"
    code = f"import sys; from planner_loop_ros.sim import {modules}; print('mujoco' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_every_key_is_documented_and_the_pages_example_loads(tmp_path):
    page = (share_dir() / "docs" / "simulation.md").read_text()
    keys = [
        field.name
        for kind in (Scenario, SceneObject, Faults, Trigger, Event)
        for field in fields(kind)
    ]
    assert [key for key in keys if f"`{key}" not in page] == []
    (tmp_path / "example.yaml").write_text(page.split("```yaml")[1].split("```")[0])
    assert len(load_scenario(tmp_path / "example.yaml").objects) == 2
