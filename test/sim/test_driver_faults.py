import pytest

from planner_loop_ros.config.share import share_dir
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.driver_faults import FAULTS, DriverFaults


def test_a_fault_lasts_its_duration():
    now_s = 0.0
    faults = DriverFaults(lambda: now_s)
    faults.switch_on("Controller  SLOW 2")
    faults.switch_on("clock jump inf -5")
    assert faults.amount("controller slow", 1.0) == 0.3
    now_s = 2.0
    assert (faults.amount("controller slow", 1.0), faults.amount("clock jump")) == (1.0, -5)
    faults.clear()
    assert "clock jump" not in faults


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("camera froze 1", "did you mean 'camera frozen'"),
        ("camera frozen", "camera frozen SECONDS"),
        ("camera frozen nan", "camera frozen SECONDS"),
        ("camera frozen 1 2", "camera frozen SECONDS"),
        ("controller slow 1 30", "from 0 to 1"),
    ],
)
def test_a_bad_line_says_what_to_write(line, message):
    with pytest.raises(BadInput, match=message):
        DriverFaults().switch_on(line)


def test_every_fault_is_documented():
    page = (share_dir() / "docs" / "simulation.md").read_text()
    assert [name for name in FAULTS if f"`{name}" not in page] == []
