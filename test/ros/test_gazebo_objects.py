"""Models and heaps in Gazebo's physics, with no robot."""

import subprocess
from contextlib import closing

import pytest

from planner_loop_ros.core.declared import build
from planner_loop_ros.sim.gazebo.heap import release
from planner_loop_ros.sim.gazebo.poses import moving, watch_poses
from planner_loop_ros.sim.gazebo.world import model_names, world_sdf
from planner_loop_ros.sim.scenario import Scenario

SLED = """<mujoco><asset><mesh name="wedge" vertex="0 0 0 .04 0 0 0 .04 0 0 0 .02"/></asset>
<worldbody><body><geom type="box" size=".06 .06 .01" pos="1 1 1"/>
<geom type="mesh" mesh="wedge" pos=".94 .94 1.01"/><geom size=".005" pos="1.05 1.05 1.01"/>
<geom type="capsule" size=".005" fromto="1.05 .95 1.01 1.05 1 1.01"/>
<geom type="ellipsoid" size=".01 .005 .004" pos=".96 1.05 1.01"/></body></worldbody></mujoco>"""


def test_a_model_rests_and_what_is_released_settles_on_it(tmp_path):
    (model := tmp_path / "sled.xml").write_text(SLED)
    objects = [
        {"name": "sled", "model": str(model), "scale": 1.5, "at": [0.5, 0]},
        {"name": "box", "size": [0.04, 0.03, 0.02], "at": [0.5, 0.01], "rpy": [0, 1.5708, 0]},
        {"name": "wrench", "shape": "wrench", "at": [0.5, 0.3], "drop_from": 0.1},
    ]
    scenario = build(Scenario, {"task": "none", "objects": objects})
    (world := tmp_path / "world.sdf").write_text(world_sdf(scenario, (), 50, tmp_path))
    names = model_names(scenario)
    with subprocess.Popen(["gz", "sim", "-s", "-r", world]) as gazebo:
        try:
            with closing(watch_poses()) as stream:
                release(scenario, tmp_path, stream)
                unsettled, poses = moving(stream, names.values())
        finally:
            gazebo.terminate()
    assert not unsettled
    heights = {name: poses.position(model)[2] for name, model in names.items()}
    assert heights == pytest.approx({"sled": 0.03, "box": 0.05, "wrench": 0.0045}, abs=0.001)
