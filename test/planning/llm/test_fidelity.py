import random

import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.goal import COLORS
from planner_loop_ros.core.world.layout import Layout, Place
from planner_loop_ros.planning.grammar import parse_task
from planner_loop_ros.planning.llm.fidelity import leftover_words
from test.core.model_desk import TRAY

LAYOUT = Layout(places={"tray": TRAY, "left bin": Place((0.5, 0.4), (0.2, 0.2))}, clear_into="tray")


def leftovers(task, reading):
    return leftover_words(task, parse_task(reading, LAYOUT))


@pytest.mark.parametrize(
    ("task", "reading"),
    [
        ("tidy up, but leave my pen out", "clear the desk except the pen"),
        ("Could you put my things away? Don't touch the mugs!", "clear the desk except mugs"),
        ("I want the grey cube in the tray", "put the gray block in the tray"),
        ("the red and blue boxes belong in the bin", "put red blocks and blue blocks in the bin"),
        ("the blocks that are red go in the tray", "put the red blocks in the tray"),
        ("the red block goes on the blue one", "put the red block on the blue block"),
        ("toss the coffee mug in the tray", "put the coffee mug in the tray"),
        ("get that thing into the tray", "put the object in the tray"),
    ],
)
def test_a_faithful_goal_passes(task, reading):
    assert leftovers(task, reading) == []


@pytest.mark.parametrize(
    ("task", "reading"),
    [
        ("the banana goes in the tray", "put the red block in the tray"),
        ("the banana goes in the tray", "put the object in the tray"),
        ("banana goes in the tray", "put everything in the tray"),
        ("clear the banana away", "clear the desk"),
        ("the yellow banana goes in the tray", "put the yellow one in the tray"),
        ("the purple block goes in the tray", "put the block in the tray"),
        ("red block and blue mug go in the tray", "put the blue block and red mug in the tray"),
        ("the mug and the banana go in the tray", "put the mug in the tray"),
        ("the mug goes in the drawer", "put the mug in the tray"),
        ("the mug goes in the bin", "put the mug in the tray"),
        ("tidy up, but leave my pen out", "clear the desk"),
        ("tidy up, all but the red ones", "clear the desk"),
    ],
)
def test_a_swapped_or_dropped_object_is_refused(task, reading):
    with pytest.raises(BadInput):
        leftovers(task, reading)


@pytest.mark.parametrize(
    ("task", "reading", "words"),
    [
        ("clear bananas away", "clear the desk", ["bananas"]),
        ("the big block goes in the tray", "put the block in the tray", ["big"]),
        ("do not put the mug in the tray", "put the mug in the tray", ["not"]),
        ("tidy up but leave the pen", "put the pen in the tray", ["leave"]),
        ("the mug goes beside the tray", "put the mug in the tray", ["beside"]),
    ],
)
def test_other_dropped_words_are_reported(task, reading, words):
    assert leftovers(task, reading) == words


def test_only_the_named_object_ever_passes():
    rng = random.Random(0)
    names = [f"{c} {n}" for c in ("", *COLORS[:3]) for n in ("block", "cylinder", "mug", "thing")]
    for _ in range(300):
        asked, made = rng.sample(names, 2)
        with pytest.raises(BadInput):
            leftovers(f"I need the {asked} in the tray", f"put the {made} in the tray")
