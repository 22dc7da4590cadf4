import pytest

from planner_loop_ros.core.calls import LOOK, PICK, PLACE, Step
from test.core.model_desk import Faults, ModelDesk, blocks
from test.core.model_planners import alternating, insisting

RED = "put the red block in the tray"


def sabotaged(times, faults=None):
    desk = ModelDesk(blocks("red"), faults)
    turns = iter(range(times))

    def move_back(call):
        if call.step.skill == PLACE and next(turns, None) is not None:
            desk.put(desk.things["red block"], at=(0.3, 0.0))

    desk.after_call = move_back
    return desk


@pytest.mark.parametrize("faults", [Faults(), Faults(arm_hides_m=0.1)])
def test_a_saboteur_is_stopped_at_the_third_return(faults):
    ending = sabotaged(99, faults).run(RED)
    assert (ending.outcome, ending.skill_calls) == ("no_progress", 6)


def test_two_returns_are_survived():
    assert sabotaged(2).run(RED).outcome == "done"


def test_a_saboteur_who_waits_for_the_step_check_is_stopped_too():
    desk = ModelDesk(blocks("red"))
    answer = desk.answer

    def move_back_first():
        if desk.in_tray():
            desk.put(desk.things["red block"])
        return answer()

    desk.answer = move_back_first
    ending = desk.run(RED)
    assert (ending.outcome, ending.skill_calls) == ("no_progress", 6)


def test_a_planner_that_repeats_itself_is_stopped_with_an_empty_gripper():
    desk = ModelDesk(blocks("red"))
    assert desk.run(RED, planner=insisting(Step(PICK, "red block"))).outcome == "repeat"
    assert desk.steps == ["pick red block", "place red block desk"]


def test_looking_twice_at_an_unchanged_desk_is_a_repeat():
    desk = ModelDesk(blocks("red"))
    assert (desk.run(RED, planner=insisting(Step(LOOK))).outcome, desk.steps) == (
        "repeat",
        ["look"],
    )


def test_a_planner_that_alternates_for_ever_makes_no_progress():
    desk = ModelDesk(blocks("red"))
    ending = desk.run(RED, planner=alternating("red block"))
    assert (ending.outcome, desk.held) == ("no_progress", None)
    assert ending.skill_calls <= 8


@pytest.mark.parametrize("faults", [Faults(slip=1), Faults(drop=1), Faults(misplace=1)])
def test_failing_calls_are_for_the_failure_cap_not_the_guard(faults):
    desk = ModelDesk(blocks("red"), faults)
    assert (desk.run(RED).outcome, desk.picked["red block"]) == ("gave_up", 4)
