"""Simulated desks for perception's tests and benchmark."""

import numpy as np

from planner_loop_ros.core.declared import build
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.motion.kinematics import Kinematics
from planner_loop_ros.perception.camera.frame import ArmView
from planner_loop_ros.perception.observer import Observer
from planner_loop_ros.perception.settings import PerceptionSettings
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.robots import node_parameters
from planner_loop_ros.sim.scenario import Event, Scenario

TRAY = {"at": [0.45, -0.32], "size": [0.26, 0.20], "rim": 0.02}
NOISY = {"depth_noise": 0.002, "depth_holes": 0.02, "calibration_error": 0.005}
_kinematics = {}


def ids(look):
    return sorted(seen.id for seen in look.objects)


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
        self._in_tray = 0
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

    def hover(self, name, centre, quaternion=(1, 0, 0, 0)):
        """Holds an object anywhere until time next passes."""
        self.cell._bodies._poses[name][:] = (*centre, *quaternion)

    def put_in_tray(self, item):
        (x, y), self._in_tray = self.layout.places["tray"].at, self._in_tray + 1
        column, row = divmod(self._in_tray - 1, 3)
        self.happen(move=item.name, to=[x - 0.11 + 0.11 * row, y - 0.07 + 0.14 * column])

    def put_look_pose(self, index):
        poses = self.cell.robot.arm.look_poses
        self.cell.arm.put(poses[sorted(poses)[index]])

    def put_tool(self, at):
        """Pointing down."""
        seed = np.array([0, 0, 0, -2, 0, 2, np.pi / 4])
        pose = self.kinematics.tool_pose(seed).copy()
        pose[:3, 3] = at
        joints = self.kinematics.solve(pose, seed)
        assert joints is not None, at
        self.cell.arm.put(joints)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cell.close()
