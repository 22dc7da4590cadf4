"""A planner that pushes what the gripper cannot take, and leaves the rest to the default one."""

from planner_loop_ros.core.calls import Step
from planner_loop_ros.core.situation import Plan, Situation
from planner_loop_ros.core.verdict import Truth
from planner_loop_ros.planning.symbolic import SymbolicPlanner


class PushWhatIsTooWide:
    def plan(self, situation: Situation) -> Plan:
        if not (situation.held or situation.agenda.picks):
            for name, objective in situation.agenda.own.items():
                place = situation.scene.layout.places.get(objective.target)
                stuck = objective.truth == Truth.UNMET and name in situation.memory.unpickable
                if stuck and place and not place.rim:
                    return Plan((Step("push", name, objective.target),))
        return SymbolicPlanner().plan(situation)
