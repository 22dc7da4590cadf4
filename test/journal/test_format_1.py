"""Runs that commit 57a8f64 recorded in the simulator, in journal format 1 and skills state 1.

Never regenerate them: they stand for the files that users already have. `mid_carry` was stopped by
an operator with its second block in the air, and keeps one frame. `after_release` was killed as the
fingers left its first block. `cell.json` holds what the controllers were sent until then.
"""

import html
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from planner_loop_ros.core.calls import Call, Result
from planner_loop_ros.core.codec import to_json
from planner_loop_ros.core.declared import build
from planner_loop_ros.core.evidence import Check
from planner_loop_ros.core.goals.goal import Goal
from planner_loop_ros.core.goals.verdict import Verdict
from planner_loop_ros.core.outcome import Ending
from planner_loop_ros.core.situation import Plan
from planner_loop_ros.core.world import Look
from planner_loop_ros.journal.reader import read_run
from planner_loop_ros.journal.report import render
from planner_loop_ros.journal.writer import Journal
from planner_loop_ros.motion.trajectory import Trajectory
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.sim.scenario import Scenario
from planner_loop_ros.skills.store import SkillStore

RECORD_TYPES = {
    "goal": Goal, "look": Look, "check": Check, "verdict": Verdict,
    "plan": Plan, "call": Call, "result": Result, "ending": Ending,
}  # fmt: skip


class OldRun:
    def __init__(self, name, folder):
        self.name, source = name, Path(__file__).with_name("format_1") / name
        self.cell = json.loads((source / "cell.json").read_text())
        self.journal, self.state = folder / "journal", folder / "skills"
        for path in (self.journal, self.state):
            with closing(sqlite3.connect(path)) as database:
                database.executescript((source / f"{path.name}.sql").read_text())


@pytest.fixture(params=["mid_carry", "after_release"])
def old(request, tmp_path):
    return OldRun(request.param, tmp_path)


def rows(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def leaves(value, where=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{where}/{key}")
    yield where, type(value) if isinstance(value, dict | list) else value


def dropped(stored, read):
    """What the stored JSON holds that is missing or different in what was read from it."""
    kept = set(leaves(json.loads(to_json(read))))
    return [leaf[0] for leaf in leaves(json.loads(stored)) if leaf not in kept]


def test_a_field_that_is_skipped_or_changed_counts_as_dropped():
    stored = '{"a": [{"b": 1, "c": {}, "d": null}], "e": 2}'
    assert dropped(stored, {"a": [{"b": 1, "new": 0}], "e": 3}) == ["/a/0/c", "/a/0/d", "/e"]


def test_no_field_of_the_journal_is_dropped(old):
    run = read_run(old.journal)
    [(memory,)] = rows(old.journal, "SELECT memory FROM run")
    assert dropped(memory, run.memory) == []
    for record in run.records:
        read = record.data if record.kind == "recovery" else record.read(RECORD_TYPES[record.kind])
        assert dropped(record.json, read) == [], record.kind


def test_no_field_of_the_skills_state_is_dropped(old):
    store, state = SkillStore(old.state), dict(rows(old.state, "SELECT * FROM state"))
    for call_id, result in rows(old.state, "SELECT * FROM calls"):
        assert dropped(result, store.result(call_id)) == []
    assert dropped(state.pop("grip") or "null", store.grip) == []
    assert store.is_open_at(float(state.pop("opening")))
    assert (state, store.latch) == ({}, "")


def test_the_report_is_whole(old):
    run = read_run(old.journal)
    page = html.unescape(render(run))
    for record in run.records:
        data = record.data
        findings = (each["why"] for each in data.get("findings", ()))
        texts = (data.get("text", ""), data.get("message", ""), *findings)
        assert [text for text in texts if text not in page] == []
    assert page.count("<h3>Turn") == sum(record.kind == "look" for record in run.records)
    frames, headline = {
        "mid_carry": (1, "an operator stopped the task"),
        "after_release": (0, "'place blue block -> tray', has no result"),
    }[old.name]
    assert (page.count("data:image/jpeg"), headline in page) == (frames, True)


def replay(episode, recorded):
    """Brings the cell to where the old run left it, with none of today's skills."""
    cell, drivers = episode.cell, episode.drivers
    for command in recorded["commands"]:
        cell.advance(command["at_s"] - cell.time_s)
        if "follow" in command:
            drivers.follow(Trajectory(**{k: np.array(v) for k, v in command["follow"].items()}))
        elif "grip" in command:
            drivers.grip(command["grip"])
        else:
            cell.arm.cancel()
    cell.advance(recorded["ended_s"] - cell.time_s)


def test_it_resumes_to_done(old):
    scenario, run = build(Scenario, old.cell["scenario"]), read_run(old.journal)
    with Cell(scenario) as cell:
        episode = Episode(cell, scenario, store=SkillStore(old.state))
        replay(episode, old.cell)
        last_event = {
            "mid_carry": ("lifted", "red block"),
            "after_release": ("released", "blue block"),
        }
        assert cell.truth().happened[-1][1:] == last_event[old.name]
        episode.memory = run.memory
        with Journal.reopen(old.journal, clock=lambda: cell.time_s) as journal:
            ending = episode.run(recorder=journal, last_look=run.last_look)
        truth = cell.truth()
    assert (ending.outcome, truth.not_cleared(episode.settings)) == ("done", []), ending.reason
    lifted = [name for _, what, name in truth.happened if what == "lifted"]
    assert lifted == ["blue block", "red block"]
    resumed = read_run(old.journal)
    assert (resumed.outcome, resumed.records[: len(run.records)]) == ("done", run.records)
