"""A user's skill: its own two rules, inside those that no skill may break."""

from planner_loop_ros.core.calls import Reason, Step
from planner_loop_ros.core.evidence import Evidence
from planner_loop_ros.core.memory import OpenCall
from planner_loop_ros.core.ports import ExtraSkill
from planner_loop_ros.core.situation import Situation
from planner_loop_ros.core.skill_rules import SkillRules, not_in_view


class PluginRules(SkillRules):
    def __init__(self, plugin: ExtraSkill) -> None:
        self._plugin = plugin

    def refusal(self, step: Step, situation: Situation) -> str:
        name, target = step.object, step.target
        if name and (why := not_in_view(name, situation) or situation.agenda.off_limits(name)):
            return why
        if target and situation.scene.is_object(target) and (why := not_in_view(target, situation)):
            return why
        return self._plugin.refusal(step, situation.look)

    def failure(self, call: OpenCall, evidence: Evidence) -> str:
        if why := self._plugin.failure(call.step, evidence.before, evidence.look):
            return why
        return "" if call.reason in (Reason.OK, Reason.UNKNOWN) else "the skill reports a failure"
