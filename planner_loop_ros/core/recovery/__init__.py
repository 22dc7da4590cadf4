"""The recovery ladder's caps, and its first rungs: look again, look from elsewhere."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from planner_loop_ros.core.declared import declare
from planner_loop_ros.core.goals.objective import Impediment, Objective
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.world import Look


@dataclass(frozen=True)
class Recovery:
    max_plan_steps: int = declare(3, "Steps in one plan; only the first runs.", 1, 100)
    max_looks_again: int = declare(3, "Extra looks from the same pose, between calls.", 2, 100)
    max_waits: int = declare(30, "Looks spent waiting for stillness, between calls.", 1, 10_000)
    max_viewpoints: int = declare(3, "`look` calls in a row.", 0, 100)
    max_spot_searches: int = declare(2, "Searches for room before a target counts as full.", 1, 100)
    max_obstacles: int = declare(3, "Obstacles moved for one objective.", 0, 100)
    max_put_downs: int = declare(3, "Tries at emptying the gripper.", 1, 100)
    max_plan_age_s: float = declare(2.0, "A slower plan is checked against a new look.", 0.1, 600)
    max_refusals: int = declare(3, "Plans refused in a row before the task ends.", 1, 100)


class Rung(Enum):
    LOOK_AGAIN = auto()
    WAIT = auto()
    LOOK_ELSEWHERE = auto()
    STOP = auto()


def next_rung(
    objectives: Iterable[Objective], look: Look, held: str, memory: Memory, recovery: Recovery
) -> Rung:
    """What to try when none of the open `objectives` can be worked on, or none is left.

    With none left, the goal checker disagrees with the planner's own look.
    """
    impediments = {
        # What we carry or have just put down is missing from its old spot, not lost.
        Impediment.HIDDEN
        if each.object and each.object in (held, *memory.unverified)
        else each.impediment
        for each in objectives
    }
    may_look_again = memory.stall.looks_again < recovery.max_looks_again
    if may_look_again and (Impediment.UNSURE in impediments or look.intruders):
        return Rung.LOOK_AGAIN
    # What has left its spot has often only fallen under the hand.
    under_hand = Impediment.GONE in impediments and look.unseen and not memory.viewpoints
    if (
        Impediment.HIDDEN in impediments or under_hand
    ) and memory.viewpoints < recovery.max_viewpoints:
        return Rung.LOOK_ELSEWHERE
    if may_look_again:
        return Rung.LOOK_AGAIN
    if memory.stall.waits < recovery.max_waits and not all(seen.still for seen in look.objects):
        return Rung.WAIT
    # One view of the whole desk is enough to be sure that something is not on it.
    worth_a_view = not impediments or impediments & {Impediment.GONE, Impediment.UNSURE}
    if worth_a_view and memory.viewpoints < min(1, recovery.max_viewpoints):
        return Rung.LOOK_ELSEWHERE
    return Rung.STOP
