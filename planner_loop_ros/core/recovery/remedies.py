"""What a failed call means for its objective, by reason code. The agenda reads it from memory."""

from collections.abc import Callable, Mapping

from planner_loop_ros.core.calls import PICK, PLACE, Reason
from planner_loop_ros.core.evidence import Evidence
from planner_loop_ros.core.goals.objective import Impediment, Objective
from planner_loop_ros.core.memory import Hindrance, Memory, OpenCall
from planner_loop_ros.core.outcome import Outcome

Remedy = Callable[[OpenCall, Evidence], None]


def leave_object(why: str) -> Remedy:
    """It is not tried again unless it moves."""

    def remedy(call: OpenCall, evidence: Evidence) -> None:
        name = call.step.object
        evidence.memory.unpickable[name] = _until_moved(name, f"{name} {why}", evidence)

    return remedy


def move_blocker(call: OpenCall, evidence: Evidence) -> None:
    memory, name = evidence.memory, call.step.object
    blocker = call.result.blocker if call.result else ""
    if blocker not in evidence.scene.visible or blocker in (name, call.step.target):
        return
    tries = memory.tries_on(call.objective)
    tries.obstacles += 1
    if tries.obstacles > evidence.recovery.max_obstacles:
        why = f"{blocker} is in the way of {name}, and no more obstacles may be moved"
        memory.dead_ends[call.objective] = _until_moved(blocker, why, evidence)
    else:
        memory.blockers[name] = _until_moved(blocker, f"{blocker} is in the way", evidence)


def leave_target(call: OpenCall, evidence: Evidence) -> None:
    name, target = call.step.object, call.step.target
    why = f"{name} cannot be put {evidence.scene.phrase(target)}, which is out of reach"
    evidence.memory.dead_ends[call.objective] = _until_moved(target, why, evidence)


def search_again(call: OpenCall, evidence: Evidence) -> None:
    name, target = call.step.object, call.step.target
    tries = evidence.memory.tries_on(call.objective)
    tries.full_spots += 1
    if tries.full_spots >= evidence.recovery.max_spot_searches:
        why = f"there is no room for {name} {evidence.scene.phrase(target)}"
        evidence.memory.dead_ends[call.objective] = _until_moved(target, why, evidence)


REMEDIES: Mapping[tuple[str, Reason], Remedy] = {
    (PICK, Reason.UNREACHABLE): leave_object("is out of reach"),
    (PICK, Reason.TOO_WIDE): leave_object("is too wide for the gripper"),
    (PICK, Reason.TOO_FLAT): leave_object("is too flat to grasp"),
    (PICK, Reason.OBSTRUCTED): move_blocker,
    (PLACE, Reason.OBSTRUCTED): move_blocker,
    (PLACE, Reason.UNREACHABLE): leave_target,
    (PLACE, Reason.NO_SPOT): search_again,
}
"""Any other failure is tried again with another grasp or spot, up to the failure cap."""


def apply_remedy(call: OpenCall, evidence: Evidence) -> None:
    if remedy := REMEDIES.get((call.step.skill, call.reason)):
        remedy(call, evidence)


def may_move_cover(objective: Objective, memory: Memory, max_obstacles: int) -> bool:
    """What hides an object is moved only after a look from elsewhere has failed to show it."""
    tries = memory.tries.get(objective.key)
    return memory.viewpoints > 0 and not (tries and tries.obstacles >= max_obstacles)


def why_set_aside(
    objective: Objective, memory: Memory, max_failures: int
) -> tuple[Outcome, str] | None:
    if objective.impediment == Impediment.HOPELESS:
        return Outcome.BLOCKED, objective.why
    if not objective.object:
        return None
    hindrance = memory.dead_ends.get(objective.key) or memory.unpickable.get(objective.object)
    failures = memory.failures(objective.key)
    if failures < max_failures:
        return (Outcome.BLOCKED, hindrance.why) if hindrance else None
    tries = memory.tries[objective.key]
    # A hindrance does not explain the failures of a skill that it does not hinder.
    if hindrance and any(skill == tries.last_skill for skill, _ in REMEDIES):
        return Outcome.BLOCKED, hindrance.why
    count = f"{failures} failures in a row" if failures > 1 else "1 failure"
    return Outcome.GAVE_UP, f"gave up on {objective.object} after {count}: {tries.last_failure}"


def _until_moved(name: str, why: str, evidence: Evidence) -> Hindrance:
    seen = evidence.scene.visible.get(name) or evidence.before.find(name)
    return Hindrance(why, name, seen.center) if seen else Hindrance(why)
