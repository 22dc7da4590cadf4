"""Settles each call against the gripper and the next look. The skill's word is never enough."""

from planner_loop_ros.core.evidence import Evidence
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.skill_rules.pick import check_load
from planner_loop_ros.core.skill_rules.registry import SkillRegistry
from planner_loop_ros.core.world.grip import GripState


def check_steps(evidence: Evidence, skills: SkillRegistry) -> GripState:
    """Writes what one new look shows about earlier calls into the memory and `evidence.checks`."""
    memory = evidence.memory
    memory.follow_merges(evidence.look.merged)
    _adopt_load(evidence)
    memory.forget_moved(evidence.scene.visible)
    for earlier in list(memory.unverified.values()):
        skills.rules(earlier.step).check_again(earlier, evidence)
    memory.settled = [each.step.object for each in evidence.checks if each.truth == Judgment.MET]
    hidden = (missing.last_seen for missing in evidence.before.missing if missing.hidden)
    memory.settled += [was.id for was in hidden if evidence.is_unmoved(was)]
    call, memory.pending = memory.pending, None
    if call:
        skills.rules(call.step).check(call, evidence)
    return check_load(evidence)


def _adopt_load(evidence: Evidence) -> None:
    """What the lift is seen to have taken is what is held, whatever was meant."""
    memory, lifted = evidence.memory, evidence.scene.missing.get(evidence.look.load.object)
    if lifted and not lifted.hidden and lifted.last_seen.id in memory.objects.known:
        memory.grasped = lifted.last_seen
