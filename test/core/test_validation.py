from dataclasses import replace

import pytest

from planner_loop_ros.core.calls import PICK, PLACE, Step
from planner_loop_ros.core.recovery import Recovery
from planner_loop_ros.core.world.layout import Area
from test.core.looks import seen
from test.core.model_desk import LAYOUT, Faults, ModelDesk, blocks
from test.core.model_planners import Scripted, insisting

RED = "put the red block in the tray"


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Step(PICK, "banana"), "not in view"),
        (Step(PICK, "green block"), "left alone"),
        (Step(PICK, "blue block"), "does not call for"),
        (Step(PLACE, "red block", "tray"), "gripper is empty"),
        (Step("pik", "red block"), "did you mean 'pick'"),
    ],
)
def test_an_invalid_step_moves_nothing_and_the_planner_hears_why(step, cause):
    desk = ModelDesk(blocks("red", "green", "blue"))
    desk.things["blue block"].at = (0.45, -0.35)
    ending = desk.run("put everything except green in the tray", planner=insisting(step))
    assert (ending.outcome, desk.calls) == ("no_progress", [])
    assert cause in desk.memory.last_report


@pytest.mark.parametrize("step", [
    Step(PLACE, "red block", "blue block"), Step(PLACE, "red block", "red block"),
    Step(PLACE, "red block", "attic"), Step(PLACE, "blue block", "tray"), Step(PICK, "blue block"),
])  # fmt: skip
def test_a_held_object_goes_nowhere_unasked(step):
    desk = ModelDesk(blocks("red", "blue"))
    desk.run(RED, planner=Scripted(lambda now: step if now.held else Step(PICK, "red block")))
    assert desk.steps == ["pick red block", "place red block desk"]


def test_objects_in_a_no_pick_zone_are_blocked():
    layout = replace(LAYOUT, no_pick={"keyboard": Area((0.3, 0.0), (0.1, 0.1))})
    desk = ModelDesk(blocks("red", "blue"), layout=layout)
    ending = desk.run("clear the desk")
    assert (ending.outcome, desk.picked) == ("blocked", {"blue block": 1})
    assert ending.reason == "red block is in the no-pick zone 'keyboard'"


@pytest.mark.parametrize(("stays_looks", "outcome", "calls"), [(6, "done", 2), (99, "blocked", 0)])
def test_the_arm_waits_for_a_hand_to_leave(stays_looks, outcome, calls):
    desk = ModelDesk(blocks("red"))
    hand = (seen("pink object", (0.35, 0.1, 0.1)),)
    desk.before_look = lambda looks: setattr(desk, "intruders", hand * (looks < stays_looks))
    desk.before_call = lambda call: pytest.fail("reached for it") if desk.intruders else None
    assert (desk.run(RED, recovery=Recovery(max_waits=10)).outcome, len(desk.calls)) == (
        outcome,
        calls,
    )


@pytest.mark.parametrize("mover", ["red block", "blue block"])
def test_the_arm_never_reaches_for_or_near_what_moves(mover):
    desk = ModelDesk(blocks("red", "blue"))
    desk.things["blue block"].at = (0.3, 0.07)
    thing = desk.things[mover]
    desk.before_look = lambda looks: setattr(thing, "at", (0.3 + looks / 1e4, thing.at[1]))
    assert (desk.run(RED).outcome, desk.picked) == ("blocked", {})


@pytest.mark.parametrize("faults", [Faults(), Faults(arm_hides_m=0.04)])
def test_our_own_placements_cost_no_extra_look(faults):
    desk = ModelDesk(blocks("red", "green", "blue"), faults)
    desk.run("clear the desk")
    assert desk.looks == len(desk.calls) + 2
