"""The graph's names, all relative to the cell's namespace."""

from dataclasses import replace

from rclpy.node import Node

from planner_loop_ros import action
from planner_loop_ros.core.calls import LOOK, PICK, PLACE
from planner_loop_ros.journal.directory import JournalSettings

RUN_TASK = "run_task"
STOP = "stop_task"
STATUS = "task_status"
CHECK_GOAL = "check_goal"
WANTED_CALL = "planner/wanted_call"
"""The planner's heartbeat for the skills: the id of the call that it waits for."""
LATCH = "skills/latch"
"""The skills node's heartbeat: why the arm must stay stopped, or nothing."""
RUNNING_TASK = "planner/running_task"
"""The planner's heartbeat for its clients: the goal id of the running task, in hexadecimal."""
CHECKER_ALIVE = "goal_checker/alive"
CLEAR_LATCH = "skills/clear_latch"

CUSTOM = "custom_skill"
SKILL_ACTIONS = {
    PICK: action.Pick,
    PLACE: action.Place,
    LOOK: action.Look,
    CUSTOM: action.CustomSkill,
}


def cell_journals(node: Node, journal: JournalSettings) -> JournalSettings:
    """Each namespace has a folder of its own, so that no cell resumes another's run."""
    return replace(journal, directory=str(journal.path / node.get_namespace().strip("/")))
