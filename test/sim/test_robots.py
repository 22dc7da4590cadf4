import itertools

import numpy as np
import pinocchio
import pytest

from planner_loop_ros.core.declared import build
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.motion.hardware import Workspace
from planner_loop_ros.perception.camera.settings import CameraSettings
from planner_loop_ros.sim.robots import load_robot, node_parameters
from test.sim import rig

EVERY_CELL = pytest.mark.parametrize(
    ("robot", "camera"), list(itertools.product(("panda", "ur5"), ("fixed", "wrist")))
)


@EVERY_CELL
def test_the_start_pose_sees_the_whole_desk_where_the_parameters_say(robot, camera):
    with rig.cell(robot=robot, camera=camera, objects=[], places={}) as cell:
        frame, parameters = cell.frame(), node_parameters(cell.scenario)
    desk = build(Layout, {"desk": parameters["desk"]}).desk
    shares = np.array(list(itertools.product(np.linspace(-0.49, 0.49, 25), repeat=2)))
    points = np.column_stack([desk.at + shares * desk.size, np.zeros(len(shares))])
    seen = (points - frame.camera_pose[:3, 3]) @ frame.camera_pose[:3, :3]
    u, v = np.round((seen / seen[:, 2:]) @ frame.intrinsics.T)[:, :2].astype(int).T
    assert min(u.min(), v.min()) >= 0
    assert frame.depth_m[v, u] == pytest.approx(seen[:, 2], abs=0.002)
    assert build(CameraSettings, parameters["camera"]).on_wrist == (camera == "wrist")
    assert build(Workspace, parameters["workspace"]).min[2] == 0


@EVERY_CELL
def test_the_urdf_agrees_with_the_simulation_and_look_poses_are_free(robot, camera):
    with rig.cell(robot=robot, camera=camera) as cell:
        described, frame = cell.robot, cell.frame()
    model = pinocchio.buildModelFromXML(described.urdf)
    shapes = pinocchio.buildGeomFromUrdfString(model, described.urdf, pinocchio.COLLISION)
    shapes.addAllCollisionPairs()
    pinocchio.removeCollisionPairsFromXML(model, shapes, described.srdf)
    data = model.createData()
    assert model.frames[1].name == described.arm.base_frame
    assert len(described.arm.look_poses) >= 2
    for name in sorted(described.arm.look_poses, reverse=True):
        q = np.array([*described.arm.look_poses[name], 0, 0])
        assert not pinocchio.computeCollisions(model, data, shapes, shapes.createData(), q, False)
    pinocchio.framesForwardKinematics(model, data, q)
    if camera == "wrist":
        told = data.oMf[model.getFrameId("camera_optical_frame")]
    else:
        told = pinocchio.XYZQUATToSE3(np.array(described.camera_pose))
    assert frame.camera_pose == pytest.approx(told.homogeneous, abs=1e-4)


def test_parameters_hold_the_places_and_nothing_of_the_objects():
    parameters = node_parameters(rig.scenario(clear_into="tray"))
    assert (parameters["places"], parameters["clear_into"]) == ({"tray": rig.TRAY}, "tray")
    assert "block" not in str(parameters)
    assert "<visual" not in load_robot(rig.scenario()).urdf


@pytest.mark.parametrize(("arm_at", "message"), [([0] * 6, "7 joints"), ([0] * 7, "panda_joint4")])
def test_an_impossible_start_is_refused(arm_at, message):
    with pytest.raises(BadInput, match=message):
        rig.cell(arm_at=arm_at)
