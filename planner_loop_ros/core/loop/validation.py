"""What every call must pass, the planner's or the ladder's: the budgets, then stillness."""

from planner_loop_ros.core.calls import Step
from planner_loop_ros.core.choice import Act, Choice
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.recovery.turn import Turn
from planner_loop_ros.core.situation import Situation
from planner_loop_ros.core.skill_rules.registry import SkillRegistry
from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.scene import distance_xy, radius

MOVER_CLEARANCE_M = 0.06
INTRUDER_CLEARANCE_M = 0.15


def last_gate(choice: Choice, turn: Turn, skills: SkillRegistry) -> Choice:
    if not isinstance(choice, Act):
        return choice
    step = choice.steps[0]
    if spent := skills.rules(step).shortfall(turn.situation):
        return turn.end(spent.outcome, spent.reason)
    if why := disturbance(step, turn.situation):
        return turn.wait(why) or turn.end(Outcome.BLOCKED, why)
    return choice


def disturbance(step: Step, situation: Situation) -> str:
    """Why a valid step has to wait: the arm never reaches for or near anything that moves."""
    scene, look = situation.scene, situation.look
    reached = [scene.visible[name] for name in (step.object, step.target)
               if name in scene.visible and name != situation.held]  # fmt: skip
    place = scene.layout.places.get(step.target)

    def is_near(other: SeenObject, clearance_m: float) -> bool:
        reach_m = radius(other) + clearance_m
        return bool(place and place.contains(*other.center[:2], reach_m)) or any(
            distance_xy(other.center, seen.center) < reach_m + radius(seen) for seen in reached
        )

    for intruder in look.intruders:
        by_tool = distance_xy(intruder.center, look.tool_at) - radius(intruder)
        if by_tool < INTRUDER_CLEARANCE_M or is_near(intruder, INTRUDER_CLEARANCE_M):
            return "something is reaching into the cell"
    for other in look.objects:
        if other.still or other.id == situation.held:
            continue
        passed_by = other.id in situation.memory.settled and other not in reached
        if not passed_by and is_near(other, MOVER_CLEARANCE_M):
            return f"{other.id} has not been seen at rest"
    return ""
