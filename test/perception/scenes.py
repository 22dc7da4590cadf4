"""Simulated desks for perception's tests and benchmark."""

import numpy as np

from planner_loop_ros.core.declared import build
from planner_loop_ros.core.layout import Layout
from planner_loop_ros.motion.kinematics import Kinematics
from planner_loop_ros.perception.frame import ArmView
from planner_loop_ros.perception.observer import Observer
from planner_loop_ros.perception.settings import PerceptionSettings
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.robots import node_parameters
from planner_loop_ros.sim.scenario import Event, Scenario

TRAY = {"at": [0.45, -0.32], "size": [0.26, 0.20], "rim": 0.02}
_kinematics = {}


def thing(color, at, shape="box", name=None, **more):
    """`at` is [x, y], or the name of what it is on."""
    where = {"on_top_of": at} if isinstance(at, str) else {"at": at}
    return {"name": name or color, "color": color, "shape": shape, **where, **more}


def desk(*objects, detector=None, **more):
    data = {"task": "look", "places": {"tray": TRAY}, "objects": objects, **more}
    return Scene(build(Scenario, data), detector)


class Scene:
    def __init__(self, scenario, detector=None):
        self.cell = Cell(scenario)
        cell_keys = node_parameters(scenario).items()
        self.layout = build(Layout, {k: v for k, v in cell_keys if k in Layout.__annotations__})
        self.observer = Observer(self.layout, PerceptionSettings(), detector)
        robot = self.cell.robot
        if robot.urdf not in _kinematics:
            _kinematics[robot.urdf] = Kinematics(robot.urdf, robot.arm, robot.gripper)
        self.kinematics = _kinematics[robot.urdf]

    def arm(self, holds=False):
        joints, width_m = np.array(self.cell.arm.positions), 2 * self.cell.gripper.position
        hulls = self.kinematics.hulls(joints, width_m)
        return ArmView(hulls, self.kinematics.tool_pose(joints), width_m, holds)

    def look(self, holds=False, **more):
        return self.observer.observe(self.cell.frame(), self.arm(holds), **more)

    def happen(self, **event):
        self.cell.fire(build(Event, {"when": {"seconds": 0}, **event}))
        self.cell.advance(0.2)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cell.close()
