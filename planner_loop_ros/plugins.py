"""Users' own planners and skills, named in parameters as `module:object`."""

import pkgutil
from typing import Any, Protocol

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.ports import Planner, SkillRules
from planner_loop_ros.planning.symbolic import SymbolicPlanner
from planner_loop_ros.settings import Settings
from planner_loop_ros.skills.context import SkillContext


class SkillPlugin(SkillRules, Protocol):
    def perform(self, context: SkillContext) -> str:
        """Runs in the skills node. Returns what is true afterwards, or raises `SkillFailed`."""


def _load(name: str, key: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise BadInput(f"{key} is '{name}', which cannot be loaded: {error}") from None


def skill_plugins(settings: Settings) -> dict[str, SkillPlugin]:
    return {skill: _load(name, f"plugins.{skill}")() for skill, name in settings.plugins.items()}


def make_planner(settings: Settings) -> Planner:
    if settings.planner.kind.lower() == "symbolic":
        return SymbolicPlanner()
    return _load(settings.planner.kind, "planner.kind")()
