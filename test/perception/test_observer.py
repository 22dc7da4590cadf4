from dataclasses import replace

import numpy as np
import pytest

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.sim.random_desks import simple_desk
from planner_loop_ros.sim.scenario import Faults
from test.perception.scenes import NOISY, Scene, desk, ids, thing


@pytest.mark.parametrize("seed", range(4))
def test_random_desks_are_measured_well_enough_to_grasp(seed):
    scenario = simple_desk(seed, Faults(depth_noise=0.002, depth_holes=0.02))
    with Scene(scenario) as scene:
        look, centres = scene.look(), scene.cell.truth().centres()
    assert len(look.objects) == len(scenario.objects)
    for real in scenario.objects:
        seen = min(
            look.objects, key=lambda s: np.linalg.norm(np.subtract(s.center, centres[real.name]))
        )
        assert (seen.color, seen.shape) == (real.color, real.shape.replace("box", "block"))
        assert seen.center == pytest.approx(centres[real.name], abs=0.003)
        assert sorted(seen.size) == pytest.approx(sorted(real.size), abs=0.005)
        if real.shape == "box":
            assert abs(np.sin(2 * (seen.yaw - real.yaw))) < 0.2


@pytest.mark.parametrize("robot", ["panda", "ur5"])
def test_an_empty_desk_is_empty_and_all_seen(robot):
    with desk(faults=NOISY, robot=robot) as scene:
        look = scene.look()
    assert (look.objects, look.intruders, look.unseen) == ((), (), ())


@pytest.mark.parametrize("shape", ["mug", "pen", "bottle", "bowl"])
@pytest.mark.parametrize("yaw", [0.0, 1.9, 3.1])
def test_everyday_shapes_are_one_object_each(shape, yaw):
    with desk(thing("green", [0.5, 0.15], shape, yaw=yaw), faults=NOISY) as scene:
        assert ids(scene.look()) == ["green object"]


def test_a_flat_card_is_seen():
    with desk(
        thing("white", [0.5, 0.1], size=[0.08, 0.05, 0.004]), faults={"depth_noise": 0.001}
    ) as scene:
        (card,) = scene.look().objects
    assert card.size == pytest.approx((0.08, 0.05, 0.004), abs=0.004)


def test_flying_pixels_do_not_stretch_an_object():
    with desk(thing("red", [0.5, 0.1], yaw=0.4)) as scene:
        frame = scene.cell.frame()
        depth_m = frame.depth_m.copy()
        edge = np.abs(np.diff(depth_m, axis=0)) > 0.02
        mix = np.random.default_rng(0).random(edge.shape, np.float32)
        depth_m[:-1][edge] = (mix * depth_m[:-1] + (1 - mix) * depth_m[1:])[edge]
        (cube,) = scene.observer.observe(replace(frame, depth_m=depth_m), scene.arm()).objects
    assert cube.size == pytest.approx((0.04,) * 3, abs=0.004)


def test_too_many_objects_are_a_fault(monkeypatch):
    monkeypatch.setattr("planner_loop_ros.perception.segmentation.splitting.MAX_OBJECTS", 1)
    cubes = thing("red", [0.5, 0.1]), thing("blue", [0.5, 0.2])
    with desk(*cubes) as scene, pytest.raises(Fault, match="2 objects; the limit is 1"):
        scene.look()
