from dataclasses import replace

from planner_loop_ros.core.recovery import Recovery
from planner_loop_ros.core.world.layout import Area
from test.core.model_desk import Faults, ModelDesk, blocks


def test_a_patch_that_no_viewpoint_shows_is_blocked_after_each_was_tried():
    desk = ModelDesk([])
    look = desk.look
    desk.look = lambda: replace(look(), unseen=(Area((0.7, 0.2), (0.1, 0.1)),))
    ending = desk.run("clear the desk", recovery=Recovery(max_viewpoints=2))
    assert (ending.outcome, [call.attempt for call in desk.calls]) == ("blocked", [0, 1])
    assert "x=0.70, y=0.20" in ending.reason


def test_one_missed_detection_undoes_nothing():
    desk = ModelDesk(blocks("red"))
    shows = desk.shows
    desk.shows = lambda thing: desk.looks != 4 and shows(thing)
    ending = desk.run("put red in the tray then take it out")
    assert (ending.outcome, desk.picked) == ("done", {"red block": 2})


def test_a_hidden_target_is_looked_for_with_the_object_in_hand():
    desk = ModelDesk(blocks("red", "blue"), Faults(arm_hides_m=0.2))
    assert desk.run("stack red on blue").outcome == "done"
    assert desk.steps == ["pick red block", "look", "place red block blue block", "look"]
    assert desk.calls[1].held.id == "red block"


def test_a_target_that_vanishes_mid_carry_leaves_the_gripper_empty():
    desk = ModelDesk(blocks("red", "blue"))
    desk.after_call = lambda call: len(desk.calls) == 1 and desk.remove("blue block")
    ending = desk.run("stack red on blue")
    assert (ending.outcome, desk.held, desk.picked["red block"]) == ("blocked", None, 1)
    assert "blue block is missing" in ending.reason
