"""The default planner. It needs no model, and does the least that the goal calls for."""

from planner_loop_ros.core.calls import PICK, PLACE, Step
from planner_loop_ros.core.loop.validation import disturbance
from planner_loop_ros.core.situation import Plan, Situation
from planner_loop_ros.core.world.grip import NEARBY_M
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.core.world.scene import distance_xy

_TALL_M = _LONG_M = 0.1
"""Long things go into a place first, while there is room, and tall ones last: they bar the hand."""
_PATIENCE_LOOKS = 3
"""How long to wait for an object under the hand to settle before turning to another."""
_CARRY_WEIGHT = 0.9
"""Just under 1, to break ties towards the nearest object."""


class SymbolicPlanner:
    def plan(self, situation: Situation) -> Plan:
        if situation.held:
            return _put_away(situation)
        picks, memory = situation.agenda.picks, situation.memory
        if not picks:
            return Plan(cannot="nothing that is left can be picked up")
        order = sorted(picks, key=lambda name: _cost(name, situation))
        unfinished = [name for name in order if picks[name].key == memory.serving]
        at_hand = [name for name in unfinished if _from_tool_m(name, situation) < NEARBY_M]
        if at_hand and memory.stall.waits < _PATIENCE_LOOKS:
            order = at_hand
        calm = (name for name in order if not disturbance(Step(PICK, name), situation))
        name = next(calm, order[0])
        steps = [Step(PICK, name), Step(PLACE, name, situation.agenda.destination(name))]
        steps += [Step(PICK, other) for other in order[:2] if other != name][:1]
        return Plan(tuple(steps[: situation.max_steps]))


def _put_away(situation: Situation) -> Plan:
    held, scene = situation.held, situation.scene
    own = situation.agenda.own.get(held)
    for_itself = own and own.key == situation.memory.serving
    if own and for_itself and scene.is_object(own.target):
        if own.target not in scene.visible:
            return Plan(cannot=f"{own.target} is out of sight")
        if own.target in situation.agenda.loaded:
            return Plan(cannot=f"what is on {own.target} is out of sight")
    return Plan((Step(PLACE, held, situation.agenda.destination(held)),))


def _from_tool_m(name: str, situation: Situation) -> float:
    return distance_xy(situation.look.tool_at, situation.scene.visible[name].center)


def _cost(name: str, situation: Situation) -> tuple[bool, bool, bool, float]:
    """Moves that finish an objective come first, then whichever saves most empty travel.

    Every object is fetched from where the last was put, except the first: it is fetched from where
    the tool is.
    """
    scene, agenda = situation.scene, situation.agenda
    at, target = scene.visible[name].center, agenda.destination(name)
    to: tuple[float, ...] = at
    if target in scene.layout.places:
        to = scene.layout.places[target].at
    elif target != DESK:
        to = scene.visible[target].center
    detour_m = _from_tool_m(name, situation) - _CARRY_WEIGHT * distance_xy(at, to)
    length, _, height = scene.visible[name].size if target in scene.layout.places else (0, 0, 0)
    return agenda.picks[name].object != name, height > _TALL_M, length < _LONG_M, detour_m
