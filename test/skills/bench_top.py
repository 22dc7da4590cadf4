"""The real skills on the MuJoCo cell, called one at a time."""

import uuid
from contextlib import contextmanager

from planner_loop_ros.core.calls import Call, Step
from planner_loop_ros.core.declared import build
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.sim.scenario import Scenario

TRAY = {"tray": {"at": [0.45, -0.3], "size": [0.26, 0.22], "rim": 0.02}}


def thing(color, at, shape="box", size=(0.04, 0.04, 0.04), **more):
    name = f"{color} {'block' if shape == 'box' else shape}"
    return {"name": name, "shape": shape, "size": list(size), "color": color, "at": at, **more}


@contextmanager
def episode(*objects, task="clear the desk", parameters=None, **keys):
    scenario = build(Scenario, {"task": task, "places": TRAY, "objects": list(objects), **keys})
    with Cell(scenario) as cell:
        yield Episode(cell, scenario, parameters or {})


def call(episode, *step, attempt=0, call_id=None):
    """Looks twice, so that objects are seen at rest, then runs the step."""
    episode.eyes.look()
    return episode.call(
        Call(call_id or uuid.uuid4().hex, Step(*step), attempt), episode.eyes.look()
    )
