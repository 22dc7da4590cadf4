"""The examples in the docs are run, so that they cannot drift."""

import re
from pathlib import Path

from planner_loop_ros.planning.goal_file import parse_goal
from planner_loop_ros.planning.grammar import parse_task
from test.core.model_desk import ModelDesk, blocks
from test.planning.test_grammar import CELL

DOCS = Path(__file__).parents[2] / "docs"
TASKS = (DOCS / "tasks.md").read_text()


def test_each_sentence_gives_the_goal_beside_it():
    rows = re.findall(r"^\| `(.+)` \| (.+) \|$", TASKS.split("## Naming")[0], re.MULTILINE)
    assert len(rows) > 10
    assert [(task, str(parse_task(task, CELL))) for task, _ in rows] == rows


def test_the_yaml_example_is_a_goal():
    (text,) = re.findall(r"```yaml\n(.*?)```", TASKS, re.DOTALL)
    sentence = "clear the desk except the pen then stack the green block on the red block"
    assert parse_goal(text, CELL) == parse_task(sentence, CELL)


def test_the_example_planner_clears_a_desk():
    code = re.findall(r"```python\n(.*?)```", (DOCS / "loop.md").read_text(), re.DOTALL)[-1]
    exec(code, example := {})
    desk = ModelDesk(blocks("red", "blue"))
    assert desk.run("clear the desk", planner=example["TallestFirst"]()).outcome == "done"
