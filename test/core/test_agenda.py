from planner_loop_ros.core.recovery import Recovery
from test.core.model_desk import Faults, ModelDesk, blocks

RED = "put the red block in the tray"


def obstructed():
    desk = ModelDesk(blocks("red", "blue"))
    desk.things["blue block"].at = (0.3, 0.045)
    desk.things["red block"].blocked_by = "blue block"
    return desk


def test_what_is_in_the_way_is_moved_aside():
    desk = obstructed()
    assert desk.run(RED).outcome == "done"
    assert desk.steps[:3] == ["pick red block", "pick blue block", "place blue block desk"]


def test_moving_obstacles_is_capped():
    desk = obstructed()
    ending = desk.run(RED, recovery=Recovery(max_obstacles=0))
    assert (ending.outcome, len(desk.calls)) == ("blocked", 1)
    assert "blue block is in the way" in ending.reason


def test_an_excepted_object_is_not_moved_even_when_it_is_in_the_way():
    desk = obstructed()
    ending = desk.run("clear the desk except the blue block")
    assert (ending.outcome, desk.picked) == ("blocked", {})
    assert "blue block is to be left alone" in ending.reason


def test_two_objects_in_each_others_way_are_blocked():
    desk = obstructed()
    desk.things["blue block"].blocked_by = "red block"
    ending = desk.run(RED)
    assert (ending.outcome, len(desk.calls)) == ("blocked", 2)


def test_a_cover_is_moved_after_another_viewpoint_has_not_helped():
    desk = ModelDesk(blocks("red", "blue", "green"), Faults(from_above=True))
    blue = desk.things["blue block"]
    desk.after_call = lambda call: len(desk.calls) == 2 and desk.put(blue, "red block")
    assert desk.run(f"put green in the tray then {RED}").outcome == "done"
    assert desk.steps[2:5] == ["look", "pick blue block", "place blue block desk"]
