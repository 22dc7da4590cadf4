import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

from planner_loop_ros.core.declared import build
from planner_loop_ros.sim.gazebo.world import model_names, world_sdf
from planner_loop_ros.sim.scenario import Scenario

FILE_TAGS = ("uri", "albedo_map")
NAMES = ["<mug> & ::", "pen é", "pen è", "robot", "__bowl__", "world", "a", "b"]
SHAPES = ["mug", "pen", "pen", "bottle", "bowl", "box", "wrench", "screwdriver"]


def test_gazebo_accepts_every_shape_under_any_name(tmp_path):
    objects = [
        {"name": name, "shape": shape, "at": [0.6, 0.14 * index - 0.5]}
        for index, (name, shape) in enumerate(zip(NAMES, SHAPES, strict=True))
    ]
    objects[3] |= {"cap": "red", "label": "Ink"}
    scenario = build(Scenario, {"task": "none", "objects": objects})
    sdf = world_sdf(scenario, (1, 0, 1, 1, 0, 0, 0), 50, tmp_path)
    (path := tmp_path / "world.sdf").write_text(sdf)
    assert "Valid" in subprocess.check_output(["gz", "sdf", "--check", path], text=True)
    world = ET.fromstring(sdf)
    files = [Path(tag.text.removeprefix("file://")) for tag in world.iter() if tag.tag in FILE_TAGS]
    assert {(file.parent, file.suffix) for file in files if file.exists()} == {
        (tmp_path, ".obj"),
        (tmp_path, ".png"),
    }
    for name, model in model_names(scenario).items():
        (pose,) = world.findall(f"world/model[@name='{model}']/pose")
        assert tuple(map(float, pose.text.split()[:3])) == scenario.start_centres()[name]
