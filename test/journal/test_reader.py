import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.journal.reader import read_run
from planner_loop_ros.journal.report import render
from test.core.model_desk import ModelDesk, blocks
from test.journal.runs import resumed


def made_from(script, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


def test_a_journal_of_format_1_opens_and_resumes(tmp_path):
    """Never regenerate the fixture: it stands for the files that users already have."""
    path = made_from(Path(__file__).with_name("format_1.sql").read_text(), tmp_path / "old.sqlite")
    run = read_run(path)
    assert (run.ending.outcome, str(run.ending.goal)) == ("canceled", str(run.memory.goal))
    assert run.frame(run.records[1]) == b"frame 1"
    desk = ModelDesk(blocks("red", "blue"))
    desk.now_s, desk.held = 100.0, desk.remove("red block")
    assert resumed(path, desk).ending.skill_calls == 4
    assert len(desk.in_tray()) == 2


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("DELETE FROM run", "old.sqlite: its `run` table is empty"),
        (f"UPDATE run SET memory = '{'[' * 100_000}'", "old.sqlite: not a valid Memory"),
        (f"UPDATE records SET data = '{'[' * 100_000}' WHERE kind = 'recovery'", "record 4"),
    ],
    ids=["no run", "deep memory", "deep record"],
)
def test_a_damaged_journal_is_refused(tmp_path, damage, cause):
    script = Path(__file__).with_name("format_1.sql").read_text() + damage
    with pytest.raises(BadInput, match=cause):
        render(read_run(made_from(script, tmp_path / "old.sqlite")))


def test_a_newer_format_is_refused_by_number(tmp_path):
    with pytest.raises(BadInput, match="format 99"):
        read_run(made_from("PRAGMA user_version = 99", tmp_path / "new.sqlite"))


def test_a_missing_or_foreign_file_is_refused_and_not_created(tmp_path):
    (tmp_path / "notes").write_text("not a database " * 100)
    for name in ("notes", "absent"):
        with pytest.raises(BadInput, match=name):
            read_run(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]
