"""Gazebo's own poses, for events, tests and benchmarks. They never enter the ROS graph."""

import json
import math
import subprocess
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.gazebo.world import WORLD, model_names
from planner_loop_ros.sim.scenario import Scenario

_AT_REST_M, _AT_REST_S = 0.002, 0.5
_HAND_CLEAR_M = 0.02
"""From an object's convex hull, to the fingers' roots and to the studs at their tips."""


@dataclass(frozen=True)
class Poses:
    """Of every model that can move, and of the robot's links, by Gazebo's names."""

    sim_seconds: float
    entries: dict[str, dict[str, dict[str, float]]]

    def position(self, name: str) -> Array:
        # Protobuf leaves out what is zero.
        return np.array([self.entries[name]["position"].get(axis, 0.0) for axis in "xyz"])

    def rotation(self, name: str) -> Rotation:
        return Rotation.from_quat([self.entries[name]["orientation"].get(x, 0.0) for x in "xyzw"])


def watch_poses(environment: Mapping[str, str] | None = None) -> Generator[Poses, None, None]:
    """Close the iterator to stop listening."""
    command = ["gz", "topic", "-e", "--json-output", "-t", f"/world/{WORLD}/dynamic_pose/info"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as listener:
        try:
            for line in listener.stdout or ():
                message = json.loads(line)
                stamp = message["header"]["stamp"]
                yield Poses(
                    int(stamp.get("sec", 0)) + 1e-9 * stamp.get("nsec", 0),
                    {entry["name"]: entry for entry in message["pose"]},
                )
        finally:
            listener.kill()
    raise Fault("`gz topic` has stopped reporting poses")


def moving(stream: Iterator[Poses], models: Iterable[str]) -> tuple[set[str], Poses]:
    """Watches for a moment; returns those of `models` that moved, and the poses at the end."""
    first = next(stream)
    last = next(poses for poses in stream if poses.sim_seconds > first.sim_seconds + _AT_REST_S)
    there = first.entries.keys() & last.entries.keys() & set(models)
    return {m for m in there if math.dist(first.position(m), last.position(m)) > _AT_REST_M}, last


def not_cleared(scenario: Scenario, environment: Mapping[str, str]) -> dict[str, Array]:
    """Where those objects are that do not rest in a place, clear of the fingers."""
    models = model_names(scenario)
    with closing(watch_poses(environment)) as stream:
        unsettled, poses = moving(stream, models.values())
    links = poses.entries.keys() - models.values()
    fingers = np.array([poses.position(name) for name in links if "finger" in name])
    left = {}
    for item in scenario.every_object():
        if (model := models[item.name]) not in poses.entries:
            continue
        at = poses.position(model)
        planes = ConvexHull(poses.rotation(model).apply(item.body.corners) + at).equations
        if not (
            at[2] > 0
            and any(place.contains(*at[:2]) for place in scenario.places.values())
            and model not in unsettled
            and (fingers @ planes[:, :3].T + planes[:, 3]).max(axis=1).min() > _HAND_CLEAR_M
        ):
            left[item.name] = at
    return left
