"""Users' own planners and skills, named in parameters as `module:object`."""

from collections.abc import Callable, Iterable
from typing import Protocol

from planner_loop_ros.config.named_object import load_named
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.ports import ExtraSkill, Planner, Recorder
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.perception.camera.frame_codec import color_jpeg
from planner_loop_ros.planning.llm.chat import Chat
from planner_loop_ros.planning.llm.endpoint import Endpoint
from planner_loop_ros.planning.llm.planner import LlmPlanner
from planner_loop_ros.planning.llm.translation import TaskReader
from planner_loop_ros.planning.symbolic import SymbolicPlanner
from planner_loop_ros.skills.context import SkillContext


class SkillPlugin(ExtraSkill, Protocol):
    def perform(self, context: SkillContext) -> str:
        """Runs in the skills node. Returns what is true afterwards, or raises `SkillFailed`."""


def skill_plugins(settings: Settings) -> dict[str, SkillPlugin]:
    return {
        skill: load_named(name, f"plugins.{skill}")() for skill, name in settings.plugins.items()
    }


class Planning:
    """What `planner.kind` names."""

    def __init__(self, settings: Settings, read_joints: Callable[[], Iterable[float]]) -> None:
        self._settings, self._read_joints = settings, read_joints
        kind = settings.planner.kind
        self._endpoint = Endpoint(settings.llm) if kind.lower() == "llm" else None
        built_in = kind.lower() in ("symbolic", "llm")
        self._planner: Planner = (
            SymbolicPlanner() if built_in else load_named(kind, "planner.kind")()
        )

    def for_run(
        self, stop: Stop, recorder: Recorder, save: Callable[[], None]
    ) -> tuple[TaskReader, Planner]:
        if self._endpoint is None:
            return TaskReader(self._settings), self._planner
        chat = Chat(self._endpoint, stop, recorder, save)
        return TaskReader(self._settings, chat), LlmPlanner(chat, self._joints, color_jpeg)

    def _joints(self) -> dict[str, float]:
        return dict(zip(self._settings.arm.joints, self._read_joints(), strict=True))
