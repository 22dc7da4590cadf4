import subprocess
import sys
from pathlib import Path

import pytest

from planner_loop_ros.core.calls import Call
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.journal.directory import JournalSettings, journal_to_resume, latest_journal
from planner_loop_ros.journal.reader import read_run
from planner_loop_ros.journal.writer import Journal
from test.core.model_desk import ModelDesk, blocks
from test.journal.runs import journalled, resumed, stopping

KILLED_AFTER_THE_PICK = """
import os, signal, sys
from planner_loop_ros.journal.directory import JournalSettings
from test.core.model_desk import ModelDesk, blocks
from test.journal.runs import journalled
desk = ModelDesk(blocks("red"))
desk.after_call = lambda call: os.kill(os.getpid(), signal.SIGKILL)
journalled(JournalSettings(sys.argv[1]), desk)
"""


def test_a_run_is_one_file_with_every_record_its_frame_and_its_time(settings):
    run = journalled(settings, task="clear the desk'; --")
    assert list(settings.path.iterdir()) == [run.path]
    assert (run.ending.outcome, run.memory.text) == ("done", "clear the desk'; --")
    looks = [record for record in run.records if record.kind == "look"]
    assert [run.frame(look) for look in looks] == [b"frame 1", b"frame 2", b"frame 3", b"frame 4"]
    assert [look.at_s for look in looks] == [1, 2, 6, 10]


def test_a_call_can_be_read_back_before_its_motion_starts(settings):
    desk, stored = ModelDesk(blocks("red")), []
    desk.before_call = lambda call: stored.append(read_run(latest_journal(settings)).records[-1])
    journalled(settings, desk)
    assert [record.read(Call) for record in stored] == desk.calls


def test_a_run_killed_in_mid_call_is_resumed_by_looking(settings):
    command = [sys.executable, "-c", KILLED_AFTER_THE_PICK, settings.directory]
    assert subprocess.run(command, cwd=Path(__file__).parents[2], check=False).returncode == -9
    path = journal_to_resume(settings)
    assert (read_run(path).ending, read_run(path).memory.pending.result) == (None, None)
    desk = ModelDesk(blocks("red"))
    desk.held = desk.remove("red block")
    run = resumed(path, desk)
    assert (run.outcome, run.ending.skill_calls) == ("done", 2)
    assert desk.steps == ["place red block tray"]


def test_a_canceled_run_goes_on_in_the_same_file_and_time(settings):
    desk = stopping("red")
    path = journalled(settings, desk).path
    desk.now_s += 1000
    run = resumed(path, desk)
    assert (run.outcome, run.records[-1].at_s) == ("done", 10.5)
    with pytest.raises(BadInput, match="ended done"):
        Journal.reopen(path)


def test_a_full_disk_is_a_fault_before_the_next_motion(settings):
    desk, memory = ModelDesk(blocks("red")), Memory("task", "clear the desk")
    desk.frame = lambda: bytes(20_000)
    with Journal.create(settings, memory) as journal:
        journal._database.execute("PRAGMA max_page_count = 11")
        ending = desk.run("", memory=memory, recorder=journal)
    assert (ending.outcome, desk.calls) == ("fault", [])
    assert "disk is full" in ending.reason
    assert read_run(journal.path).resumable


def test_a_directory_that_cannot_be_made_is_a_fault(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Fault, match="cannot be written"):
        Journal.create(JournalSettings(str(tmp_path / "file" / "runs")), Memory("task", ""))
