"""The real loop with one part taken out. None of these is a setting of the product."""

from dataclasses import replace

from bench.timed_episode import TimedEpisode
from planner_loop_ros.core.calls import PICK, PLACE, Call, Reason, Result, Step
from planner_loop_ros.core.choice import End
from planner_loop_ros.core.goals.goal import Goal
from planner_loop_ros.core.goals.grounding import Grounding
from planner_loop_ros.core.goals.verdict import Judgment, Verdict
from planner_loop_ros.core.guard import Guard
from planner_loop_ros.core.loop import Loop
from planner_loop_ros.core.outcome import Ending, Outcome
from planner_loop_ros.core.ports import Ports
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.perception.eyes import CameraEyes, Capture


def whole_loop(episode: TimedEpisode, ports: Ports, loop: type[Loop] = Loop) -> Ending:
    settings = episode.settings
    return loop(ports, settings, settings.budget, settings.recovery, episode.memory).run()


def stale_looks(episode: TimedEpisode, ports: Ports) -> Ending:
    """The planner takes the newest frame of a 1 Hz timer, even one from during the last motion."""
    cell, unused = episode.cell, []

    def on_tick() -> None:
        if round(cell.time_s, 3) % 1 == 0:
            unused[:] = [episode.snapshot()]

    def newest(_: float) -> Capture:
        while not unused:
            cell.advance()
        capture = unused.pop()
        # Going by arrival, not by capture stamp.
        return replace(capture, frame=replace(capture.frame, stamp_s=cell.time_s))

    cell.on_tick, unused[:] = on_tick, [episode.snapshot()]
    episode.eyes = CameraEyes(newest, episode.settings, episode.settings.perception)
    return whole_loop(episode, replace(ports, eyes=episode.eyes))


class _BlindRetries:
    def __init__(self, episode: TimedEpisode) -> None:
        self._episode = episode
        self._first_seen: dict[str, SeenObject] = {}

    def call(self, call: Call, look: Look) -> Result:
        name = call.step.object
        if call.step.skill == PICK:
            first = self._first_seen.setdefault(name, look.find(name))
            look = replace(look, objects=tuple(first if o.id == name else o for o in look.objects))
        result = self._episode.call(replace(call, attempt=0) if name else call, look)
        if call.step.skill == PLACE and result.reason == Reason.OK:
            self._first_seen.pop(name, None)
        return result


def blind_retries(episode: TimedEpisode, ports: Ports) -> Ending:
    """Until an object is placed, each retry repeats the first grasp, at the first position."""
    return whole_loop(episode, replace(ports, skills=_BlindRetries(episode)))


class _Unchecked(Loop):
    def _advance(self, goal: Goal, grounding: Grounding, verdict: Verdict) -> End | None:
        scene = grounding.scene
        left = any(each.truth == Judgment.UNMET for each in grounding.objectives)
        new = any(not self._memory.objects.known[name].real for name in scene.visible)
        return None if left or new else End(Outcome.DONE, "the planner sees nothing to move")


def no_goal_checker(episode: TimedEpisode, ports: Ports) -> Ending:
    """The task is done as soon as the planner sees nothing left to move."""
    episode.answer = lambda: Verdict(())
    return whole_loop(episode, ports, _Unchecked)


class _NoGuard(Guard):
    is_circling = False

    def is_repeat(self, step: Step) -> bool:
        return False


def no_guard(episode: TimedEpisode, ports: Ports) -> Ending:
    episode.memory.guard = _NoGuard()
    return whole_loop(episode, ports)
