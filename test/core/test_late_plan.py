from planner_loop_ros.planning.symbolic import SymbolicPlanner
from test.core.model_desk import ModelDesk, blocks
from test.core.model_planners import Scripted


def slow(desk, meanwhile=lambda: None):
    def choose(situation):
        desk.now_s += 30
        meanwhile()
        return SymbolicPlanner().plan(situation)

    return Scripted(choose)


def test_a_slow_planner_is_asked_once_for_each_call():
    desk = ModelDesk(blocks("red", "blue"))
    ending = desk.run("clear the desk", planner=slow(desk))
    assert (ending.outcome, ending.skill_calls, len(desk.notebook.of("plan"))) == ("done", 4, 4)


def test_the_arm_does_not_reach_for_what_left_while_the_planner_thought():
    desk = ModelDesk(blocks("red"))
    ending = desk.run("clear the desk", planner=slow(desk, desk.things.clear))
    assert ending.outcome == "blocked" and "pick red block" not in desk.steps
