"""The caps on the recovery ladder."""

from dataclasses import dataclass

from planner_loop_ros.core.declared import declare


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
