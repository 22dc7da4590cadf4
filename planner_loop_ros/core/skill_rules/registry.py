"""Every skill's rules, by its name."""

from collections.abc import Iterable, Mapping

from planner_loop_ros.core.calls import LOOK, PICK, PLACE, Step
from planner_loop_ros.core.declared import suggest
from planner_loop_ros.core.evidence import Evidence
from planner_loop_ros.core.memory import OpenCall
from planner_loop_ros.core.ports import ExtraSkill
from planner_loop_ros.core.situation import Situation
from planner_loop_ros.core.skill_rules import SkillRules
from planner_loop_ros.core.skill_rules.look import LookRules
from planner_loop_ros.core.skill_rules.pick import PickRules
from planner_loop_ros.core.skill_rules.place import PlaceRules
from planner_loop_ros.core.skill_rules.plugin import PluginRules

BUILT_IN: Mapping[str, SkillRules] = {PICK: PickRules(), PLACE: PlaceRules(), LOOK: LookRules()}


class SkillRegistry:
    def __init__(self, extra_skills: Mapping[str, ExtraSkill]) -> None:
        self._rules = dict(BUILT_IN)
        for name, plugin in extra_skills.items():
            self._rules.setdefault(name, PluginRules(plugin))

    def rules(self, step: Step) -> SkillRules:
        return self._rules.get(step.skill) or _UnknownSkill(self._rules)


class _UnknownSkill(SkillRules):
    """A planner made it up, or a task was resumed without its plugin."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = tuple(known)

    def refusal(self, step: Step, situation: Situation) -> str:
        return f"there is no skill {step.skill!r:.60}; {suggest(step.skill, self._known)}"

    def failure(self, call: OpenCall, evidence: Evidence) -> str:
        return "unknown skill"
