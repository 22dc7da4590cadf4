from collections import Counter
from dataclasses import replace

import pytest

from planner_loop_ros.core.budget import Budget
from planner_loop_ros.core.calls import PICK, PLACE, Call, Reason, Result, Step
from planner_loop_ros.core.errors import BadInput, Fault, Stopped
from planner_loop_ros.core.goals.verdict import Verdict
from planner_loop_ros.core.situation import Plan
from test.core.model_desk import Faults, ModelDesk, Thing, blocks, cup_and_pen
from test.core.model_episode import Killed, run_episode
from test.core.model_planners import Scripted

BOTH = "put the cup and the pen in the tray"
RED = "put the red block in the tray"


def slippery(seed):
    return ModelDesk(cup_and_pen(), Faults(slip=0.3), seed)


def raising(error):
    def action(*_):
        raise error

    return action


def test_walking_a_fixed_plan_clears_91_of_200_and_claims_all():
    cleared = claimed = 0
    for desk in map(slippery, range(200)):
        desk.begin((), None)
        look = desk.look()
        for name in ("cup", "pen"):
            desk.call(Call("", Step(PICK, name)), look)
            desk.call(Call("", Step(PLACE, name, "tray")), look)
        claimed += len(desk.calls) == 4
        cleared += desk.in_tray() == {"cup", "pen"}
    assert (cleared, claimed) == (91, 200)


@pytest.mark.parametrize(("cap", "cleared"), [(1, 91), (2, 168), (3, 195), (4, 198)])
def test_the_loop_claims_exactly_what_it_clears(cap, cleared):
    tally = Counter()
    for desk in map(slippery, range(200)):
        ending = desk.run(BOTH, Budget(cap, 12))
        tally[ending.outcome, desk.in_tray() == {"cup", "pen"}] += 1
    assert tally == {("done", True): cleared, ("gave_up", False): 200 - cleared}


def test_a_pen_shut_in_a_drawer_after_the_first_look_blocks_within_3_calls():
    desk = ModelDesk(cup_and_pen())
    desk.before_look = lambda looks: looks == 1 and desk.remove("pen")
    ending = desk.run(BOTH, Budget(4, 12))
    assert (ending.outcome, desk.in_tray()) == ("blocked", {"cup"})
    assert "pen" in ending.reason
    assert ending.skill_calls <= 3


def test_random_episodes_end_with_no_false_done_and_no_cap_exceeded():
    episodes = [run_episode(seed) for seed in range(600)]
    assert {seed: each.violations for seed, each in enumerate(episodes) if each.violations} == {}
    assert len({each.outcome for each in episodes}) >= 7
    assert sum(each.outcome == "done" for each in episodes) > 150


def test_each_call_follows_a_look_a_verdict_and_a_plan():
    desk = ModelDesk(blocks("red"))
    desk.run(RED)
    assert [kind for kind, _ in desk.notebook.records] == [
        *("goal", "look", "verdict", "recovery"),
        *("look", "verdict", "plan", "call", "result"),
        *("look", "check", "verdict", "plan", "call", "result"),
        *("look", "check", "verdict", "ending"),
    ]
    assert [each.kind for each in desk.progress] == [kind for kind, _ in desk.notebook.records]
    assert desk.progress[-1].calls_left == 48


def test_a_task_that_is_already_true_moves_nothing():
    desk = ModelDesk([Thing("red block", "red", (0.45, -0.35))])
    assert (desk.run(RED).outcome, desk.calls) == ("done", [])


def test_an_object_behind_the_parked_arm_is_found_before_the_desk_is_clear():
    desk = ModelDesk(blocks("red"), Faults(arm_hides_m=0.1))
    desk.tool_at = (0.3, 0.0, 0.2)
    assert desk.run("clear the desk").outcome == "done"
    assert desk.steps == ["look", "pick red block", "place red block tray", "look"]


def test_an_object_added_midway_is_cleared_too():
    desk = ModelDesk(blocks("red"))
    late = Thing("blue block", "blue", (0, 0))
    desk.after_call = lambda call: len(desk.calls) == 2 and desk.put(late)
    ending = desk.run("clear the desk")
    assert (ending.outcome, ending.reason) == ("done", "2 objects are in the tray")
    assert desk.in_tray() == {"red block", "blue block"}


@pytest.mark.parametrize("checker_restarts", [False, True])
def test_an_object_that_vanishes_blocks_by_name_after_the_rest(checker_restarts):
    desk = ModelDesk(blocks("red", "blue"))

    def tidy_away(call):
        if len(desk.calls) == 1:
            desk.remove("blue block")
            if checker_restarts:
                desk.restart_checker()

    desk.after_call = tidy_away
    ending = desk.run("clear the desk")
    assert (ending.outcome, desk.picked) == ("blocked", {"red block": 1})
    assert ending.reason == "blue block is missing from where it was last seen"


def test_an_object_on_the_floor_is_not_cleared_and_not_reached_for():
    desk = ModelDesk(blocks("red", "blue"))
    desk.after_call = lambda call: vars(desk.things["blue block"]).update(at=(1.1, 0), fallen=True)
    ending = desk.run("clear the desk")
    assert (ending.outcome, ending.reason) == ("blocked", "blue block fell off the table")
    assert desk.steps == ["pick red block", "place red block tray"]


def test_only_the_goal_checker_can_end_a_task_done():
    desk = ModelDesk(blocks("red"))
    desk.answer = lambda: Verdict(())
    assert (desk.run(RED).outcome, desk.in_tray()) == ("blocked", {"red block"})


def test_a_later_subtask_waits_for_the_earlier():
    desk = ModelDesk(blocks("red", "blue"))
    desk.things["red block"].refuses = Reason.TOO_WIDE
    ending = desk.run(f"{RED} then put the blue block in the tray")
    assert (ending.outcome, desk.steps) == ("blocked", ["pick red block"])
    assert "subtask 1" in ending.reason


def test_the_final_check_covers_earlier_subtasks():
    desk = ModelDesk(blocks("red", "blue"))
    desk.after_call = lambda call: len(desk.calls) == 4 and desk.put(desk.things["red block"])
    assert desk.run(f"{RED} then put the blue block in the tray").outcome == "done"
    assert (desk.picked["red block"], len(desk.in_tray())) == (2, 2)


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ("juggle", "not understood"),
        ("put the block in the tray", "ambiguous"),
        (f"{RED} then put the block in the tray", "ambiguous"),
        ("put all blocks on the desk and the red one in the tray", "cannot be both"),
        ("put everything on the red block", "cannot both stand on"),
    ],
)
def test_a_bad_task_is_rejected_before_any_motion(task, cause):
    desk = ModelDesk(blocks("red", "green", "blue"))
    desk.held = Thing("left over", "gray", (0, 0))
    ending = desk.run(task)
    assert (ending.outcome, desk.calls) == ("rejected", [])
    assert cause in ending.reason
    assert desk.notebook.of("ending") == [ending]


def test_eyes_can_reject_a_goal_that_they_cannot_see():
    desk = ModelDesk(cup_and_pen())
    desk.begin = raising(BadInput("no detector"))
    assert desk.run(BOTH).outcome == "rejected"


def test_a_dry_run_gives_the_goal_and_first_steps_and_moves_nothing():
    desk = ModelDesk(blocks("red"))
    ending = desk.run(RED, dry_run=True)
    assert (ending.outcome, str(ending.goal)) == ("dry_run", "the red block is in the tray")
    assert ending.steps == (Step(PICK, "red block"), Step(PLACE, "red block", "tray"))
    assert desk.calls == []


@pytest.mark.parametrize("port", ["look", "answer", "call"])
def test_a_fault_in_any_port_is_named(port):
    desk = ModelDesk(blocks("red"))
    setattr(desk, port, raising(Fault("/camera is silent")))
    ending = desk.run(RED)
    assert (ending.outcome, ending.reason) == ("fault", "/camera is silent")


def test_a_planner_that_crashes_is_a_fault():
    ending = ModelDesk(blocks("red")).run(RED, planner=Scripted(lambda situation: 1 / 0))
    assert ending.outcome == "fault"
    assert "ZeroDivisionError" in ending.reason


def test_a_frame_from_before_the_last_motion_is_a_fault():
    desk = ModelDesk(blocks("red"))
    call = desk.call
    desk.call = lambda *given: replace(call(*given), motion_ended_s=99.0)
    assert (desk.run(RED).outcome, len(desk.calls)) == ("fault", 1)


def test_a_call_that_cannot_be_journalled_is_not_made():
    desk = ModelDesk(blocks("red"))
    full = raising(Fault("disk full"))
    desk.notebook.commit = lambda memory: memory.pending and full()
    assert (desk.run(RED).outcome, desk.calls) == ("fault", [])


def test_a_stop_leaves_the_object_held_and_resume_finishes():
    desk = ModelDesk(blocks("red"))
    desk.notebook.durable = True
    desk.after_call = lambda call: call.step.skill == PICK and desk.stop.request()
    assert (desk.run(RED).outcome, desk.held.name) == ("canceled", "red block")
    memory, look = desk.notebook.recover()
    assert desk.run(RED, memory=memory, last_look=look).outcome == "done"
    assert [call.id for call in desk.calls] == ["task-1", "task-2"]


def test_a_motion_cut_short_by_the_deadline_is_out_of_time():
    desk = ModelDesk(blocks("red"))

    def slow(call, look):
        desk.now_s += desk.stop.seconds_left
        return Result(Reason.CANCELED, "stopped")

    desk.call = slow
    assert desk.run(RED, Budget(max_seconds=20)).outcome == "out_of_time"


def test_a_canceled_call_is_no_failure():
    desk = ModelDesk(blocks("red"))
    desk.before_call = raising(Stopped("Ctrl-C"))
    assert desk.run(RED, Budget(1)).outcome == "canceled"
    desk.before_call = lambda call: None
    assert desk.run(RED, Budget(1), memory=desk.memory).outcome == "done"


@pytest.mark.parametrize("hook", ["before_look", "before_call", "after_call"])
@pytest.mark.parametrize("survived", range(4))
def test_resume_after_a_kill_repeats_no_motion(hook, survived):
    desk = ModelDesk(blocks("red", "blue"))
    desk.notebook.durable = True
    lives = iter([True] * survived + [False])
    setattr(desk, hook, lambda _: next(lives, True) or raising(Killed)())
    with pytest.raises(Killed):
        desk.run("clear the desk")
    memory, look = desk.notebook.recover()
    assert desk.run("", memory=memory, last_look=look).outcome == "done"
    assert (len(desk.calls), len(desk.in_tray())) == (4, 2)


def test_resume_keeps_what_was_spent_and_cannot_raise_a_budget():
    desk = ModelDesk(blocks("red", "blue"))
    desk.notebook.durable = True
    desk.after_call = lambda call: len(desk.calls) == 2 and desk.stop.request()
    first = desk.run("clear the desk", Budget(max_skill_calls=3, max_seconds=100))
    memory, look = desk.notebook.recover()
    desk.now_s += 5000
    second = desk.run("", Budget(9, 999, 9999), memory=memory, last_look=look)
    assert (second.outcome, second.skill_calls) == ("out_of_calls", 2)
    assert second.seconds == first.seconds + 1


def test_only_the_first_steps_of_a_long_plan_are_kept_and_one_runs():
    desk = ModelDesk(blocks("red"))
    desk.after_call = lambda call: desk.stop.request()
    desk.run(RED, planner=Scripted(lambda situation: Plan((Step(PICK, "red block"),) * 9)))
    assert (len(desk.notebook.of("plan")[0].steps), len(desk.calls)) == (3, 1)
