from dataclasses import replace

import pytest

from planner_loop_ros.core.world.layout import Layout, Place
from test.core.looks import IN_TRAY, grounded, look, seen
from test.core.model_desk import ModelDesk, Thing, blocks, cup_and_pen

BOWLS = Layout(
    places={
        f"{color} bowl": Place((x, -0.4), (0.15, 0.15))
        for color, x in [("red", 0.3), ("blue", 0.6)]
    }
)
RED, PEN = seen("red block"), seen("black object", label="pen")


def owed(grounding):
    return {each.object: each.target for each in grounding.objectives if each.truth == "unmet"}


@pytest.mark.parametrize("wrong_look", range(3))
def test_one_wrong_label_is_outvoted(wrong_look):
    looks = [look(RED, PEN)] * 3
    looks[wrong_look] = look(replace(RED, label="pen"), replace(PEN, label="cup"))
    assert owed(grounded("put the pen in the tray", *looks)) == {"black object": "tray"}


def test_a_lookalike_added_later_does_not_take_the_place_of_the_one_meant():
    twin = look(RED, seen("red block 2", IN_TRAY))
    grounding = grounded("put the red block in the tray", look(RED), look(RED), twin, twin)
    assert owed(grounding) == {"red block": "tray"}


def test_the_place_that_it_comes_from_tells_twins_apart():
    twins = look(RED, seen("red block 2", IN_TRAY))
    assert owed(grounded("take the red block out of the tray", twins, twins)) == {
        "red block 2": "desk"
    }


@pytest.mark.parametrize(
    "task",
    [
        "put the banana in the tray",
        "put the red block and the banana in the tray",
        "put the red block on the banana",
        "put all bananas in the tray",
        "take all bananas out of the tray",
        "clear the desk except the banana",
    ],
)
def test_a_name_that_fits_nothing_moves_nothing(task):
    desk = ModelDesk(blocks("red", "blue"))
    ending = desk.run(task)
    assert (ending.outcome, desk.calls) == ("blocked", [])
    assert "no banana" in ending.reason


def test_what_may_be_one_of_the_excepted_is_left_alone():
    desk = ModelDesk([*cup_and_pen(), *blocks("red")])
    ending = desk.run("clear the desk except the pens")
    assert (ending.outcome, desk.in_tray()) == ("blocked", {"cup"})
    assert "red block may be the pen" in ending.reason


def test_the_excepted_object_stays_spared_when_it_comes_back_under_another_id():
    later = look(RED, seen("black object 2"))
    grounding = grounded("clear the desk except the pen", *[look(RED, PEN)] * 2, *[later] * 3)
    assert (owed(grounding), "black object 2" in grounding.spared) == ({"red block": "tray"}, True)


def test_all_is_unknown_while_something_rests_on_what_was_never_seen():
    raised = look(replace(PEN, support=None))
    assert not grounded("clear the desk except the pen", raised, raised).met


def test_clearing_leaves_alone_what_was_never_on_the_desk():
    around = look(seen("red block", IN_TRAY), seen("blue block", (0.1, 0.3, 0.02)))
    assert grounded("clear the desk", around, around).met


@pytest.mark.parametrize(("word", "bowl"), [("matching", "red bowl"), ("mismatched", "blue bowl")])
def test_colors_pair_objects_with_places(word, bowl):
    grounding = grounded(f"put the blocks in {word} bowls", look(RED), look(RED), layout=BOWLS)
    assert owed(grounding) == {"red block": bowl}


def test_colors_pair_objects_with_labelled_objects_and_name_what_is_left_over():
    bowl = Thing("red bowl", "red", (0.6, 0.4), "object", "bowl")
    desk = ModelDesk([*blocks("red", "green"), bowl])
    ending = desk.run("put everything in the bowls with matching colours")
    assert desk.steps == ["pick red block", "place red block red bowl"]
    assert (ending.outcome, ending.reason) == ("blocked", "green block has no bowl of its color")
