"""Looks written out in full, for the tests that need no loop."""

from planner_loop_ros.core.goals.grounding import ground
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.history import ObjectHistory
from planner_loop_ros.planning.grammar import parse_task
from test.core.model_desk import LAYOUT

ON_DESK, IN_TRAY = (0.5, 0.2, 0.02), (0.45, -0.35, 0.02)


def seen(name, center=ON_DESK, **fields):
    color, shape, *_ = name.split()
    return SeenObject(name, color, shape, center, (0.04, 0.04, 0.04), **fields)


def look(*objects, **fields):
    return Look(0.0, objects, **fields)


def grounded(task, *looks, layout=LAYOUT):
    """How the whole task stands in the last of `looks`."""
    goal, history = parse_task(task, layout), ObjectHistory()
    for each in looks:
        history.observe(each, layout, 1)
        grounding = ground(goal, len(goal.subtasks), each, history, layout)
    return grounding
