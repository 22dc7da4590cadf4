import json

import pytest

from planner_loop_ros.planning.goal_file import parse_goal
from test.core.model_desk import LAYOUT, ModelDesk, blocks, cup_and_pen
from test.planning.llm.scripted import ScriptedServer, goal, good_model, run, says

TIDY = "tidy up, but leave my pen out"
ALL_BUT_PEN = goal({"object": "everything", "relation": "cleared", "excepting": ["pen"]})


def into_tray(name):
    return goal({"object": name, "relation": "in", "target": "tray"})


def test_a_models_goal_moves_nothing_until_it_is_sent_back():
    desk = ModelDesk(cup_and_pen())
    with ScriptedServer(ALL_BUT_PEN) as server:
        ending, proposed = run(desk, TIDY, server.settings())
    assert (ending.outcome, desk.calls, len(server.bodies)) == ("rejected", [], 1)
    words = "every object from the desk except the pen is cleared into the tray"
    assert ending.reason.endswith(words) and str(parse_goal(proposed, LAYOUT)) == words
    (entry,) = desk.notebook.of("translation")
    assert (entry["task"], entry["yaml"], entry["runs_unconfirmed"]) == (TIDY, proposed, False)
    confirmed = desk.run(proposed, understand=lambda text: parse_goal(text, LAYOUT))
    assert (confirmed.outcome, desk.in_tray()) == ("done", {"cup"})


def test_a_cell_can_opt_in():
    desk = ModelDesk(cup_and_pen())
    with ScriptedServer(ALL_BUT_PEN, good_model) as server:
        ending, proposed = run(desk, TIDY, server.settings(run_unconfirmed_goals=True))
    assert (ending.outcome, proposed, desk.in_tray()) == ("done", "", {"cup"})
    assert "cup" not in json.dumps(server.bodies[0]), "the model is not told what is on the desk"


@pytest.mark.parametrize(
    ("task", "reply", "outcome", "why"),
    [
        ("I want the banana in the tray", into_tray("red block"), "rejected", "does not speak"),
        ("I want the banana in the tray", into_tray("everything"), "rejected", "does not speak"),
        ("I want the banana in the tray", into_tray("banana"), "blocked", "no banana"),
        ("I want bananas all in the tray", into_tray("everything"), "rejected", "of: bananas"),
        ("I want it in the tray", into_tray("0.4, 0.2"), "rejected", "refused"),
        ("sing", says({"predicates": [], "cannot": "no voice"}), "rejected", "no voice"),
        ("sing", goal(), "rejected", "no goal"),
        ("sing", says("la la"), "fault", "4 times"),
    ],
)
def test_even_then_a_doubtful_goal_picks_nothing(task, reply, outcome, why):
    desk = ModelDesk(blocks("red"))
    with ScriptedServer(reply) as server:
        ending, _ = run(desk, task, server.settings(run_unconfirmed_goals=True))
    assert (ending.outcome, desk.picked) == (outcome, {}) and why in ending.reason


@pytest.mark.parametrize("task", ["", "x" * 3000, "put the red block on the red block"])
def test_a_task_that_is_plainly_wrong_is_not_sent(task):
    with ScriptedServer(ALL_BUT_PEN) as server:
        ending, _ = run(ModelDesk(blocks("red")), task, server.settings())
    assert (ending.outcome, server.bodies) == ("rejected", [])
