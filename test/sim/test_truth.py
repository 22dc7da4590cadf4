import json

from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.sim.truth import Truth
from test.sim import rig


def test_in_means_released_supported_and_at_rest():
    cell = rig.cell()
    layout = Layout(places=cell.scenario.places)
    rig.pick(cell)
    rig.move(cell, (0.45, -0.32, 0.1), seconds=1)
    assert cell.truth().not_cleared(layout) == ["block"], "held above the tray"
    rig.grip(cell, 0.025)
    assert cell.truth().not_cleared(layout) == ["block"], "falling"
    cell.advance(0.6)
    assert cell.truth().not_cleared(layout) == []
    rig.move(cell, (0.45, -0.32, 0.015))
    rig.grip(cell, 0.0)
    assert cell.truth().not_cleared(layout) == ["block"], "gripped again"


def test_on_is_neither_beside_nor_below():
    bowl = {"name": "bowl", "shape": "bowl", "at": [0.6, 0.3]}
    beside = {"name": "beside", "at": [0.54, 0.1]}
    top, inside = {"name": "top", "on_top_of": "block"}, {"name": "inside", "on_top_of": "bowl"}
    cell = rig.cell(objects=[rig.BLOCK, bowl, beside, top | {"size": [0.03] * 3}, inside])
    cell.advance(0.5)
    truth = Truth.from_json(json.loads(json.dumps(cell.truth().to_json())))
    assert truth == cell.truth()
    names = [*truth.objects, "absent"]
    pairs = {(one, other) for one in names for other in names if truth.is_on(one, other)}
    assert pairs == {("top", "block"), ("inside", "bowl")}
