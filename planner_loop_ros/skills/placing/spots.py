"""Where to put a held object down, best first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.layout import Area, Layout, Place
from planner_loop_ros.core.world.space import Region
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.skills.effort import Effort
from planner_loop_ros.skills.footprints import Hand, Part, clearances, over, tool_pose
from planner_loop_ros.skills.grip import Grip
from planner_loop_ros.skills.heights import Heights
from planner_loop_ros.skills.placing.visibility import hides_or_is_hidden
from planner_loop_ros.skills.sweep import load_is_clear

RELEASE_GAP_M = 0.003
_MIN_CLEARANCE_M, _AMPLE_CLEARANCE_M, _ROOMY_M = 0.003, 0.012, 0.05
_LEVEL_M = 0.002
_GRID, _GRID_STEP_M = 18, 0.008
_SQUARE, _ANY_WAY = (0.0, np.pi / 2), tuple(np.arange(6) * np.pi / 6)
_HAND_REACH_M, _NEAR_M, _LEAST_AREA_M = 0.15, 0.25, 0.2
_OBLONG = 1.2
_OTHER_SPOT_M, _OTHER_TURN_RAD = 0.04, 0.5
_UNEVEN_M, _BORNE_SHARE = 0.004, 0.9
_OVER_RIM_M, _FROM_RIM_M, _FALL_M, _UPRIGHT_FALL_M = 0.012, 0.012, 0.03, 0.008
_COST_PER_RAD, _HIDING_COST, _CLEARANCE_WORTH, _ROOM_WORTH = 0.15, 0.3, 30, 10
_MOST_SPOTS = 24


@dataclass(frozen=True)
class Placing:
    """What is to be put down, and what is in its way."""

    grip: Grip
    hand: Hand
    opening_m: float
    solids: Sequence[Solid]
    heights: Heights
    effort: Effort

    @property
    def parts(self) -> list[Part]:
        return [self.grip.part, *self.hand.parts(self.opening_m)]

    def best(self, poses: Array, costs: Array) -> Array:
        """The cheapest few at which the load and the hand's true shape are clear of the map."""
        chosen, order = [np.empty((0, 4))], np.argsort(costs)
        # Neighbouring spots fail for one reason, so each gets a turn only after the others.
        cells = np.rint(
            poses[order][:, [0, 1, 3]] / (_OTHER_SPOT_M, _OTHER_SPOT_M, _OTHER_TURN_RAD)
        )
        repeats = np.ones(len(order), bool)
        repeats[np.unique(cells, axis=0, return_index=True)[1]] = False
        order = order[np.argsort(repeats, kind="stable")]
        for start in range(0, len(order), _MOST_SPOTS):
            batch = poses[order[start : start + _MOST_SPOTS]]
            tools, sweep = np.array([*map(tool_pose, batch)]), self.hand.sweep
            clear = sweep.hand_gaps_m(self.heights, tools, self.opening_m, _LEVEL_M) > 0
            chosen.append(batch[clear & load_is_clear(self.heights, tools, self.grip.solid)])
            if sum(map(len, chosen)) >= _MOST_SPOTS // 2:
                break
        return np.vstack(chosen)

    def resting_z(self, poses: Array, floor_z: float, parts: Sequence[Part]) -> Array:
        """For each pose, how low the tool can come before one of the parts meets the map."""
        lowest = [np.full(len(poses), floor_z + self.grip.drop_m)]
        for part in parts:
            under = self.heights.under(over(part, poses, 2 * self.heights.cell_m), 1)
            lowest.append(under.max(axis=1) + part.drop_m)
        return np.max(lowest, axis=0) + RELEASE_GAP_M


def _grid(area: Area, half: Array) -> Array:
    """Centres that keep a box of these half extents inside the area."""
    room = np.array(area.size) / 2 - half
    if (room < 0).any():
        return np.empty((0, 2))
    x, y = (
        np.linspace(-r, r, 2 * min(_GRID // 2, int(r / _GRID_STEP_M)) + 1) * (r > _GRID_STEP_M)
        for r in room
    )
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2) + area.at


def _free_poses(
    area: Area,
    z: float,
    placing: Placing,
    solids: Sequence[Solid],
    turns: Sequence[float] = _SQUARE,
) -> tuple[Array, Array, Array]:
    """Tool poses inside the area, the object's centre for each, and the clearance there."""
    grip, poses, centers, edges = placing.grip, [], [], []
    for turn in turns:
        cos, sin = (1, 0) if grip.round else np.abs([np.cos(turn), np.sin(turn)])
        half = np.array([[cos, sin], [sin, cos]]) @ grip.size[:2] / 2
        grid = _grid(area, half)
        # A round object may face any way, so it is the hand that is set square.
        poses.append(grip.poses_for(grid, z + RELEASE_GAP_M, turn + grip.round * grip.yaw))
        centers.append(grid)
        edges.append((np.array(area.size) / 2 - half - np.abs(grid - area.at)).min(axis=1))
    pose, center, edge = np.vstack(poses), np.vstack(centers), np.concatenate(edges)
    near = [s for s in solids if area.contains(*s.center[:2], _HAND_REACH_M + max(s.size[:2]))]
    gap = clearances(pose, placing.parts, near).min(axis=1, initial=1.0)
    free = gap >= _MIN_CLEARANCE_M
    return pose[free], center[free], np.minimum(gap, edge)[free]


def spots_in(place: Place, layout: Layout, look: Look, placing: Placing) -> Array:
    """Clear of the edges and neighbours, and packed from the nearest corner to leave room."""
    floor_z = layout.desk.z
    square = _free_poses(place, floor_z, placing, placing.solids)
    roomy = (square[2] > _AMPLE_CLEARANCE_M / 2).any()
    if roomy and len(poses := _packed(*square, place, layout, look, placing)):
        return poses
    any_way = _free_poses(place, floor_z, placing, placing.solids, _ANY_WAY)
    poses = _packed(*any_way, place, layout, look, placing)
    return poses if len(poses) else _spots_from_above(place, floor_z, placing)


def _packed(
    poses: Array,
    centers: Array,
    gap: Array,
    place: Place,
    layout: Layout,
    look: Look,
    placing: Placing,
) -> Array:
    grip, floor_z = placing.grip, layout.desk.z
    # Swinging about the base takes longest, so the corner is the one least far round it.
    corners = place.at + np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]) * place.size / 2
    nearness = corners @ layout.desk.at / np.linalg.norm(corners, axis=1).clip(1e-6)
    packing = np.abs(centers - corners[nearness.argmax()]).sum(axis=1) / 2
    # A place that only takes one such object gains nothing from packing: aim for its middle.
    roomy = max(place.size) > 2 * min(grip.size[:2]) + 4 * _AMPLE_CLEARANCE_M
    cost = packing - _CLEARANCE_WORTH * np.minimum(gap, _AMPLE_CLEARANCE_M if roomy else 1.0)
    cost += _COST_PER_RAD * placing.effort(poses)
    cost += _HIDING_COST * hides_or_is_hidden(centers, floor_z, grip, look)
    return placing.best(poses, cost)


def _spots_from_above(place: Place, floor_z: float, placing: Placing) -> Array:
    """When the floor has no room for both load and hand: over low things, or from just above.

    The load ends up about within the rim, which keeps it from rolling off.
    """
    grip, highest_z = placing.grip, floor_z + place.rim + _OVER_RIM_M * (place.rim > 0)
    taller = [solid for solid in placing.solids if solid.top > highest_z + grip.size[2] + _FALL_M]
    inside = Area(place.at, (place.size[0] - _FROM_RIM_M, place.size[1] - _FROM_RIM_M))
    poses, _, _ = _free_poses(inside, floor_z, placing, taller, _ANY_WAY)
    lands_z = placing.resting_z(poses, floor_z, [grip.part])
    poses[:, 2] = np.maximum(lands_z, placing.resting_z(poses, floor_z, placing.parts[1:]))
    walls = [Solid("", *wall) for wall in place.walls(floor_z)]
    on_rim = clearances(poses, placing.parts, walls).min(axis=1, initial=1.0) < _MIN_CLEARANCE_M
    over_rim_z = floor_z + place.rim + placing.hand.tip_m + 2 * RELEASE_GAP_M
    poses[on_rim, 2] = np.maximum(poses[on_rim, 2], over_rim_z)
    falls_m, lands_z = poses[:, 2] - lands_z, lands_z - grip.drop_m - RELEASE_GAP_M
    upright = grip.size[2] > min(grip.size[:2])
    fits = (lands_z <= highest_z) & (falls_m <= (_UPRIGHT_FALL_M if upright else _FALL_M))
    fits &= clearances(poses, placing.parts, walls).min(axis=1, initial=1.0) >= _MIN_CLEARANCE_M
    if upright:
        # It would topple off anything that is not level and broad.
        foot = replace(grip.part, half_x=grip.size[0] / 3, half_y=grip.size[1] / 3)
        under_z = placing.heights.under(over(foot, poses, placing.heights.cell_m)).clip(floor_z)
        fits &= np.mean(under_z > lands_z[:, None] - _UNEVEN_M, axis=1) > _BORNE_SHARE
    return placing.best(poses[fits], (falls_m + 2 * lands_z)[fits])


def spots_on_desk(near: Array, layout: Layout, placing: Placing, keep_out: Sequence[Area]) -> Array:
    """Close to `near`, outside the places, with room to pick both it and its neighbours later."""
    desk = layout.desk
    low = np.maximum(near - _NEAR_M, np.subtract(desk.at, np.divide(desk.size, 2)))
    high = np.minimum(near + _NEAR_M, np.add(desk.at, np.divide(desk.size, 2)))
    roomy = (high - low > _LEAST_AREA_M).all()
    around = Area(tuple((low + high) / 2), tuple(high - low)) if roomy else desk
    zones = [
        Solid("", (*area.at, desk.z), (*area.size, 2 * RELEASE_GAP_M + _LEVEL_M))
        for area in (*layout.places.values(), *layout.no_pick.values(), *keep_out)
    ]
    poses, centers, gap = _free_poses(around, desk.z, placing, [*placing.solids, *zones])
    cost = np.linalg.norm(centers - near, axis=1) - _ROOM_WORTH * np.minimum(gap, _ROOMY_M)
    return poses[np.argsort(cost)[: 3 * _MOST_SPOTS : 3]]


def spots_on(base: SeenObject, inside: Region | None, placing: Placing) -> Array:
    """Centred on the object and square to it; lowered into it if it is hollow."""
    grip, center = placing.grip, np.array([inside.area.at if inside else base.center[:2]])
    poses = np.vstack(
        [grip.poses_for(center, base.top + RELEASE_GAP_M, base.yaw + turn) for turn in _SQUARE]
    )
    # Lengthwise on a long base is steadiest; otherwise either way round will do.
    if any(size[0] < _OBLONG * size[1] for size in (base.size, grip.size)):
        poses = poses[np.argsort(placing.effort(poses))]
    if base.shape == "object" and len(base.points):
        poses[:, 2] = placing.resting_z(
            poses, inside.floor_z if inside else base.bottom, placing.parts
        )
    # What is under the base cannot be in the way of what goes on top of it.
    others = [
        solid
        for solid in placing.solids
        if solid.name != base.id and solid.top > base.bottom + RELEASE_GAP_M
    ]
    # A neighbour that is level with the base is not in the way, however the two were measured.
    gaps = clearances(poses + np.array([0, 0, _LEVEL_M, 0]), placing.parts, others)
    return poses[gaps.min(axis=1, initial=1.0) > 0]
