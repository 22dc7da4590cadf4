from dataclasses import replace

import pytest

from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.core.goals.checker import GoalChecker
from planner_loop_ros.core.goals.verdict import Question
from planner_loop_ros.core.world import MissingObject
from planner_loop_ros.core.world.layout import Area
from planner_loop_ros.planning.grammar import parse_task
from test.core.looks import IN_TRAY, look, seen
from test.core.model_desk import LAYOUT

RED = "put the red block in the tray"
THERE, AWAY = seen("red block", IN_TRAY), seen("red block")


class Camera:
    """Shows `looks` in turn, and then the last for ever."""

    def __init__(self, *looks):
        self.looks, self.stamps = list(looks), [0.0]
        self.checker = GoalChecker(LAYOUT, self.look)

    def look(self, question, not_before_s):
        self.stamps.append(max(self.stamps[-1] + 0.1, not_before_s))
        shown = self.looks.pop(0) if len(self.looks) > 1 else self.looks[0]
        return replace(shown, stamp_s=self.stamps[-1])

    def truths(self, task, asks, task_id="task"):
        question = Question(task_id, parse_task(task, LAYOUT), 1)
        return [self.checker.check(question).truth for _ in range(asks)]


def test_the_second_frame_is_taken_only_when_the_goal_looks_met():
    camera = Camera(look(AWAY), look(AWAY), look(replace(THERE, still=False)), look(THERE))
    assert camera.truths(RED, 3) == ["unknown", "unmet", "met"]
    assert camera.stamps[1:] == pytest.approx([0.1, 0.2, 0.3, 0.8])


@pytest.mark.parametrize(
    ("second", "truth"),
    [
        (look(AWAY), "unmet"),
        (look(replace(THERE, still=False)), "unknown"),
        (look(missing=(MissingObject(THERE, hidden=True),)), "unknown"),
        (look(missing=(MissingObject(THERE, hidden=False),)), "unknown"),
        (look(), "unknown"),
        (look(replace(THERE, support=None)), "unmet"),
        (look(THERE, gripper_holds=True, tool_at=IN_TRAY), "unknown"),
        (look(seen("red block", (0.45, -0.35, -0.7))), "unmet"),
    ],
)
def test_both_frames_must_show_it_released_supported_and_at_rest(second, truth):
    assert Camera(look(THERE), look(THERE), second).truths(RED, 2)[-1] == truth


@pytest.mark.parametrize(
    "doubtful",
    [look(unseen=(Area((0.5, 0), (0.1, 0.1)),)), look(gripper_holds=True)],
)
def test_a_desk_is_not_clear_while_something_could_be_hiding(doubtful):
    assert Camera(doubtful, look()).truths("clear the desk", 2) == ["unknown", "met"]


def test_a_speck_seen_once_is_not_owed():
    speck = seen("gray object", still=False)
    gone = look(missing=(MissingObject(speck, hidden=False),))
    assert Camera(look(speck), gone).truths("clear the desk", 3)[-1] == "met"


def test_what_one_task_owes_is_forgotten_by_the_next():
    camera = Camera(look(AWAY), look(AWAY), look())
    assert camera.truths("clear the desk", 6)[-1] == "unknown"
    assert camera.truths("clear the desk", 1, "next task") == ["met"]


@pytest.mark.parametrize(("task", "truth"), [("clear the desk", "met"), (RED, "unknown")])
def test_an_earlier_met_is_kept_only_under_a_verified_placement(task, truth):
    blue = seen("blue block", (0.45, -0.35, 0.06), support=None)
    covered = (MissingObject(THERE, hidden=True, covered_by="blue block"),)
    camera = Camera(
        *[look(AWAY, seen("blue block"))] * 2,
        look(THERE, seen("blue block")),
        look(THERE, seen("blue block")),
    )
    camera.truths(task, 3)
    camera.looks = [look(replace(blue, still=False), missing=covered), look(blue, missing=covered)]
    assert camera.truths(task, 1) == [truth]


def test_a_frozen_camera_cannot_agree_with_itself():
    checker = GoalChecker(LAYOUT, lambda question, not_before_s: look())
    with pytest.raises(Fault, match="apart"):
        checker.check(Question("task", parse_task("clear the desk", LAYOUT), 1))


def test_a_subtask_that_the_goal_lacks_is_refused():
    with pytest.raises(BadInput, match="subtask 0"):
        Camera(look()).checker.check(Question("task", parse_task(RED, LAYOUT), 0))


@pytest.mark.parametrize(
    ("other", "truth"),
    [
        (seen("blue object"), "unknown"),
        (seen("blue object", label="pen"), "met"),
        (seen("blue object", (0.5, -0.3, 0.02)), "met"),
    ],
)
def test_all_of_a_kind_is_not_met_while_something_unnamed_is_left(other, truth):
    camera = Camera(look(seen("red object", IN_TRAY, label="mug"), other))
    assert camera.truths("put all the mugs in the tray", 3)[-1] == truth
