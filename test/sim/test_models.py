"""Objects from MJCF files, and objects that are released to settle."""

import math

import mujoco
import numpy as np
import pytest
import yaml
from PIL import Image

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.random_desks import SEPARATE_M, scanned_desk
from planner_loop_ros.sim.scenario import Event, Trigger, load_scenario
from planner_loop_ros.sim.scenario.meshes import MAX_FACES
from planner_loop_ros.sim.scenario.mjcf import read_model
from planner_loop_ros.sim.scenario.shapes import gap_m
from test.sim import rig

# A 4 cm cube with a corner at the origin. Its top shows the top half of the texture.
CUBE_OBJ = """
v 0 0 0\nv .04 0 0\nv .04 .04 0\nv 0 .04 0\nv 0 0 .04\nv .04 0 .04\nv .04 .04 .04\nv 0 .04 .04
vt .5 .25\nvt .5 .75
f 4/1 3/1 2/1 1/1\nf 5/2 6/2 7/2 8/2\nf 1/1 2/1 6/1 5/1
f 2/1 3/1 7/1 6/1\nf 3/1 4/1 8/1 7/1\nf 4/1 1/1 5/1 8/1
"""
CUBE = """<mujoco><compiler assetdir="assets"/><asset>
<mesh file="cube.obj"/><texture name="t" type="2d" file="skin.png"/><material name="m" texture="t"/>
</asset><worldbody><body pos="1 2 3"><freejoint/>
<geom type="mesh" mesh="cube" material="m" contype="0" conaffinity="0" mass="0"/>
<geom type="mesh" mesh="cube" group="3" rgba="0 0 1 1" mass="0.05"/>
</body></worldbody></mujoco>"""
PRIMITIVES = """<mujoco><default><geom density="400"/>
<default class="rod"><geom type="capsule" size=".006" density="3000"/></default></default>
<worldbody><body><joint type="free"/>
<geom type="box" size=".02 .015 .01" pos=".1 0 .2" euler="10 20 30"/>
<geom class="rod" fromto=".1 0 .2 .17 .01 .21"/>
<frame pos=".1 .02 .2" axisangle="0 1 1 40"><geom size=".012" pos="0 .01 0"/>
<geom type="cylinder" size=".01 .02" xyaxes="0 1 0 0 0 1"/></frame>
<geom type="ellipsoid" size=".01 .02 .015" pos=".08 0 .2" zaxis="1 1 0" mass=".02"/>
</body></worldbody></mujoco>"""
CUP = """<mujoco><default><geom type="box"/></default><worldbody><body>
<geom size=".04 .04 .002" pos="0 0 .002"/>
<geom size=".002 .04 .03" pos=".04 0 .03"/><geom size=".002 .04 .03" pos="-.04 0 .03"/>
<geom size=".04 .002 .03" pos="0 .04 .03"/><geom size=".04 .002 .03" pos="0 -.04 .03"/>
</body></worldbody></mujoco>"""
# Its head is wider than the stem that the fingers hold.
MUSHROOM = """<mujoco><worldbody><body><geom type="box" size=".02 .012 .025"/>
<geom type="box" size=".02 .0145 .002" pos="0 0 .027"/></body></worldbody></mujoco>"""


@pytest.fixture
def desk(tmp_path):
    """Loads a scenario beside the models above."""
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets" / "cube.obj").write_text(CUBE_OBJ)
    halves = np.array([[(255, 0, 0)], [(0, 255, 0)]], np.uint8).repeat(8, 0).repeat(16, 1)
    Image.fromarray(halves).save(tmp_path / "assets" / "skin.png")
    for name, text in {"cube": CUBE, "odd": PRIMITIVES, "cup": CUP, "mushroom": MUSHROOM}.items():
        (tmp_path / f"{name}.xml").write_text(text)

    def load(*objects, **keys):
        data = {"task": "clear", "places": {"tray": rig.TRAY}, "objects": list(objects)} | keys
        (tmp_path / "desk.yaml").write_text(yaml.safe_dump(data))
        return load_scenario(tmp_path / "desk.yaml")

    return load


def thing(model, name="block", **keys):
    where = {} if "on_top_of" in keys else {"at": [0.5, 0.1]}
    return {"name": name, "model": f"{model}.xml"} | where | keys


@pytest.mark.parametrize("name", ["cube", "odd", "cup"])
def test_mass_and_inertia_are_what_mujoco_reads(desk, tmp_path, name):
    ours = read_model(tmp_path / f"{name}.xml").inertia
    theirs = mujoco.MjModel.from_xml_path(str(tmp_path / f"{name}.xml")).body(1)
    axes = np.zeros(9)
    mujoco.mju_quat2Mat(axes, theirs.iquat)
    tensor = axes.reshape(3, 3) @ np.diag(theirs.inertia) @ axes.reshape(3, 3).T
    assert ours.mass_kg == pytest.approx(theirs.mass[0], rel=0.01)
    assert ours.tensor == pytest.approx(tensor, abs=0.01 * tensor.max())


def test_a_model_rests_at_its_spot_scaled_and_shows_its_texture(desk):
    scenario = desk(thing("cube", scale=2, yaw=0.4))
    assert scenario.objects[0].body.inertia.mass_kg == pytest.approx(0.4)
    with Cell(scenario) as cell:
        frame, truth = cell.frame(), cell.truth()
    assert truth.objects["block"].centre == pytest.approx((0.5, 0.1, 0.04), abs=0.0005)
    assert truth.is_settled("block")
    top = np.linalg.solve(frame.camera_pose, (0.5, 0.1, 0.08, 1))[:3]
    column, row, _ = (frame.intrinsics @ top / top[2]).round().astype(int)
    red, green, blue = frame.color[row, column]
    assert red > 150 > 20 > max(green, blue)
    assert frame.depth_m[row, column] == pytest.approx(top[2], abs=0.003)


def test_a_model_is_picked_placed_moved_removed_and_added(desk):
    added = {"when": {"placed": "block"}, "add": thing("odd", "new", at=[0.4, 0.3])}
    cell = Cell(desk(thing("cube"), events=[added]))
    rig.pick(cell)
    rig.put(cell, 0.45, -0.32)
    cell.advance(1.0)
    assert cell.truth().is_in("block", cell.scenario.places["tray"])
    assert cell.truth().objects["new"].rests_on == ("desk",)
    cell.fire(Event(Trigger(seconds=0), move="block", to=(0.6, 0.0)))
    cell.fire(Event(Trigger(seconds=0), remove="new"))
    cell.advance(0.3)
    assert cell.truth().centres() == {"block": pytest.approx((0.6, 0, 0.02), abs=0.001)}


def test_a_slip_frees_what_would_hang_on_the_fingers(desk):
    cell = Cell(desk(thing("mushroom"), faults={"slip": 1}))
    rig.pick(cell, depth=0.035)
    assert "slipped" in rig.happenings(cell)
    assert cell.truth().objects["block"].rests_on == ("desk",)


@pytest.mark.parametrize(("scale", "height_m"), [(1, 0.024), (2.5, 0.11)])
def test_on_top_of_a_hollow_model_is_inside_it_if_it_fits(desk, scale, height_m):
    cell = Cell(desk(thing("cube", scale=scale, on_top_of="cup"), thing("cup", "cup")))
    assert cell.truth().is_on("block", "cup")
    assert cell.truth().objects["block"].centre[2] == pytest.approx(height_m, abs=0.001)


def test_only_models_that_really_overlap_are_refused(desk):
    under_the_head = {"name": "chip", "size": [0.01, 0.01, 0.01], "at": [0.5, 0.1415]}
    assert len(desk(thing("mushroom", scale=3), under_the_head).objects) == 2
    with pytest.raises(BadInput, match="'chip' overlaps 'block'"):
        desk(thing("mushroom", scale=3), under_the_head | {"at": [0.5, 0.135]})


def test_released_objects_settle_in_turn_before_the_task(desk):
    lying = {"name": "can", "shape": "cylinder", "at": [0.4, 0.35], "rpy": [math.pi / 2, 0, 0]}
    slab = {"name": "slab", "size": [0.12, 0.12, 0.02], "at": [0.5, 0.1], "drop_from": 0.1}
    rider = {"name": "rider", "on_top_of": "block"}
    cell = Cell(
        desk(
            lying,
            rider,
            slab,
            thing("cube", drop_from=0),
            thing("odd", "odd", at=[0.7, -0.1], rpy=[1, 2, 3], drop_from=0.2),
        )
    )
    truth = cell.truth()
    assert all(map(truth.is_settled, truth.objects))
    assert truth.objects["can"].centre[2] == pytest.approx(0.025, abs=0.001)
    assert truth.is_on("block", "slab") and truth.is_on("rider", "block")
    assert (truth.sim_seconds, truth.toppled, truth.collisions) == (0, (), ())
    assert max(item.tilt_rad for item in truth.objects.values()) < 0.02
    cell.fire(Event(Trigger(seconds=0), remove="slab"))
    cell.restart()
    for name, centre in cell.truth().centres().items():
        assert centre == pytest.approx(truth.objects[name].centre, abs=0.001)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</mujoco>", "", "not valid XML"),
        ("mujoco>", "robot>", "starts with <robot>"),
        ('file="cube.obj"', 'name="cube" file="gone.obj"', "gone.obj does not exist"),
        ('file="cube.obj"', 'name="cube" file="skin.png"', "neither an OBJ nor an STL"),
        ("skin.png", "gone.png", "gone.png does not exist"),
        ("skin.png", "cube.obj", "not a valid image"),
        ('mesh="cube"', 'mesh="other"', "no mesh named 'other'"),
        ("<freejoint/>", "<body/>", "2 bodies"),
        ("worldbody>", "custom>", "0 bodies"),
        ("<freejoint/>", "<joint/>", "must be rigid"),
        ("<freejoint/>", "<geom/>" * 300, "the limit is 256"),
        ("<freejoint/>", '<geom size="big"/>', "must be a number"),
        ("<freejoint/>", '<geom size="1" quat="0 0 0 0"/>', "not a rotation"),
        ("<freejoint/>", '<include file="bad.xml"/>', "limit of 16"),
        ('group="3"', 'contype="0" conaffinity="0"', "no geom that collides"),
        ('mass="0.05"', 'mass="0"', "no mass"),
        ("<mesh ", '<mesh scale="1 1 0" ', "no volume"),
        ("<mesh ", '<mesh scale="1000 1000 1000" ', "40 m long"),
    ],
)
def test_a_broken_model_gets_one_line_that_names_it(desk, tmp_path, old, new, cause):
    text = CUBE.replace(old, new)
    (tmp_path / "bad.xml").write_text(f"<mujoco>{new}</mujoco>" if "include" in new else text)
    with pytest.raises(BadInput, match=cause) as caught:
        desk(thing("bad"))
    assert str(tmp_path / "bad.xml") in str(caught.value) and "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [("", "not a valid OBJ"), (CUBE_OBJ + "f 1 2 99", "not a valid OBJ"), (None, "more faces")],
)
def test_a_broken_mesh_is_named(desk, tmp_path, mesh, cause):
    text = CUBE_OBJ + "f 1 2 3\n" * MAX_FACES if mesh is None else mesh
    (tmp_path / "assets" / "cube.obj").write_text(text)
    with pytest.raises(BadInput, match=rf"cube\.xml: .*cube\.obj .*{cause}"):
        desk(thing("cube"))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (thing("gone"), r"gone\.xml does not exist"),
        (thing("cube", size=[0.1] * 3), "no `size`"),
        (rig.BLOCK | {"scale": 2}, "goes with `model`"),
        (rig.BLOCK | {"drop_from": 3}, "at most 0.5"),
    ],
)
def test_bad_entries_are_refused(desk, entry, cause):
    with pytest.raises(BadInput, match=cause):
        desk(entry)


@pytest.mark.skipif(not rig.HOUSEHOLD, reason="the scanned objects are not here")
def test_a_scanned_desk_is_seeded_apart_and_at_rest():
    scenario = scanned_desk(3, rig.HOUSEHOLD)
    assert scenario == scanned_desk(3, rig.HOUSEHOLD[::-1]) != scanned_desk(4, rig.HOUSEHOLD)
    first, *others = [item.footprint(item.at) for item in scenario.objects]
    assert min(gap_m(first, other) for other in others) >= SEPARATE_M
    truth = Cell(scenario).truth()
    for item in scenario.objects:
        assert truth.is_settled(item.name)
        assert truth.objects[item.name].centre[:2] == pytest.approx(item.at, abs=0.01)
