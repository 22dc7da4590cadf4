"""Adds, moves and removes a scenario's objects in a running Gazebo."""

import json
import subprocess
import xml.etree.ElementTree as ET
from collections.abc import Iterable
from pathlib import Path

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.core.world.layout import Vec2, Vec3
from planner_loop_ros.sim.gazebo.objects import object_model
from planner_loop_ros.sim.gazebo.poses import Poses
from planner_loop_ros.sim.gazebo.world import WORLD, model_names
from planner_loop_ros.sim.scenario import Scenario, SceneObject


class WorldEditor:
    def __init__(self, scenario: Scenario, folder: Path) -> None:
        """`folder` is for the meshes and textures of the objects that are added."""
        self._folder, self._models = folder, model_names(scenario)
        self._items = scenario.every_object()
        self._fixtures = [part.vertices for parts in scenario.fixtures().values() for part in parts]

    def add(self, item: SceneObject, poses: Poses) -> None:
        x, y = item.at or poses.position(self._models[item.on_top_of])[:2]
        sdf, centre = ET.Element("sdf", version="1.9"), self._centre(item, (x, y), poses)
        sdf.append(object_model(self._models[item.name], item, centre, self._folder))
        _request("create", "EntityFactory", f"sdf: {json.dumps(ET.tostring(sdf, 'unicode'))}")

    def move(self, item: SceneObject, to: Vec2, poses: Poses) -> None:
        position, turn = _fields(self._centre(item, to, poses)), _fields(item.rotation.as_quat())
        name = self._models[item.name]
        _request("set_pose", "Pose", f'name: "{name}" position {position} orientation {turn}')

    def remove(self, item: SceneObject) -> None:
        _request("remove", "Entity", f'name: "{self._models[item.name]}" type: MODEL')

    def _centre(self, item: SceneObject, at: Vec2, poses: Poses) -> Vec3:
        parts = list(self._fixtures)
        for other in self._items:
            if other.name != item.name and (model := self._models[other.name]) in poses.entries:
                parts += other.parts_at(poses.position(model), poses.rotation(model))
        return item.centre_above(at, parts)


def _fields(values: Iterable[float]) -> str:
    return "{" + " ".join(f"{axis}: {v}" for axis, v in zip("xyzw", values, strict=False)) + "}"


def _request(service: str, kind: str, text: str) -> None:
    command = ["gz", "service", "-s", f"/world/{WORLD}/{service}", "--timeout", "30000"]
    types = ["--reqtype", f"gz.msgs.{kind}", "--reptype", "gz.msgs.Boolean"]
    reply = subprocess.run([*command, *types, "--req", text], capture_output=True, text=True)
    if "true" not in reply.stdout:
        raise Fault(f"Gazebo refused {service}: {reply.stdout}{reply.stderr}")
