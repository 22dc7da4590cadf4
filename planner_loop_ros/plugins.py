"""Users' own planners and skills, named in parameters as `module:object`."""

from typing import Protocol

from planner_loop_ros.core.ports import Planner, SkillRules
from planner_loop_ros.named_object import load_named
from planner_loop_ros.planning.symbolic import SymbolicPlanner
from planner_loop_ros.settings import Settings
from planner_loop_ros.skills.context import SkillContext


class SkillPlugin(SkillRules, Protocol):
    def perform(self, context: SkillContext) -> str:
        """Runs in the skills node. Returns what is true afterwards, or raises `SkillFailed`."""


def skill_plugins(settings: Settings) -> dict[str, SkillPlugin]:
    return {
        skill: load_named(name, f"plugins.{skill}")() for skill, name in settings.plugins.items()
    }


def make_planner(settings: Settings) -> Planner:
    if settings.planner.kind.lower() == "symbolic":
        return SymbolicPlanner()
    return load_named(settings.planner.kind, "planner.kind")()
