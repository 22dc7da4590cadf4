from planner_loop_ros.config.parameter_files import build_settings, read_parameters
from planner_loop_ros.config.share import share_dir
from planner_loop_ros.doctor import survey as kinds
from planner_loop_ros.doctor.starter import starter_cell
from planner_loop_ros.doctor.survey import Graph, Offer, Stream, Survey
from planner_loop_ros.sim.robots import load_robot
from planner_loop_ros.sim.scenario import load_scenario

REALSENSE = {
    f"/camera/camera/{stream}/{topic}": kind
    for stream in ("aligned_depth_to_color", "color", "depth", "infra1")
    for topic, kind in (("image_raw", kinds.IMAGE), ("camera_info", kinds.CAMERA_INFO))
}
UR = {
    "/joint_trajectory_controller/follow_joint_trajectory": kinds.TRAJECTORY_ACTION,
    "/scaled_joint_trajectory_controller/follow_joint_trajectory": kinds.TRAJECTORY_ACTION,
    "/hand/gripper_cmd": kinds.GRIPPER_ACTIONS["parallel_gripper_command"],
}


def guess(tmp_path, topics, actions, urdf):
    offers = ({n: [Offer(kind, "/driver")] for n, kind in d.items()} for d in (topics, actions))
    text = starter_cell(Survey(Graph(*offers, []), 2.0, {}, {}, Stream()), urdf)
    (tmp_path / "cell.yaml").write_text(text)
    return text, build_settings(read_parameters(tmp_path / "cell.yaml", "skills"))


def test_a_ur_with_a_realsense(tmp_path):
    robot = load_robot(load_scenario(share_dir() / "config" / "scenarios" / "ur5.yaml"))
    _, cell = guess(tmp_path, REALSENSE, UR, robot.urdf)
    assert cell.camera.color_topic == "camera/camera/color/image_raw"
    assert cell.camera.depth_topic == "camera/camera/aligned_depth_to_color/image_raw"
    assert cell.camera.info_topic == "camera/camera/color/camera_info"
    assert cell.arm.controller_action.startswith("scaled_")
    assert (cell.arm.joints, cell.gripper.joint) == (robot.arm.joints, robot.gripper.joint)
    assert (cell.gripper.kind, cell.arm.speed) == ("parallel_gripper_command", 0.1)


def test_what_was_not_found_is_marked(tmp_path):
    text, cell = guess(tmp_path, REALSENSE, {}, "")
    assert "CHECK: none was found" in text
    assert cell.arm.joints == ()


def test_a_bare_arms_wrist_is_not_taken_for_a_finger(tmp_path):
    joint = '<joint name="j{0}" type="revolute"><parent link="l{0}"/><child link="l{1}"/></joint>'
    urdf = f"<robot>{''.join(joint.format(n, n + 1) for n in range(6))}</robot>"
    text, cell = guess(tmp_path, REALSENSE, UR, urdf)
    assert "no robot_description with a gripper" in text
    assert cell.gripper.joint == ""
