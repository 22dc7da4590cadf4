import math

import numpy as np
import pytest

from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.scenario import load_scenario
from test.sim import rig


@pytest.mark.parametrize("path", rig.SCENARIOS, ids=lambda path: path.stem)
def test_shipped_scenarios_rest_where_they_start(path):
    cell = Cell(load_scenario(path))
    cell.advance(2)
    truth = cell.truth()
    for name, centre in cell.scenario.start_centres().items():
        assert truth.is_settled(name)
        assert truth.objects[name].centre == pytest.approx(centre, abs=0.0002)


def test_a_tower_stands():
    tower = [{"name": f"b{n}", "on_top_of": f"b{n - 1}", "yaw": n} for n in range(1, 6)]
    cell = rig.cell(objects=[rig.BLOCK | {"name": "b0"}, *tower])
    cell.advance(5)
    assert cell.truth().is_on("b5", "b4")
    assert cell.truth().objects["b5"].centre == pytest.approx((0.5, 0.1, 0.22), abs=0.0005)


@pytest.mark.parametrize(
    ("robot", "shape"),
    [
        ("ur5", "box"),
        *(("panda", shape) for shape in ("box", "cylinder", "mug", "pen", "bottle", "wrench")),
    ],
)
def test_a_grasp_holds_through_a_fast_carry(robot, shape):
    cell = rig.cell(robot=robot, objects=[rig.BLOCK | {"shape": shape}])
    rig.pick(cell)
    tips_z, offset = (
        cell.fingertips[2] - 0.12,
        cell.truth().objects["block"].centre - cell.fingertips,
    )
    rig.move(cell, (0.45, 0.4, 0.25))
    rig.move(cell, (0.45, -0.4, 0.25), seconds=0.8)  # Peaks above 1.5 m/s.
    assert cell.truth().objects["block"].centre - cell.fingertips == pytest.approx(
        offset, abs=0.003
    )
    rig.put(cell, 0.45, -0.32, tips_z + 0.002)
    assert cell.truth().is_in("block", cell.scenario.places["tray"])
    assert rig.happenings(cell) == ["grasped", "lifted", "released", "placed"]


@pytest.mark.parametrize("shape", ["cylinder", "pen", "bottle"])
def test_what_rolls_comes_to_rest(shape):
    cell = rig.cell(objects=[rig.BLOCK | {"shape": shape}])
    joint = cell.model.body("scene/block").jntadr[0]
    pose, twist = cell.data.joint(joint).qpos, cell.data.joint(joint).qvel
    if shape != "pen":
        pose[2:] = (0.03, math.sqrt(0.5), 0, math.sqrt(0.5), 0)
    twist[1] = 0.4
    cell.advance(3)
    assert cell.truth().is_settled("block")
    assert 0.11 < cell.truth().objects["block"].centre[1] < 0.3


def test_reset_restores_objects_and_events_but_not_the_clock():
    cell = rig.cell(events=[{"when": {"seconds": 0.1}, "remove": "block"}])
    for x in (0.45, 0.55):
        assert cell.truth().centres()["block"] == pytest.approx((0.5, 0.1, 0.02), abs=1e-4)
        rig.move(cell, (x, 0, 0.3))
        assert not cell.truth().objects
        cell.reset()
    assert cell.time_s > 1.2


def test_the_same_seed_gives_the_same_run():
    def run(seed):
        with rig.cell(seed=seed, faults={"place_noise": 0.02, "depth_noise": 0.001}) as cell:
            rig.pick(cell)
            rig.put(cell, 0.45, -0.32)
            return cell.truth(), float(np.sum(cell.frame().depth_m))

    assert run(1) == run(1) != run(2)
