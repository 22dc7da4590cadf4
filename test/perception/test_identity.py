"""Several pieces that are one thing, and one piece that is two."""

import pytest

from planner_loop_ros.core.goals.goal import Description
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.world.history import ObjectHistory
from test.perception.scenes import NOISY, desk, ids, thing

HALVES = thing("red", [0.5, 0.1], name="a"), thing("red", [0.5, 0.14], name="b")


@pytest.mark.parametrize("faults", [{}, NOISY], ids=["quiet", "noisy"])
def test_a_capped_bottle_is_one_object_as_tall_as_its_cap(faults):
    with desk(thing("green", [0.5, 0.15], "bottle", cap="red"), faults=faults) as scene:
        looks = [scene.look() for _ in range(2)]
    for look in looks:
        (bottle,) = look.objects
        assert (ids(look), look.missing) == (ids(looks[0]), ())
        assert bottle.size == pytest.approx((0.055, 0.055, 0.14), abs=0.01)


@pytest.mark.parametrize("yaw", [0.0, 0.8, 1.6, 3.1])
def test_a_screwdriver_is_one_object_to_a_camera_without_noise(yaw):
    with desk(thing("yellow", [0.5, 0.15], "screwdriver", yaw=yaw)) as scene:
        looks = [scene.look() for _ in range(2)]
    for look in looks:
        (tool,) = look.objects
        assert (ids(look), look.missing) == (ids(looks[0]), ())
        assert tool.size[0] == pytest.approx(0.18, abs=0.01)


def test_a_bottles_label_is_not_a_thing_inside_it():
    with desk(thing("green", [0.5, 0.15], "bottle", cap="red", label="SOAP")) as scene:
        assert len(scene.look().objects) == 1


def test_a_screwdriver_keeps_its_id_in_the_tray():
    with desk(thing("yellow", [0.5, 0.15], "screwdriver"), faults=NOISY) as scene:
        before = [scene.look() for _ in range(2)][-1]
        scene.happen(move="yellow", to=[0.45, -0.32])
        look = scene.look()
    assert (ids(look), look.missing) == (ids(before), ())
    assert look.objects[0].center[:2] == pytest.approx((0.45, -0.32), abs=0.02)


def test_two_blocks_taken_for_one_are_two_once_one_moves():
    with desk(*HALVES) as scene:
        assert [len(scene.look().objects) for _ in range(2)] == [1, 1]
        scene.happen(move="b", to=[0.6, 0.3])
        look = scene.look()
    stayed, moved = sorted(look.objects, key=lambda seen: seen.center[1])
    assert look.missing == ()
    assert stayed.center == pytest.approx((0.5, 0.1, 0.02), abs=0.004)
    assert moved.center == pytest.approx((0.6, 0.3, 0.02), abs=0.004)


class SeesAMug:
    """A detector that does so in its first few images, and sees nothing in the rest."""

    def __init__(self, times):
        self.times = times

    def scores(self, color, boxes, names):
        self.times -= 1
        return [{"mug": 0.9} if self.times >= 0 else {} for _ in boxes]


@pytest.mark.parametrize(("times", "confirmed"), [(1, False), (2, True)])
def test_a_detectors_name_is_confirmed_only_by_a_second_detection(times, confirmed):
    history, met = ObjectHistory(), []
    with desk(thing("red", [0.5, 0.1], "mug"), detector=SeesAMug(times)) as scene:
        for _ in range(5):
            history.observe(scene.look(words=["mug"]), scene.layout, 1)
            met.append(history.known["red object"].fits(Description(label="mug")) == Judgment.MET)
    assert history.known["red object"].labels["mug"] == times
    assert met == [False] + [confirmed] * 4
