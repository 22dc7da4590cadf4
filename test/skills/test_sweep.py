"""The hand and its load against the map's columns."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from planner_loop_ros.core.world import Look, MissingObject, SeenObject
from planner_loop_ros.core.world.space import Space
from planner_loop_ros.motion.planner import Solid
from planner_loop_ros.skills.heights import Heights
from planner_loop_ros.skills.sweep import Sweep, load_is_clear
from test.motion.panda import panda

ROBOT = panda()
SWEEP = Sweep(ROBOT)
CELL_M, OPEN_M = 0.005, 0.08
POINTING_DOWN = np.array([0, 0, 0, -2, 0, 2, np.pi / 4])
BLOCK = SeenObject("red block", "red", "block", (0.5, 0.1, 0.02), (0.04, 0.04, 0.04))
CUBE = Solid("load", (0, 0, 0.03), (0.04, 0.04, 0.04))
"""Its underside is 5 cm below the tool."""


def columns(x, y, top, cells=(1, 1)):
    """Odd counts of cells, about (x, y)."""
    xs, ys = ((np.arange(count) - count // 2) * CELL_M for count in cells)
    return np.array([(x + dx, y + dy, top) for dx in xs for dy in ys], np.float32)


def mapped(*objects, missing=(), without=(), **space):
    return Heights(Look(0.0, objects, missing, space=Space(CELL_M, **space)), 0.0, without)


def height_at(heights, x, y, margin_cells=0):
    """0 where nothing stands."""
    return max(float(heights.under(np.array([[x, y, 0.0]]), margin_cells)[0]), 0.0)


def tool_poses(*stops, yaw=0.0, step_m=0.004):
    """Pointing down, along straight lines. At yaw 0 the fingers open along y."""
    points = [stops[0]]
    for stop in stops[1:]:
        count = round(np.linalg.norm(np.subtract(stop, points[-1])) / step_m)
        points += list(np.linspace(points[-1], stop, count + 1)[1:])
    cos, sin = np.cos(yaw), np.sin(yaw)
    poses = np.tile(np.eye(4), (len(points), 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = [[cos, sin, 0], [sin, -cos, 0], [0, 0, -1]], points
    return poses


def joint_path(poses):
    path = [POINTING_DOWN]
    for pose in poses:
        path.append(ROBOT.kinematics.solve(pose, path[-1]))
        assert path[-1] is not None, pose
    return np.array(path[1:])


def swept(*stops, held=None, width_m=0.0):
    return SWEEP.along(joint_path(tool_poses(*stops)), width_m, held)


def random_line(random):
    middle = random.uniform((0.42, -0.2, 0.15), (0.55, 0.2, 0.25))
    heading = random.uniform(0, 2 * np.pi)
    half = 0.1 * np.array([np.cos(heading), np.sin(heading), 0])
    return tool_poses(middle - half, middle + half, yaw=random.uniform(-1.2, 1.2))


def random_load(random):
    length, width, height = random.uniform((0.02, 0.02, 0.05), (0.16, 0.06, 0.12))
    is_round = bool(random.integers(2))
    size = (width if is_round else length, width, height)
    return Solid("load", (0, 0, height / 2 - 0.01), size, random.uniform(0, np.pi), is_round)


@pytest.mark.parametrize("kind", ["occupied", "unknown"])
def test_each_column_has_its_height_and_the_rest_is_free(kind):
    random = np.random.default_rng(0)
    tops = random.uniform(0.01, 0.3, (40, 40)) * (random.random((40, 40)) < 0.1)
    cells = np.argwhere(np.ones_like(tops))
    points = np.column_stack([cells * CELL_M + (0.4012, -0.1037), tops.ravel()])
    heights = mapped(**{kind: points[tops.ravel() > 0].astype(np.float32)})
    points[:, :2] += random.uniform(-0.45, 0.45, cells.shape) * CELL_M
    assert heights.under(points).clip(0) == pytest.approx(tops.ravel())
    assert [height_at(heights, x, y) for x, y in [(9, 0), (-9, 0), (0.5, 9), (0.5, -9)]] == [0] * 4


@pytest.mark.parametrize("margin_cells", [0, 1, 4])
@pytest.mark.parametrize("direction", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_a_margin_widens_a_column_by_that_many_cells(margin_cells, direction):
    heights, step = mapped(occupied=columns(0.5, 0.1, 0.07)), np.multiply(direction, CELL_M)
    edge = (0.5, 0.1) + margin_cells * step
    assert height_at(heights, *edge, margin_cells) == pytest.approx(0.07)
    assert height_at(heights, *(edge + step), margin_cells) == 0


def test_an_object_is_taken_off_without_its_shadow_or_a_taller_neighbour():
    occupied = np.vstack([columns(0.5, 0.1, 0.04, (9, 9)), columns(0.525, 0.1, 0.09)])
    space = {"occupied": occupied, "unknown": columns(0.475, 0.1, 0.03)}
    whole, rest = mapped(BLOCK, **space), mapped(BLOCK, without=[BLOCK.id], **space)
    xs = 0.475, 0.5, 0.525
    assert [height_at(whole, x, 0.1) for x in xs] == pytest.approx([0.03, 0.04, 0.09])
    assert [height_at(rest, x, 0.1) for x in xs] == pytest.approx([0.03, 0, 0.09])


@pytest.mark.parametrize(("hidden", "height"), [(True, 0.04), (False, 0)])
def test_a_missing_object_stands_only_while_its_spot_is_hidden(hidden, height):
    heights = mapped(missing=(MissingObject(BLOCK, hidden),))
    assert height_at(heights, 0.5, 0.1) == pytest.approx(height)


@pytest.mark.parametrize("seed", range(20))
def test_a_hand_may_pass_over_a_column_but_not_through_it(seed):
    random = np.random.default_rng(seed)
    poses, width_m = random_line(random), random.uniform(0, OPEN_M)
    path = joint_path(poses)
    hulls = ROBOT.kinematics.hulls(path[len(path) // 2], width_m)
    tool_at = poses[len(path) // 2, :3, 3]
    hand = [hull for hull in hulls if np.linalg.norm(hull.mean(axis=0) - tool_at) < 0.1]
    hull = hand[seed % len(hand)]
    corners = hull[ConvexHull(hull).vertices]
    x, y, z = random.dirichlet(np.full(len(corners), 0.3)) @ corners
    motion, kind = SWEEP.along(path, width_m, None), ("occupied", "unknown")[seed % 2]
    through, over = (mapped(**{kind: columns(x, y, top)}) for top in (z, tool_at[2] - 0.03))
    assert (motion.enters(through), motion.keeps_clear(through, 0.0)) == (True, False)
    assert (motion.enters(over), motion.keeps_clear(over, 0.01)) == (False, True)


@pytest.mark.parametrize("seed", range(20))
def test_a_load_may_pass_over_a_column_but_not_through_it(seed):
    random = np.random.default_rng(seed)
    poses, load = random_line(random), random_load(random)
    path, middle = joint_path(poses), poses[len(poses) // 2]
    across = random.uniform(-0.35, 0.35, 2) * load.size[:2]
    x, y, bottom, _ = middle @ load.pose @ (*across, load.size[2] / 2, 1)
    through, over = (mapped(occupied=columns(x, y, bottom + dz)) for dz in (0.005, -0.005))
    loaded, empty = (SWEEP.along(path, load.size[1], held) for held in (load, None))
    assert [loaded.enters(through), loaded.enters(over)] == [True, False]
    assert not empty.enters(through)
    assert not load_is_clear(through, middle[None], load)[0]
    assert load_is_clear(over, poses, load).all()


def test_a_load_is_clear_on_either_side_of_a_column():
    poses = np.vstack([tool_poses((x, 0.1, 0.1)) for x in (0.47, 0.485, 0.5, 0.515, 0.53)])
    clear = load_is_clear(mapped(occupied=columns(0.5, 0.1, 0.06)), poses, CUBE)
    assert clear.tolist() == [True, False, False, False, True]


def test_a_round_load_clears_a_column_that_a_box_would_hit_with_its_corner():
    heights, poses = mapped(occupied=columns(0.535, 0.135, 0.06)), tool_poses((0.5, 0.1, 0.1))
    box, can = (Solid("load", CUBE.center, (0.08, 0.08, 0.04), round=r) for r in (False, True))
    assert [load_is_clear(heights, poses, load)[0] for load in (box, can)] == [False, True]


def test_open_fingers_come_down_around_what_closed_ones_would_hit():
    heights, line = mapped(BLOCK), [(0.5, 0.1, 0.12), (0.5, 0.1, 0.02)]
    assert [swept(*line, width_m=width).enters(heights) for width in (OPEN_M, 0)] == [False, True]


@pytest.mark.parametrize("gap_m", [0.015, 0.03])
@pytest.mark.parametrize("where", ["below", "beside"])
def test_a_margin_is_kept_from_what_is_below_or_beside_the_load(where, gap_m):
    motion = swept((0.5, 0.0, 0.15), (0.5, 0.2, 0.15), held=CUBE, width_m=0.04)
    x, top = (0.5, 0.1 - gap_m) if where == "below" else (0.52 + gap_m + CELL_M / 2, 0.105)
    heights = mapped(occupied=columns(x, 0.1, top))
    assert not motion.enters(heights)
    assert motion.keeps_clear(heights, gap_m - CELL_M)
    assert not motion.keeps_clear(heights, gap_m + CELL_M)


def test_each_waypoint_can_have_its_own_margin():
    motion = swept((0.5, 0.0, 0.15), (0.5, 0.2, 0.15), held=CUBE, width_m=0.04)
    heights, early = mapped(occupied=columns(0.5, 0.19, 0.09)), motion.tool_at[:, 1] < 0.1
    assert motion.keeps_clear(heights, np.where(early, 0.02, 0.0))
    assert not motion.keeps_clear(heights, np.where(early, 0.0, 0.02))


@pytest.mark.parametrize("held", [None, CUBE], ids=["hand", "load"])
@pytest.mark.parametrize(
    ("rises_m", "enters"),
    [
        pytest.param([0.06], False, id="out"),
        pytest.param([0.004], False, id="part of the way out"),
        pytest.param([-0.004], True, id="deeper"),
        pytest.param([-0.004, 0.06], True, id="deeper and then out"),
        pytest.param([0.008, 0.0], True, id="part of the way out and back"),
        pytest.param([0.06, 0.004], True, id="out and back in"),
    ],
)
def test_what_touches_at_the_start_may_move_out_but_not_deeper(held, rises_m, enters):
    motion = swept(*((0.5, 0.1, 0.15 + rise) for rise in (0, *rises_m)), held=held)
    heights = mapped(occupied=columns(0.5, 0.1, 0.11 if held else 0.155, (9, 9)))
    assert not motion.keeps_clear(heights, 0.0)
    assert motion.enters(heights) == enters


def test_a_load_that_touches_may_not_plough_on_sideways():
    motion = swept((0.5, 0.0, 0.15), (0.5, 0.1, 0.15), held=CUBE, width_m=0.04)
    assert motion.enters(mapped(occupied=columns(0.5, 0.05, 0.11, (3, 41))))


def test_once_clear_of_one_column_a_load_may_not_enter_another():
    motion = swept((0.5, 0.0, 0.15), (0.5, 0.0, 0.18), (0.5, 0.2, 0.15), held=CUBE, width_m=0.04)
    left, ahead = columns(0.5, 0.0, 0.12), columns(0.5, 0.19, 0.11)
    assert not motion.enters(mapped(occupied=left))
    assert motion.enters(mapped(occupied=np.vstack([left, ahead])))
