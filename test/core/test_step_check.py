from planner_loop_ros.core.calls import PICK, Reason
from test.core.model_desk import Faults, ModelDesk, blocks

RED = "put the red block in the tray"


def truths(desk):
    return [(check.step.skill, check.truth) for check in desk.notebook.of("check")]


def test_a_skill_that_claims_a_grasp_is_not_believed():
    desk = ModelDesk(blocks("red"), Faults(slip=1, skill_lies=1))
    assert desk.run(RED).outcome == "gave_up"
    assert (set(desk.results), truths(desk)) == ({Reason.OK}, [("pick", "unmet")] * 4)


def test_a_gripper_that_claims_what_lies_on_the_desk_is_not_believed():
    desk = ModelDesk(blocks("red"), Faults(slip=1, gripper_lies=1))
    desk.after_call = lambda call: setattr(desk.faults, "slip", 0)
    assert desk.run(RED).outcome == "done"
    assert desk.steps == ["pick red block", "pick red block", "place red block tray"]
    assert [bool(call.held) for call in desk.calls] == [False, False, True]


def test_a_skill_that_reports_failure_is_overruled_by_the_look():
    desk = ModelDesk(blocks("red"))
    place = desk._place
    desk._place = lambda call, look: place(call, look) or Reason.DROPPED
    assert (desk.run(RED).outcome, truths(desk)) == ("done", [("pick", "met"), ("place", "met")])


def test_a_hidden_placement_is_checked_once_it_comes_into_view():
    desk = ModelDesk(blocks("red"), Faults(arm_hides_m=0.1))
    desk.run(RED)
    assert truths(desk)[1:] == [("place", "unknown"), ("place", "met"), ("look", "met")]


def test_an_object_lost_between_calls_is_noticed_at_the_next_look():
    desk = ModelDesk(blocks("red"))

    def lose(looks):
        if looks == 2:
            desk.put(desk.held)
            desk.held = None

    desk.before_look = lose
    assert desk.run(RED).outcome == "done"
    assert desk.steps == ["pick red block", "pick red block", "place red block tray"]


def test_an_unreachable_object_is_tried_again_once_it_has_moved():
    desk = ModelDesk(blocks("red", "blue"))
    red = desk.things["red block"]
    red.refuses = Reason.UNREACHABLE

    def hand_over(call):
        if call.step.skill != PICK and red.refuses:
            red.at, red.refuses = (0.6, 0.4), Reason.OK

    desk.after_call = hand_over
    assert desk.run("clear the desk").outcome == "done"
    assert desk.results[0] == Reason.UNREACHABLE
