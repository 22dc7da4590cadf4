"""Carries out a scenario's events in Gazebo: `python -m ...gazebo.events SCENARIO FOLDER`."""

import json
import math
import signal
import subprocess
import sys
import xml.etree.ElementTree as ET
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.gazebo import robot as gazebo_robot
from planner_loop_ros.sim.gazebo.objects import object_model
from planner_loop_ros.sim.gazebo.poses import Poses, watch_poses
from planner_loop_ros.sim.gazebo.world import WORLD, model_names
from planner_loop_ros.sim.scenario import Event, Scenario, SceneObject, load_scenario
from planner_loop_ros.sim.scenario.events import Events

_LIFTED_M, _PLACED_CLEAR_M, _MOVED_M = 0.03, 0.05, 0.002
_ABSENT = np.full(3, 1e3)


def _request(service: str, kind: str, text: str) -> None:
    command = ["gz", "service", "-s", f"/world/{WORLD}/{service}", "--timeout", "30000"]
    types = ["--reqtype", f"gz.msgs.{kind}", "--reptype", "gz.msgs.Boolean"]
    reply = subprocess.run([*command, *types, "--req", text], capture_output=True, text=True)
    if "true" not in reply.stdout:
        raise Fault(f"Gazebo refused {service}: {reply.stdout}{reply.stderr}")


def _fields(values: Iterable[float]) -> str:
    return "{" + " ".join(f"{axis}: {v}" for axis, v in zip("xyzw", values, strict=False)) + "}"


class Director:
    def __init__(self, scenario: Scenario, folder: Path) -> None:
        """`folder` is for the meshes and textures of the objects that are added."""
        self._folder = folder
        self._items = {item.name: item for item in scenario.every_object()}
        self._models = model_names(scenario)
        self._fixtures = [part.vertices for parts in scenario.fixtures().values() for part in parts]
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
        if event.add:
            self._add(event.additions()[count])
            return
        name = event.move or event.remove
        if self.centre(name) is _ABSENT:
            return
        self._carried.discard(name)
        model = self._models[name]
        if event.to is None:
            _request("remove", "Entity", f'name: "{model}" type: MODEL')
        else:
            item = self._items[name]
            centre = item.centre_above(event.to, self._parts_there(name))
            pose = f"position {_fields(centre)} orientation {_fields(item.rotation.as_quat())}"
            _request("set_pose", "Pose", f'name: "{model}" {pose}')
        print(f"{'moved' if event.move else 'removed'} {name}", flush=True)

    def _parts_there(self, but: str) -> list[Array]:
        return self._fixtures + [
            part
            for name, model in self._models.items()
            if name != but and model in self._poses.entries
            for part in self._items[name].parts_at(self.centre(name), self._poses.rotation(model))
        ]

    def _add(self, item: SceneObject) -> None:
        x, y = item.at or self.centre(item.on_top_of)[:2]
        sdf = ET.Element("sdf", version="1.9")
        centre = item.centre_above((x, y), self._parts_there(item.name))
        sdf.append(object_model(self._models[item.name], item, centre, self._folder))
        _request("create", "EntityFactory", f"sdf: {json.dumps(ET.tostring(sdf, 'unicode'))}")
        print(f"added {item.name}", flush=True)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(watch_poses()) as stream:
        director = Director(load_scenario(Path(sys.argv[1])), Path(sys.argv[2]))
        for poses in stream:
            director.update(poses)


if __name__ == "__main__":
    main()
