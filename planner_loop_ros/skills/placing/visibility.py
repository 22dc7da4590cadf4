"""Whether the camera will still see everything once the load is down. Unseen is not done."""

import numpy as np

from planner_loop_ros.core.world import Look
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.grip import Grip


def hides_or_is_hidden(centers: Array, floor_z: float, grip: Grip, look: Look) -> Array:
    """For each (x, y) that the load could stand at."""
    hidden = np.zeros(len(centers), bool)
    if look.camera_at is None:
        return hidden
    camera = np.array(look.camera_at)
    load = np.column_stack([centers, np.full(len(centers), floor_z + grip.size[2])])
    for seen in look.objects:
        other = np.array([[*seen.center[:2], seen.top]])
        if seen.top > floor_z + grip.size[2]:
            hidden |= _screens(other, np.mean(seen.size[:2]) / 2, load, camera)
        else:
            hidden |= _screens(load, np.mean(grip.size[:2]) / 2, other, camera)
    return hidden


def _screens(tall: Array, radius_m: float, low: Array, camera: Array) -> Array:
    """Whether the line from `low` to the camera passes through the post whose top is `tall`."""
    way = (camera - low)[:, :2] * ((tall - low)[:, 2:] / (camera - low)[:, 2:])
    to_post = (tall - low)[:, :2]
    along = ((to_post * way).sum(axis=1) / ((way**2).sum(axis=1) + 1e-12)).clip(0, 1)
    return np.linalg.norm(to_post - along[:, None] * way, axis=1) < radius_m
