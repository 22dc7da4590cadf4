"""A planner that pushes what the gripper cannot take, and leaves the rest to the default one."""

from planner_loop_ros.core.calls import Step
from planner_loop_ros.core.situation import Plan, Situation
from planner_loop_ros.planning.symbolic import SymbolicPlanner

WIDEST_GRASP_M = 0.072


class PushWhatIsTooWide:
    def plan(self, situation: Situation) -> Plan:
        scene = situation.scene
        for objective in () if situation.held else situation.agenda.open:
            seen = scene.visible.get(objective.object)
            place = scene.layout.places.get(objective.target)
            if seen and place and not place.rim and min(seen.size[:2]) > WIDEST_GRASP_M:
                return Plan((Step("push", seen.id, objective.target),))
        return SymbolicPlanner().plan(situation)
