import random

import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world.layout import Layout, Place
from planner_loop_ros.planning.grammar import NotUnderstood, parse_task


def cell(*names, **fields):
    return Layout(places={name: Place((0.5, 0.0), (0.1, 0.1)) for name in names}, **fields)


CELL = cell("tray", "bin", "red bowl", "blue bowl", clear_into="tray")
CLEAR = "every object from the desk is cleared into the tray"
RED = "the red block is in the tray"
MATCH = "every block is in a bowl of its own color"
UNDERSTOOD = {
    "clear the desk": CLEAR,
    "  CLEAR TABLE!!\r\n": CLEAR,
    "\ufeffPlease tidy up the desk.": CLEAR,
    "take everything off the table": CLEAR,
    "clear everything off the desk": CLEAR,
    "clear the desk into the bin": "every object from the desk is in the bin",
    "clear the desk except for my pen": CLEAR.replace("desk", "desk except the pen"),
    "empty the tray": "every object from the tray is out of the tray",
    "put red block in tray": RED,
    "Put a red cube, into the tray.": RED,
    "place the red box on the tray": RED,
    "pick up the red block and put it in the tray": RED,
    "move the red block to the tray": RED,
    "put the grey one on the table": "the gray object is on the desk",
    "put the red and the blue block in the tray": f"{RED} and the blue block is in the tray",
    "put the red block the blue block in the tray": f"{RED} and the blue block is in the tray",
    "put the red block in the tray and the mug in the bin": f"{RED} and the mug is in the bin",
    "Put the red block in the tray. Put the mug in the bin.": f"{RED} and the mug is in the bin",
    "put the red block, coffee mug in the tray": f"{RED} and the coffee mug is in the tray",
    "put the scissors in the mug": "the scissors is in the mug",
    "put the red block in the red bowl": "the red block is in the red bowl",
    "put all the red ones in the tray": "every red object is in the tray",
    "put everything red in the tray": "every red object is in the tray",
    "put the boxes in the bin": "every block is in the bin",
    "put all batteries in the bin": "every battery is in the bin",
    "put everything in the tray except red": "every object except the red object is in the tray",
    "put everything but the pen and the mugs in the tray": (
        "every object except the pen and every mug is in the tray"
    ),
    "put everything on the desk in the bin": "every object from the desk is in the bin",
    "take the mug out of the tray": "the mug from the tray is out of the tray",
    "take the mug out of the tray and put it in the bin": "the mug from the tray is in the bin",
    "take the red block off the blue block": "the red block is out of the blue block",
    "stack the red block on top of the blue one": "the red block is on the blue object",
    "stack all": "every object is in one stack",
    "stack all the blocks": "every block is in one stack",
    "put the blocks in the bowls with matching colours": MATCH,
    "put each block in the bowl of the same color": MATCH,
    "put all the blocks in their matching bowls": MATCH,
    "sort the blocks into bowls by colour": MATCH,
    "sort by color": "every object is in a place of its own color",
    "put the blocks in bowls with mismatched colors": "every block is in a bowl of another color",
    "put the strengthener in the tray": "the strengthener is in the tray",
    "first put the red block in the tray, THEN take it out": (
        f"{RED}; then the red block is out of the tray"
    ),
    "put the red block in the tray and then the mug in the bin": (
        f"{RED}; then the mug is in the bin"
    ),
}


@pytest.mark.parametrize(("task", "goal"), UNDERSTOOD.items())
def test_what_is_understood(task, goal):
    assert str(parse_task(task, CELL)) == goal


@pytest.mark.parametrize(
    "task",
    [
        "make me a sandwich",
        "strengthen the desk",
        "don't put the red block in the tray",
        "do not clear the desk",
        "put nothing in the tray",
        "put no blocks in the tray",
        "put the non-red blocks in the tray",
        "put the red block not in the tray",
        "put the red block in the tray if it is empty",
        "if the tray is empty then clear the desk",
        "clear the desk unless I am typing",
        "clear the desk but leave my pen out",
        "put the red block next to the tray",
        "put the mug beside the pen in the tray",
        "put the mug touching the pen in the tray",
        "put the block on the mug in the tray",
        "put the red block or the blue block in the tray",
        "put the red/blue block in the tray",
        "put two blocks in the tray",
        "put 2 blocks in the tray",
        "put the big block in the tray",
        "put the wooden block in the tray",
        "put the red block in the tray and the bin",
        "put the red block in the tray then",
        "put the red block",
        "put it in the tray",
        "stack red on blue then put it in the tray",
        "take everything out of the tray then put them in the bin",
        "stack the red, green and blue blocks",
        "move the red block to the blue block",
    ],
)
def test_what_is_not_understood(task):
    with pytest.raises(NotUnderstood):
        parse_task(task, CELL)


@pytest.mark.parametrize(
    ("task", "layout", "cause"),
    [
        (" . ", CELL, "empty"),
        ("clear the desk " * 200, CELL, "limit is 2000"),
        ("put red in the bowl", CELL, "red bowl or blue bowl"),
        ("put red in the tary", CELL, "no place called 'tary'"),
        ("put red in the green bowl", CELL, "no place called 'green bowl'"),
        ("put red on the blocks", CELL, "one object"),
        ("clear the desk", cell("tray", "bin"), "clear_into"),
        ("clear the desk", cell(), "has none"),
        ("sort by color", cell("tray"), "no place has a color"),
    ],
)
def test_what_is_understood_and_wrong(task, layout, cause):
    with pytest.raises(BadInput, match=cause) as raised:
        parse_task(task, layout)
    assert not isinstance(raised.value, NotUnderstood)


@pytest.mark.parametrize("name", ["bin a", "bin", "out tray", "drop_zone", "zone 2", "box", "then"])
def test_a_place_can_have_any_name(name):
    layout = cell("bin", "bin a", "out tray", "drop_zone", "zone 2", "box", "then")
    assert parse_task(f"put the red box in the {name}", layout).subtasks[0][0].place == name


def test_a_word_that_changes_the_meaning_is_never_swallowed():
    rng = random.Random(0)
    for task in list(UNDERSTOOD) * 20:
        words = task.split()
        words.insert(rng.randint(0, len(words)), rng.choice(["never", "unless", "beside", "no"]))
        with pytest.raises(BadInput):
            parse_task(" ".join(words), CELL)


def test_shuffled_words_give_a_goal_or_a_cause():
    rng, parsed = random.Random(0), 0
    vocabulary = " ".join(UNDERSTOOD).split()
    for task in list(UNDERSTOOD) * 100:
        words = task.split()
        words[rng.randrange(len(words))] = rng.choice(["", *rng.sample(vocabulary, 3)])
        try:
            parsed += bool(parse_task(" ".join(words), CELL).subtasks)
        except BadInput as error:
            assert str(error)
    assert parsed > 100
