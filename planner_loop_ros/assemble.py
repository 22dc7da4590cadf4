"""From settings to a wired loop and skill runner, for the nodes and for `Episode` alike.

The goal checker's part is in `assemble_checker`, since its node must import no planner.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from planner_loop_ros.config.plugins import Planning, skill_plugins
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.calls import Call, Result
from planner_loop_ros.core.goals.verdict import Question, Verdict
from planner_loop_ros.core.loop import Loop
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.ports import Ports, Progress, Recorder
from planner_loop_ros.core.skill_rules.registry import SkillRegistry
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.core.world import Look
from planner_loop_ros.motion.planner import MotionPlanner
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.perception.eyes import Camera, CameraEyes
from planner_loop_ros.perception.naming.detector import load_detector
from planner_loop_ros.planning.llm.translation import TaskReader
from planner_loop_ros.skills.drivers import Drivers
from planner_loop_ros.skills.runner import SkillRunner
from planner_loop_ros.skills.store import SkillStore


def build_runner(
    settings: Settings, robot: Robot, planner: MotionPlanner, drivers: Drivers, store: SkillStore
) -> SkillRunner:
    plugins = {name: plugin.perform for name, plugin in skill_plugins(settings).items()}
    return SkillRunner(settings, robot, planner, drivers, store, plugins)


class LoopParts:
    """What outlasts a task. Made at start-up, so that a wrong setting is refused then."""

    def __init__(self, settings: Settings, read_joints: Callable[[], Iterable[float]]) -> None:
        self.settings = settings
        self.planning = Planning(settings, read_joints)
        self.plugins = skill_plugins(settings)
        self.detector = load_detector(settings.perception.detector_model)


class TaskAssembly(ABC):
    """One task's loop. It is also that loop's skills and checker ports, so that both observers
    learn of each motion. A subclass says how the skills and the checker are reached.
    """

    def __init__(self, parts: LoopParts, camera: Camera, stop: Stop) -> None:
        self._parts, self.settings, self.stop = parts, parts.settings, stop
        settings, interval_s = parts.settings, 1 / parts.settings.camera.max_rate_hz
        self.eyes = CameraEyes(camera, settings, settings.perception, parts.detector, interval_s)
        self.reader: TaskReader | None = None
        """What read the task's text, once there are ports."""
        self._registry = SkillRegistry(parts.plugins)
        self._loop: Loop | None = None
        self._motion_ended_s, self._disturbed = 0.0, True

    @abstractmethod
    def _perform(self, call: Call, look: Look) -> Result: ...

    @abstractmethod
    def _ask(self, question: Question, motion_ended_s: float, disturbed: bool) -> None: ...

    @abstractmethod
    def answer(self) -> Verdict: ...

    def call(self, call: Call, look: Look) -> Result:
        result = self._perform(call, look)
        self._motion_ended_s = max(self._motion_ended_s, result.motion_ended_s)
        self._disturbed = self._registry.rules(call.step).disturbs_desk
        self.eyes.after_motion(self._motion_ended_s, self._disturbed)
        return result

    def ask(self, question: Question) -> None:
        self._ask(question, self._motion_ended_s, self._disturbed)
        self._disturbed = False

    def save(self) -> None:
        """Stores the time spent, so that a crash in a long wait does not give it back."""
        if self._loop:
            self._loop.save()

    def ports(
        self, progress: Callable[[Progress], None], recorder: Recorder | None = None
    ) -> Ports:
        recorder = recorder or _NoRecord()
        self.reader, planner = self._parts.planning.for_run(self.stop, recorder, self.save)
        return Ports(
            *(self.reader.understand, self.eyes, self, self, planner, recorder),
            *(self.stop, progress, self._parts.plugins),
        )

    def loop(self, ports: Ports, memory: Memory) -> Loop:
        settings = self.settings
        self._loop = Loop(ports, settings, settings.budget, settings.recovery, memory)
        return self._loop


class _NoRecord:
    def record(self, kind: str, data: object, frame: bytes = b"") -> None:
        pass

    def commit(self, memory: Memory) -> None:
        pass
