import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.planning.goal_file import parse_goal
from planner_loop_ros.planning.grammar import parse_task
from test.core.model_desk import LAYOUT


@pytest.mark.parametrize(
    ("entries", "task"),
    [
        ("{object: red block, relation: in, target: tray}", "put the red block in the tray"),
        ("{Object: The Red Block, RELATION: On, target: Tray}", "put the red block in the tray"),
        ("{object: everything, relation: cleared, excepting: [pen]}", "clear the desk except pen"),
        ("{object: all blocks, relation: stacked}", "stack all blocks"),
        ("{object: mug, relation: out_of, target: tray}", "take the mug out of the tray"),
        ("{object: blocks, relation: matched, target: bowls}", "put blocks in matching bowls"),
        (
            "{object: red, relation: on, target: blue, subtask: 2},"
            "{object: blue, relation: in, target: tray, within: desk}",
            "move blue from the desk to the tray then stack red on blue",
        ),
    ],
)
def test_predicates_mean_what_the_sentence_does(entries, task):
    assert parse_goal(f"predicates: [{entries}]", LAYOUT) == parse_task(task, LAYOUT)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ("", "empty"),
        ("{object: red, relation: in}", "no target"),
        ("{object: red, relation: under, target: blue}", "relation is 'under'"),
        ("{object: red, relation: in, targt: tray}", "did you mean 'target'"),
        ("{object: red, relation: in, target: trey}", r"predicates\[0\]: there is no place"),
        ("{object: not red, relation: in, target: tray}", "not understood"),
        ("{object: red, relation: in, target: tray, within: attic}", "attic"),
        ("{object: red, relation: in, target: tray, subtask: 2}", "no gaps"),
        ("{object: red, relation: stacked}", "one object"),
        ("{object: red, relation: on, target: red}", "itself"),
        ("{object: red, relation: in, target: tray}," * 201, "limit is 200"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_goal_is_refused_with_its_cause(entries, cause):
    with pytest.raises(BadInput, match=cause):
        parse_goal(f"predicates: [{entries}]", LAYOUT)
