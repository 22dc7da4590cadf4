from dataclasses import replace

import pytest

from planner_loop_ros.core.budget import Budget
from planner_loop_ros.core.calls import PICK, PLACE, Reason, Result, Step
from planner_loop_ros.core.situation import Plan
from test.core.model_desk import Faults, ModelDesk, Thing, blocks, cup_and_pen
from test.core.model_planners import Scripted, insisting

RED = "put the red block in the tray"


def refusing_to_place(desk, reason, targets=("tray",)):
    place = desk._place
    desk._place = lambda call, look: reason if call.step.target in targets else place(call, look)
    return desk


@pytest.mark.parametrize("task", ["put the pen in the tray", "clear the desk"])
def test_a_planner_that_keeps_asking_for_an_unreachable_object_is_blocked(task):
    desk = ModelDesk(cup_and_pen())
    desk.things["pen"].refuses = Reason.UNREACHABLE
    ending = desk.run(task, planner=insisting(Step(PICK, "pen")))
    assert (ending.outcome, desk.steps) == ("blocked", ["pick pen"])
    assert "pen is out of reach" in ending.reason


def test_gave_up_wins_over_blocked_and_the_reason_lists_both():
    desk = ModelDesk(blocks("red", "green", "blue"))
    desk.things["red block"].refuses = Reason.TOO_FLAT
    desk.things["green block"].refuses = Reason.NO_PATH
    ending = desk.run("clear the desk")
    assert (ending.outcome, desk.in_tray()) == ("gave_up", {"blue block"})
    assert "red block is too flat" in ending.reason
    assert "gave up on green block after 4 failures" in ending.reason


def test_each_retry_differs_from_the_tries_before():
    desk = ModelDesk(blocks("red"), Faults(slip=1))
    desk.run(RED)
    assert [call.attempt for call in desk.calls] == [0, 1, 2, 3]


def test_no_pick_starts_without_a_call_left_to_put_down():
    desk = ModelDesk(blocks("red", "blue"))
    ending = desk.run("clear the desk", Budget(max_skill_calls=3))
    assert (ending.outcome, ending.skill_calls, desk.held) == ("out_of_calls", 2, None)


def test_no_pick_starts_without_the_time_to_put_down():
    desk = ModelDesk(blocks("red", "blue"))
    ending = desk.run("clear the desk", Budget(max_seconds=14))
    assert (ending.outcome, ending.skill_calls, desk.held) == ("out_of_time", 2, None)


@pytest.mark.parametrize(
    ("reason", "outcome", "tries", "cause"),
    [
        (Reason.UNREACHABLE, "blocked", 1, "out of reach"),
        (Reason.NO_SPOT, "blocked", 2, "no room"),
        (Reason.NO_PATH, "gave_up", 4, "NO_PATH"),
    ],
)
def test_what_cannot_be_placed_is_put_back_down(reason, outcome, tries, cause):
    desk = refusing_to_place(ModelDesk(blocks("red")), reason)
    ending = desk.run(RED)
    assert (ending.outcome, desk.held) == (outcome, None)
    assert desk.steps[1:] == [*["place red block tray"] * tries, "place red block desk"]
    assert cause in ending.reason


def test_it_says_so_when_the_gripper_cannot_be_emptied():
    desk = refusing_to_place(ModelDesk(blocks("red")), Reason.UNREACHABLE, ("tray", "desk"))
    ending = desk.run(RED)
    assert (ending.outcome, ending.skill_calls) == ("blocked", 5)
    assert "still holds red block" in ending.reason


def test_an_object_left_in_the_gripper_is_put_down_first():
    desk = ModelDesk([])
    desk.held = Thing("red block", "red", (0, 0))
    assert desk.run(RED).outcome == "done"
    assert (desk.calls[0].step, desk.calls[0].held) == (Step(PLACE, "", "desk"), None)


@pytest.mark.parametrize(
    ("plan", "outcome", "cause"),
    [(Plan(), "no_progress", "says done"), (Plan(cannot="too hard"), "blocked", "too hard")],
)
def test_a_planner_with_no_steps_ends_the_task_but_never_as_done(plan, outcome, cause):
    desk = ModelDesk(blocks("red"))
    ending = desk.run(RED, planner=Scripted(lambda situation: plan))
    assert (ending.outcome, desk.calls) == (outcome, [])
    assert cause in ending.reason


class PushRules:
    def refusal(self, step, look):
        return "" if step.target else "push needs a target"

    def failure(self, step, before, after):
        moved = after.find(step.object).center != before.find(step.object).center
        return "" if moved else f"{step.object} did not move"


@pytest.mark.parametrize(("works", "outcome", "pushes"), [(True, "done", 1), (False, "gave_up", 3)])
def test_an_extra_skill_manages_what_pick_cannot_and_is_checked_too(works, outcome, pushes):
    desk = ModelDesk(blocks("red"))
    desk.things["red block"].refuses = Reason.TOO_WIDE
    call, push, made = desk.call, Step("push", "red block", "tray"), []

    def with_push(request, look):
        if request.step != push:
            return call(request, look)
        made.append(request.attempt)
        if works:
            desk.put(desk.things["red block"], "tray")
        return Result(Reason.OK, "pushed")

    def choose(situation):
        if not situation.memory.unpickable:
            return Step(PICK, "red block")
        return push if made or "needs" in situation.last_report else replace(push, target="")

    desk.call = with_push
    ending = desk.run(RED, planner=Scripted(choose), extra_skills={"push": PushRules()})
    assert (ending.outcome, made) == (outcome, list(range(pushes)))
