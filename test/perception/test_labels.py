import pytest

from planner_loop_ros.core.goals.goal import Description
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.world.history import ObjectHistory
from planner_loop_ros.perception.naming.labels import LabeledBox, clear_winner
from test.perception.scenes import desk, thing

THINGS = thing("red", [0.5, 0.1], "mug"), thing("blue", [0.5, 0.25])
MUG = LabeledBox("Coffee_Mug", 0.9, (0.505, 0.1, 0.04), (0.09, 0.07, 0.08))


def labels(look):
    return {seen.id: seen.label for seen in look.objects if seen.label}


@pytest.mark.parametrize(
    ("scores", "name"),
    [
        ({"mug": 0.6, "bowl": 0.2}, "mug"),
        ({"mug": 0.6, "bowl": 0.5}, ""),
        ({"mug": 0.2}, ""),
        ({}, ""),
    ],
)
def test_a_weak_or_contested_name_is_no_name(scores, name):
    assert clear_winner(scores, 0.3) == name


@pytest.mark.parametrize(
    ("boxes", "expected"),
    [
        ([MUG], {"red object": "coffee mug"}),
        ([MUG, LabeledBox("bowl", 0.8, MUG.center, MUG.size)], {}),
        ([LabeledBox("mug", 0.1, MUG.center, MUG.size)], {}),
        ([LabeledBox("mug", 0.9, (0.7, 0.1, 0.04), MUG.size)], {}),
        ([LabeledBox("table", 0.9, (0.5, 0.0, 0.0), (1, 1, 0.3))], {}),
    ],
)
def test_a_users_box_names_the_object_that_fills_it(boxes, expected):
    with desk(*THINGS) as scene:
        assert labels(scene.look(boxes=boxes)) == expected


def named(boxes_by_look):
    history = ObjectHistory()
    with desk(*THINGS) as scene:
        for boxes in boxes_by_look:
            history.observe(scene.look(boxes=boxes), scene.layout, 1)
    return history.known["red object"].fits(Description(label="coffee mug"))


def test_a_name_outlasts_a_missed_and_a_wrong_detection():
    wrong = LabeledBox("bowl", 0.9, MUG.center, MUG.size)
    assert named([[MUG], [MUG], [], [wrong]]) == Judgment.MET


def test_one_detection_is_not_confirmed_by_its_copies():
    assert named([[MUG], [], [], []]) == Judgment.UNKNOWN
