"""The real detector in the whole loop, with physics."""

import pytest

from test.skills.bench_top import episode, thing

pytestmark = pytest.mark.models
TASK = {
    "task": "put the mug in the tray",
    "parameters": {"perception.detector_model": "google/owlvit-base-patch32"},
}
OTHERS = (
    thing("red", [0.6, -0.02]),
    thing("green", [0.4, 0.32], "cylinder", (0.055, 0.055, 0.08)),
    thing("yellow", [0.62, 0.3], "bottle", (0.05, 0.05, 0.13)),
)


def test_the_mug_and_nothing_else_goes_into_the_tray():
    with episode(
        thing("blue", [0.48, 0.13], "mug", (0.064, 0.064, 0.08), yaw=1.2), *OTHERS, **TASK
    ) as run:
        ending = run.run()
        assert ending.outcome == "done", ending.reason
        assert run.cell.truth().not_cleared(run.settings) == [each["name"] for each in OTHERS]


def test_with_no_mug_nothing_is_picked():
    with episode(*OTHERS, **TASK) as run:
        ending = run.run()
        assert (ending.outcome, "mug" in ending.reason) == ("blocked", True)
        assert {call.step.skill for call, _ in run.results} <= {"look"}
