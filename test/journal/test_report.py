import argparse
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from planner_loop_ros.cli import report as command
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.journal import report
from planner_loop_ros.journal.reader import Record, read_run
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.camera.frame_codec import encode_frame
from test.core.model_desk import ModelDesk, blocks
from test.journal.runs import journalled, resumed, stopping

COLOR, DEPTH = np.zeros((48, 64, 3), np.uint8), np.ones((48, 64), np.float32)
FRAME = encode_frame(Frame(0.0, COLOR, DEPTH, np.eye(3), np.eye(4)))


def with_frames(run, frame=FRAME):
    with closing(sqlite3.connect(run.path)) as database, database:
        database.execute("UPDATE records SET frame = ? WHERE kind = 'look'", (frame,))
    return read_run(run.path)


def test_the_outcome_comes_first_and_every_look_has_its_frame(settings):
    run = with_frames(journalled(settings))
    page = report.render(run)
    parts = ("<h1>done</h1>", run.ending.reason, "Timeline", "pick red block", "step check")
    assert [page.index(part) for part in parts] == sorted(page.index(part) for part in parts)
    looks = sum(record.kind == "look" for record in run.records)
    assert page.count('src="data:image/jpeg') == page.count("src=") == looks


def test_a_rejected_task_stays_text(settings):
    page = report.render(journalled(settings, task="<script>alert(1)</script> {{ 7 * 7 }}"))
    assert "<h1>rejected</h1>" in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ 7 * 7 }}" in page
    assert "<script" not in page


def test_a_models_reply_is_folded_and_counts_as_planning(settings):
    reply = Record(1, 12.0, "llm_reply", '{"text": "</pre><b>"}')
    page = report.render(replace(journalled(settings), records=(reply,)))
    assert "&lt;/pre&gt;&lt;b&gt;" in page.partition("<details>")[2]
    assert "planning</th><td>12.0 s" in page


def test_a_crash_names_the_call_that_was_running(settings):
    def crash(call):
        raise KeyboardInterrupt

    desk = ModelDesk(blocks("red"))
    desk.after_call = crash
    with pytest.raises(KeyboardInterrupt):
        journalled(settings, desk)
    page = report.render(read_run(next(settings.path.glob("*.sqlite"))))
    assert "<h1>unfinished</h1>" in page
    assert "pick red block&#39;, has no result" in page


def test_a_resumed_run_shows_both_endings(settings):
    desk = stopping("red", "blue")
    page = report.render(resumed(journalled(settings, desk).path, desk))
    assert "<h1>done</h1>" in page
    assert "after canceled" in page


def test_a_long_run_keeps_its_ends_and_says_what_it_left_out(settings, monkeypatch):
    monkeypatch.setattr(report, "MAX_FRAMES", 2)
    turns = report.render(with_frames(journalled(settings))).split("<article")[1:]
    assert ["<img" in turn for turn in turns] == [True, *[False] * (len(turns) - 2), True]
    assert "Left out" in turns[1]


def test_a_damaged_frame_costs_only_its_picture(settings):
    page = report.render(with_frames(journalled(settings), FRAME[:-9]))
    assert "<h1>done</h1>" in page
    assert "cut short" in page


def test_the_command_finds_the_newest_run_real_or_simulated(settings, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    arguments = argparse.Namespace(journal=None, out=tmp_path / "page.html")
    with pytest.raises(BadInput, match="there is no journal"):
        command.run(arguments)
    for folder in ("planner_loop", "planner_loop_sim", "planner_loop/left"):
        run = journalled(replace(settings, directory=f"~/.ros/{folder}"))
        assert command.run(arguments) == 0
        assert str(run.path) in arguments.out.read_text()
    with pytest.raises(BadInput, match=r"must end in \.html"):
        command.run(argparse.Namespace(journal=run.path, out=run.path))
