import sqlite3
from contextlib import closing
from pathlib import Path

from planner_loop_ros.core.calls import Reason, Result
from planner_loop_ros.skills.grip import Grip
from planner_loop_ros.skills.store import SkillStore


def test_format_1_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "skills.state")) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text())
    store = SkillStore(tmp_path / "skills.state")
    assert store.result("cut").reason == Reason.UNKNOWN
    assert store.result("picked") == Result(Reason.OK, "red block in the gripper", True, "", 1, 3)
    assert store.grip == Grip("red block", (0, 0, -0.01), (0.04, 0.04, 0.04), 0.5)
    assert (store.is_open_at(0), store.latch) == (True, "the robot stopped itself")


def test_an_emptied_file_latches_a_stop_until_it_is_cleared(tmp_path):
    path = tmp_path / "skills.state"

    def latch_at_start(then_save=None):
        store = SkillStore(path)
        with closing(store._database):
            latch = store.latch
            if then_save is not None:
                store.save_latch(then_save)
        return latch

    assert latch_at_start() == latch_at_start(then_save="the robot stopped itself") == ""
    path.write_bytes(b"")
    assert "skills.state was found empty" in latch_at_start()
    assert "skills.state was found empty" in latch_at_start(then_save="")
    assert latch_at_start() == ""
