import pytest

from planner_loop_ros.perception.naming.kinds import form_of
from test.perception.scenes import NOISY, desk, thing


class Scripted:
    """Gives every object the same scores."""

    def __init__(self, **scores):
        self._scores, self.runs = scores, 0

    def scores(self, color, boxes, names):
        self.runs += 1
        return [{name: self._scores.get(name, 0.001) for name in names} for _ in boxes]


@pytest.mark.parametrize(
    ("shape", "form"),
    [("mug", "handled"), ("bowl", "dish"), ("bottle", "necked"), ("pen", "rod"), ("box", "block")],
)
@pytest.mark.parametrize("yaw", [0, 1.5])
def test_forms_are_recognised(shape, form, yaw):
    with desk(thing("red", [0.5, 0.1], shape, yaw=yaw), faults=NOISY) as scene:
        assert form_of(scene.look().objects[0]) == form


@pytest.mark.parametrize(
    ("shape", "word", "scores", "named"),
    [
        ("mug", "mug", {"cup": 0.03, "ball": 0.2}, True),
        ("mug", "mug", {"mug": 0.005}, False),
        ("mug", "mug", {"mug": 0.3, "pot": 0.25}, False),
        ("cylinder", "mug", {"mug": 0.05}, False),
        ("cylinder", "mug", {"mug": 0.4}, True),
        ("box", "banana", {"banana": 0.4}, False),
        ("box", "sponge", {"sponge": 0.14, "block": 0.12}, False),
        ("box", "sponge", {"sponge": 0.4, "block": 0.12}, True),
    ],
)
def test_a_name_needs_the_detector_and_the_form_to_agree(shape, word, scores, named):
    with desk(thing("red", [0.5, 0.1], shape), detector=Scripted(**scores)) as scene:
        assert (scene.look(words=[word]).objects[0].label == word) == named


def test_what_cannot_be_the_word_gets_a_name_of_its_own():
    things = (
        thing("red", [0.5, 0.1]),
        thing("blue", [0.5, 0.3], "pen"),
        thing("green", [0.7, 0], "mug"),
    )
    with desk(*things, detector=Scripted()) as scene:
        labels = {seen.color: seen.label for seen in scene.look(words=["mug"]).objects}
    assert labels == {"red": "block", "blue": "pen", "green": ""}


@pytest.mark.parametrize(("words", "runs"), [((), 0), (("mug",), 2), (("sponge",), 2)])
def test_the_detector_is_not_run_again_for_what_it_has_examined(words, runs):
    detector = Scripted(mug=0.3)
    with desk(
        thing("red", [0.5, 0.1], "mug"), thing("blue", [0.5, 0.3]), detector=detector
    ) as scene:
        for _ in range(4):
            scene.look(words=words)
    assert detector.runs == runs
