from dataclasses import replace
from types import SimpleNamespace

import pytest

from planner_loop_ros.config.parameter_files import build_settings
from planner_loop_ros.doctor import survey as kinds
from planner_loop_ros.doctor import wiring
from planner_loop_ros.doctor.survey import Graph, Offer, Stream, Survey

SETTINGS = build_settings({"arm.joints": ["a", "b"], "gripper.joint": "finger"})
COLOR, GRIPPER = "/left/camera/color/image_raw", "/left/gripper_controller/gripper_cmd"
IMAGE = SimpleNamespace(width=640, height=480, encoding="rgb8")


def stream(item=IMAGE, age_s=0.02, step_s=0.1):
    heard = Stream()
    for index in range(20):
        heard.add(index * step_s, index * step_s + age_s, item)
    return heard


@pytest.fixture
def survey():
    cameras = {f"/left/{topic}": kind for topic, kind in wiring.camera_topics(SETTINGS).values()}
    topics = cameras | {"/left/joint_states": kinds.JOINT_STATE}
    actions = {
        "/left/arm_controller/follow_joint_trajectory": kinds.TRAJECTORY_ACTION,
        GRIPPER: kinds.GRIPPER_ACTIONS["gripper_command"],
    }
    offers = ({n: [Offer(kind, "/driver")] for n, kind in d.items()} for d in (topics, actions))
    joints = {"/left/joint_states": {name: stream(0.04) for name in ("a", "b", "finger")}}
    streams = {topic: stream() for topic in cameras}
    return Survey(Graph(*offers, [], "/left"), 2.0, streams, joints, Stream())


def complaint(survey):
    checks = (wiring.check_camera, wiring.check_joints, wiring.check_actions)
    findings = [each for check in checks for each in check(SETTINGS, survey)]
    findings += [*wiring.check_clock(survey), *wiring.check_nodes(survey.graph)]
    return " | ".join(f"{each.text}; {each.fix}" for each in findings if each.level != "ok")


def test_a_sound_graph_in_a_namespace(survey):
    assert complaint(survey) == ""


@pytest.mark.parametrize(
    ("heard", "words"),
    [
        (stream(step_s=0), "is frozen"),
        (stream(age_s=2), "2.00 s old on arrival"),
        (stream(age_s=-5), "stamped 5.00 s ahead"),
    ],
)
def test_stale_images(survey, heard, words):
    survey.streams[COLOR] = heard
    assert words in complaint(survey)


def test_use_sim_time_set_wrongly_either_way(survey):
    assert "set use_sim_time: false" in complaint(replace(survey, sim_time=True))
    survey.graph.topics["/clock"] = [Offer("rosgraph_msgs/msg/Clock", "/sim")]
    survey.streams[COLOR] = stream(age_s=1.7e9)
    assert "set use_sim_time: true" in complaint(survey)


def test_a_gripper_of_the_other_kind(survey):
    survey.graph.actions[GRIPPER] = [Offer(kinds.GRIPPER_ACTIONS["parallel_gripper_command"], "/x")]
    assert "set gripper.kind to parallel_gripper_command" in complaint(survey)


def test_a_gripper_joint_on_a_topic_of_its_own(survey):
    survey.joints["/hand/states"] = {"finger": survey.joints["/left/joint_states"].pop("finger")}
    assert "set gripper.joint_states_topic to /hand/states" in complaint(survey)


def test_a_gripper_joint_outside_its_range(survey):
    survey.joints["/left/joint_states"]["finger"] = stream(0.79)
    assert "set gripper.joint_range" in complaint(survey)


def test_a_controller_of_other_joints(survey):
    assert "drives a, c" in complaint(replace(survey, controller_joints=("a", "c")))


def test_two_cells_under_one_name(survey):
    survey.graph.actions[GRIPPER] *= 2
    survey.graph.nodes.extend(["/left/skills"] * 2)
    assert "both serve" in complaint(survey)
    assert "more than one skills" in complaint(survey)
