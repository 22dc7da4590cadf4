import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.perception.naming.detector import load_detector
from test.perception.scenes import desk, thing

OTHERS = (
    thing("blue", [0.6, -0.05], yaw=0.3),
    thing("green", [0.4, 0.3], "cylinder"),
    thing("yellow", [0.68, 0.3], "bowl"),
    thing("purple", [0.4, -0.1], "bottle"),
)


@pytest.fixture(scope="module")
def detector():
    return load_detector("google/owlvit-base-patch32")


def named(scene, *words):
    look = scene.look(words=words)
    return {seen.color: seen.label for seen in look.objects if seen.label in words}


def test_no_model_means_no_detector():
    assert load_detector("") is None


@pytest.mark.models
def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(BadInput, match="cannot be loaded"):
        load_detector(str(tmp_path))


@pytest.mark.models
@pytest.mark.parametrize(("color", "yaw"), [("red", 0.0), ("white", 1.6), ("orange", -2.2)])
def test_the_mug_and_only_the_mug_is_named(detector, color, yaw):
    with desk(thing(color, [0.52, 0.12], "mug", yaw=yaw), *OTHERS, detector=detector) as scene:
        assert named(scene, "mug") == {color: "mug"}


@pytest.mark.models
def test_absent_things_name_nothing(detector):
    with desk(*OTHERS, detector=detector) as scene:
        assert named(scene, "mug", "banana", "ball", "stapler") == {}
