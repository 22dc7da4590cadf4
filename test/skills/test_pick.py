import numpy as np
import pytest

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.skills.footprints import from_above
from test.skills.bench_top import call, episode, thing

RED = thing("red", [0.5, 0.1])


@pytest.mark.parametrize("narrows", [True, False])
def test_pick_lifts_the_object_and_a_repeated_id_moves_nothing(narrows):
    with episode(RED, parameters={"gripper.narrows": narrows}) as run:
        result = call(run, "pick", "red block", call_id="once")
        assert (result.reason, result.holding) == (Reason.OK, True)
        assert run.cell.truth().centres()["red block"][2] > 0.07
        before = run.cell.arm.positions.copy()
        assert call(run, "pick", "red block", call_id="once") == result
        assert np.allclose(run.cell.arm.positions, before, atol=1e-3)


def test_a_slip_is_reported_and_the_retry_grasps_differently():
    with episode(RED, faults={"slip": 1.0}) as run:
        aims = []
        for attempt in range(3):
            result = call(run, "pick", "red block", attempt=attempt)
            assert (result.reason, result.holding) == (Reason.DROPPED, False)
            aims.append(from_above(run.runner.aim))
        for one, other in zip(aims, aims[1:] + aims[:1], strict=True):
            assert (
                np.linalg.norm(one[:3] - other[:3]) > 0.005 or abs(np.sin(one[3] - other[3])) > 0.4
            )


@pytest.mark.parametrize(
    ("item", "keys", "reason"),
    [
        (thing("red", [0.5, 0.1], size=(0.1, 0.1, 0.04)), {}, Reason.TOO_WIDE),
        (thing("red", [0.88, 0.5]), {}, Reason.UNREACHABLE),
        (RED, {"no_pick": {"keyboard": {"at": [0.5, 0.1], "size": [0.2, 0.2]}}}, Reason.REFUSED),
        (
            RED,
            {"obstacles": {"shelf": {"at": [0.44, 0.1, 0.25], "size": [0.2, 0.3, 0.02]}}},
            Reason.NO_PATH,
        ),
    ],
)
def test_what_cannot_be_picked_moves_nothing(item, keys, reason):
    with episode(item, **keys) as run:
        result = call(run, "pick", "red block")
        assert (result.reason, result.motion_started_s) == (reason, 0)


def test_a_neighbour_in_the_fingers_way_is_named():
    bar = thing("red", [0.5, 0.1], size=(0.09, 0.03, 0.03))
    with episode(bar, thing("blue", [0.5, 0.141], size=(0.1, 0.05, 0.05))) as run:
        result = call(run, "pick", "red block")
        assert (result.reason, result.blocker) == (Reason.OBSTRUCTED, "blue block")


def test_a_gripper_that_cannot_grasp_twice_is_opened_between_grasps():
    with episode(RED, faults={"slip": 1.0}, parameters={"gripper.narrows": False}) as run:
        grip, widths = run.drivers.grip, []
        run.drivers.grip = lambda width_m: widths.append(width_m) or grip(width_m)
        for attempt in range(2):
            call(run, "pick", "red block", attempt=attempt)
        assert widths == [0.0, 0.08, 0.0, 0.08]
