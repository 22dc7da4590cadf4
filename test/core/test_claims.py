import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world.layout import Layout, Place
from planner_loop_ros.planning.grammar import parse_task
from test.core.model_desk import TRAY, ModelDesk, blocks

TWO = Layout(places={"tray": TRAY, "bin": Place((0.8, -0.35), (0.2, 0.2))}, clear_into="tray")


@pytest.mark.parametrize(
    ("task", "red", "blue"),
    [
        ("put red in the tray then take it out", "desk", "desk"),
        ("put red in the tray then put red in the bin", "bin", "desk"),
        ("put red in the bin then clear the desk", "bin", "tray"),
        ("clear the desk then take red out of the tray", "desk", "tray"),
        ("put red in the bin and everything else in the tray", "bin", "tray"),
        ("stack red on blue then stack blue on red", "desk", "desk on red block"),
        ("stack red on blue then put blue in the tray", "tray on blue block", "tray"),
        ("put red in the tray then stack red on blue", "desk on blue block", "desk"),
        ("stack red on blue and put everything in the bin", "bin on blue block", "bin"),
        ("clear the desk then move everything from the tray to the bin", "bin", "bin"),
        ("stack all the blocks in the bin", "bin on blue block", "bin"),
    ],
)
def test_a_later_subtask_overrules_only_what_it_must(task, red, blue):
    desk = ModelDesk(blocks("red", "blue"), layout=TWO)
    assert desk.run(task).outcome == "done"
    things = desk.things["red block"], desk.things["blue block"]
    spots = [f"{desk.place_of(each.name)} on {each.on}".removesuffix(" on desk") for each in things]
    assert spots == [red, blue]


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ("put red in the tray and red in the bin", "cannot be both"),
        ("put red in the tray and take red out of the tray", "cannot be both"),
        ("stack red on red", "itself"),
        ("stack red on blue and blue on green and green on red", "above and below"),
        ("stack red and green on blue", "cannot both stand on"),
        ("put all red ones except the red ones in the tray", "excepted"),
        ("put all red ones except everything in the tray", "nothing to move"),
    ],
)
def test_contradictions_are_found_without_looking(task, cause):
    with pytest.raises(BadInput, match=cause):
        parse_task(task, TWO)
