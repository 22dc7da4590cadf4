"""Baseline (a): one look, one plan, no checks."""

from dataclasses import replace

from bench.runners.jobs import believed, jobs
from planner_loop_ros.core.calls import PICK, PLACE, Call, Step
from planner_loop_ros.core.outcome import Ending, Outcome
from planner_loop_ros.core.ports import Ports
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.scene import distance_xy
from planner_loop_ros.core.world.space import Space
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.skills.footprints import from_above, turned
from planner_loop_ros.skills.grip import Grip
from planner_loop_ros.skills.placing.spots import RELEASE_GAP_M


def open_loop(episode: Episode, ports: Ports) -> Ending:
    goal, look = ports.understand(episode.scenario.task), believed(ports.eyes.look())
    left, calls = jobs(goal, look, episode.settings), 0
    look = replace(look, space=Space())  # It keeps its own books of where things are.
    while left:
        ready = [name for name, target in left.items() if target not in left]
        seen = min(map(look.find, ready), key=lambda each: distance_xy(each.center, look.tool_at))
        ports.skills.call(Call(str(calls), Step(PICK, seen.id)), look)
        grip, step = episode.store.grip, Step(PLACE, seen.id, left.pop(seen.id))
        ports.skills.call(Call(str(calls + 1), step, held=seen), look)
        calls += 2
        if grip and episode.runner.aim is not None:
            look = _as_planned(look, seen, grip, from_above(episode.runner.aim))
    return Ending(Outcome.DONE, "the plan has run", calls)


def _as_planned(look: Look, seen: SeenObject, grip: Grip, aim: Array) -> Look:
    """The desk as it would be if the object stood where the place aimed it."""
    x, y = aim[:2] + turned(*grip.center[:2], aim[3])
    center = (x, y, aim[2] + grip.center[2] - RELEASE_GAP_M)
    moved = replace(seen, center=center, yaw=aim[3] + grip.yaw, points=seen.points[:0])
    objects = tuple(moved if each is seen else each for each in look.objects)
    return replace(look, objects=objects, tool_at=center)
