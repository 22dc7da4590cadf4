"""Where to put a held object down, best first."""

from collections.abc import Sequence

import numpy as np

from planner_loop_ros.core.world import SeenObject
from planner_loop_ros.core.world.layout import Area, Layout
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.effort import Effort
from planner_loop_ros.skills.footprints import Hand, clearances, turned, under
from planner_loop_ros.skills.load import Load

RELEASE_GAP_M = 0.003
_MIN_CLEARANCE_M, _AMPLE_CLEARANCE_M, _ROOMY_M = 0.003, 0.016, 0.05
_LEVEL_M = 0.002
_GRID = 18
_COST_PER_RAD = 0.15
_MOST_SPOTS = 24


def _grid(area: Area, half: Array) -> Array:
    """Centres that keep a box of these half extents inside the area."""
    room = np.array(area.size) / 2 - half
    if (room < 0).any():
        return np.empty((0, 2))
    x, y = (np.linspace(-r, r, 2 * min(_GRID // 2, int(r / 0.008)) + 1) * (r > 0.008) for r in room)
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2) + area.at


def _free_poses(
    area: Area, z: float, grip: Load, hand: Hand, opening_m: float, solids: Sequence[Solid]
) -> tuple[Array, Array, Array]:
    """Tool poses inside the area, the object's centre for each, and the clearance there."""
    poses, centers, edges = [], [], []
    for quarter in (0, 1):
        half = np.array(grip.size[:2])[:: 1 - 2 * quarter] / 2
        grid = _grid(area, half)
        # A round object may face any way, so it is the hand that is set square.
        yaw = quarter * np.pi / 2 + grip.round * grip.yaw
        poses.append(grip.poses_for(grid, z + RELEASE_GAP_M, yaw))
        centers.append(grid)
        edges.append((np.array(area.size) / 2 - half - np.abs(grid - area.at)).min(axis=1))
    pose, center, edge = np.vstack(poses), np.vstack(centers), np.concatenate(edges)
    near = [s for s in solids if area.contains(*s.center[:2], 0.15 + max(s.size[:2]))]
    gap = clearances(pose, [grip.part, *hand.parts(opening_m)], near).min(axis=1, initial=1.0)
    free = gap >= _MIN_CLEARANCE_M
    return pose[free], center[free], np.minimum(gap, edge)[free]


def spots_in(
    place: Area,
    layout: Layout,
    grip: Load,
    hand: Hand,
    opening_m: float,
    solids: Sequence[Solid],
    effort: Effort,
) -> Array:
    """Clear of the edges and neighbours, and packed from the nearest corner to leave room."""
    poses, centers, gap = _free_poses(place, layout.desk.z, grip, hand, opening_m, solids)
    # Swinging about the base takes longest, so the corner is the one least far round it.
    corners = place.at + np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]) * place.size / 2
    nearness = corners @ layout.desk.at / np.linalg.norm(corners, axis=1).clip(1e-6)
    packing = np.abs(centers - corners[nearness.argmax()]).sum(axis=1) / 2
    # A place that only takes one such object gains nothing from packing: aim for its middle.
    roomy = max(place.size) > 2 * grip.size[0] + 4 * _AMPLE_CLEARANCE_M
    cost = packing - 30 * np.minimum(gap, _AMPLE_CLEARANCE_M if roomy else 1.0)
    cost += _COST_PER_RAD * effort(poses)
    return poses[np.argsort(cost)[:_MOST_SPOTS]]


def spots_on_desk(
    near: Array,
    layout: Layout,
    grip: Load,
    hand: Hand,
    opening_m: float,
    solids: Sequence[Solid],
    keep_out: Sequence[Area],
) -> Array:
    """Close to `near`, outside the places, with room to pick both it and its neighbours later."""
    desk = layout.desk
    low = np.maximum(near - 0.25, np.subtract(desk.at, np.divide(desk.size, 2)))
    high = np.minimum(near + 0.25, np.add(desk.at, np.divide(desk.size, 2)))
    around = Area(tuple((low + high) / 2), tuple(high - low)) if (high - low > 0.2).all() else desk
    zones = [
        Solid("", (*area.at, desk.z), (*area.size, 2 * RELEASE_GAP_M + 0.002))
        for area in (*layout.places.values(), *layout.no_pick.values(), *keep_out)
    ]
    poses, centers, gap = _free_poses(around, desk.z, grip, hand, opening_m, [*solids, *zones])
    cost = np.linalg.norm(centers - near, axis=1) - 10 * np.minimum(gap, _ROOMY_M)
    return poses[np.argsort(cost)[: 3 * _MOST_SPOTS : 3]]


def spots_on(
    base: SeenObject,
    grip: Load,
    hand: Hand,
    opening_m: float,
    solids: Sequence[Solid],
    effort: Effort,
) -> Array:
    """Centred on the object and square to it; lowered into it if it is hollow."""
    center = np.array([base.center[:2]])
    parts = [grip.part, *hand.parts(opening_m)]
    poses = np.vstack(
        [grip.poses_for(center, base.top + RELEASE_GAP_M, base.yaw + q * np.pi / 2) for q in (0, 1)]
    )
    # Lengthwise on a long base is steadiest; otherwise either way round will do.
    if any(size[0] < 1.2 * size[1] for size in (base.size, grip.size)):
        poses = poses[np.argsort(effort(poses))]
    if base.shape != "block" and len(base.points):
        points = base.points.astype(float)
        for pose in poses:
            if not len(under(grip.part, pose, points, 0.003)):
                continue
            pose[2] = RELEASE_GAP_M + max(
                under(part, pose, points, 0.003)[:, 2].max(initial=base.bottom) + part.drop_m
                for part in parts
            )
    # What is under the base cannot be in the way of what goes on top of it.
    others = [s for s in solids if s.name != base.id and s.top > base.bottom + RELEASE_GAP_M]
    # A neighbour that is level with the base is not in the way, however the two were measured.
    gap = clearances(poses + np.array([0, 0, _LEVEL_M, 0]), parts, others).min(axis=1, initial=1.0)
    return poses[gap > 0]


def half_turned(pose: Array, grip: Load | None) -> Array:
    """The other pose that a symmetric gripper offers, with the object at the same spot."""
    offset = turned(*grip.center[:2], pose[3]) if grip else np.zeros(2)
    return np.array([*(pose[:2] + 2 * offset), pose[2], pose[3] + np.pi])
