"""Carries out a scenario's events in Gazebo: `python -m ...gazebo.events SCENARIO FOLDER`."""

import math
import signal
import sys
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.gazebo import robot as gazebo_robot
from planner_loop_ros.sim.gazebo.editor import WorldEditor
from planner_loop_ros.sim.gazebo.poses import Poses, watch_poses
from planner_loop_ros.sim.gazebo.world import model_names
from planner_loop_ros.sim.scenario import Event, Scenario, SceneObject, load_scenario
from planner_loop_ros.sim.scenario.events import Events

_LIFTED_M, _PLACED_CLEAR_M, _MOVED_M = 0.03, 0.05, 0.002
_ABSENT = np.full(3, 1e3)


class Director:
    def __init__(self, scenario: Scenario, folder: Path) -> None:
        self._editor = WorldEditor(scenario, folder)
        self._items = {item.name: item for item in scenario.every_object()}
        self._models = model_names(scenario)
        self._fingers = gazebo_robot.finger_links(gazebo_robot.load_robot(scenario))
        self._reach = np.array([0, 0, gazebo_robot.sources(scenario)["finger_reach_m"]])
        self._fingertips, self._poses = np.zeros(3), Poses(0.0, {})
        self._events = Events(scenario.events, self, self._fingertips, self._fire)
        self._parked_at: Array | None = None
        self._first_motion_s: float | None = None
        self._resting_z: dict[str, float] = {}
        self._carried: set[str] = set()

    def centre(self, name: str) -> Array:
        model = self._models[name]
        return self._poses.position(model) if model in self._poses.entries else _ABSENT

    def update(self, poses: Poses) -> None:
        self._poses = poses
        tips = [poses.position(n) + poses.rotation(n).apply(self._reach) for n in self._fingers]
        self._fingertips[:] = np.mean(tips, axis=0)
        if self._parked_at is None:
            self._parked_at = self._fingertips.copy()
        if self._first_motion_s is None and math.dist(self._parked_at, self._fingertips) > _MOVED_M:
            self._first_motion_s = poses.sim_seconds
        for item in self._items.values():
            self._follow(item)
        start_s = self._first_motion_s
        self._events.update(None if start_s is None else poses.sim_seconds - start_s)

    def _follow(self, item: SceneObject) -> None:
        """Only the hand raises an object, so one that rises beside the fingertips is held."""
        name, centre = item.name, self.centre(item.name)
        if math.dist(centre, self._fingertips) > max(item.size) / 2 + _PLACED_CLEAR_M:
            self._resting_z[name] = centre[2]
            if name in self._carried:
                self._carried.remove(name)
                self._events.cue("placed", name)
        elif name not in self._carried and (
            centre[2] > self._resting_z.setdefault(name, centre[2]) + _LIFTED_M
        ):
            self._carried.add(name)
            self._events.cue("lifted", name)

    def _fire(self, event: Event, count: int) -> None:
        name = event.move or event.remove
        if event.add:
            item = event.additions()[count]
            if item.at or self.centre(item.on_top_of) is not _ABSENT:
                self._editor.add(item, self._poses)
                print(f"added {item.name}", flush=True)
        elif self.centre(name) is not _ABSENT:
            self._carried.discard(name)
            if event.to is None:
                self._editor.remove(self._items[name])
            else:
                self._editor.move(self._items[name], event.to, self._poses)
            print(f"{'moved' if event.move else 'removed'} {name}", flush=True)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(watch_poses()) as stream:
        director = Director(load_scenario(Path(sys.argv[1])), Path(sys.argv[2]))
        for poses in stream:
            director.update(poses)


if __name__ == "__main__":
    main()
