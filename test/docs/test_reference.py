"""The reference pages cannot drift from what they describe."""

import re
import runpy
from pathlib import Path

import yaml

from planner_loop_ros.config.parameter_files import build_settings, flatten
from planner_loop_ros.nodes import names
from planner_loop_ros.nodes.views import publishers as views

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def yaml_in(page):
    return yaml.safe_load(re.search(r"```yaml\n(.*?)```", (DOCS / page).read_text(), re.S)[1])


def test_the_parameters_page_is_up_to_date():
    fresh = runpy.run_path(str(DOCS / "make_parameters.py"))["page"]()
    stored = (DOCS / "parameters.md").read_text("utf-8")
    assert stored == fresh, "run `.venv/bin/python docs/make_parameters.py`"


def test_its_example_is_accepted():
    settings = build_settings(flatten(yaml_in("parameters.md")["/**"]["ros__parameters"]))
    assert settings.budget.max_skill_calls == 20


def test_every_type_topic_service_and_action_is_documented():
    types = [path.stem for kind in ("msg", "srv", "action") for path in (ROOT / kind).iterdir()]
    constants = (vars(names) | vars(views)).items()
    graph = [value for key, value in constants if key[0].isupper() and isinstance(value, str)]
    page = (DOCS / "interfaces.md").read_text()
    assert {"RunTask", "run_task", "markers"} <= {*types, *graph}
    assert [name for name in (*types, *graph) if f"`{name}`" not in page] == []


def test_the_extending_page_quotes_the_examples_parameters():
    assert yaml_in("extending.md") == yaml.safe_load((ROOT / "examples/params.yaml").read_text())
