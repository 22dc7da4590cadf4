"""How the baselines read a look: they believe one frame, and keep no memory of objects."""

from dataclasses import replace

from planner_loop_ros.core.goals.goal import Goal
from planner_loop_ros.core.goals.grounding import ground
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.world import Look
from planner_loop_ros.core.world.history import ObjectHistory
from planner_loop_ros.core.world.layout import Layout


def believed(look: Look) -> Look:
    """The skills refuse what has not been seen twice; the baselines are spared that wait."""
    return replace(look, objects=tuple(replace(seen, still=True) for seen in look.objects))


def jobs(goal: Goal, look: Look, layout: Layout) -> dict[str, str]:
    """The objects in view that are not where the goal wants them, each with its target."""
    history, last = ObjectHistory(), len(goal.subtasks)
    for _ in range(2):
        history.observe(look, layout, last)
    objectives = ground(goal, last, look, history, layout).objectives
    return {each.object: each.target for each in objectives if each.truth == Judgment.UNMET}
