import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.journal.directory import (
    journal_to_resume,
    journals,
    latest_journal,
    size_bytes,
)
from test.core.model_desk import ModelDesk, blocks
from test.journal.runs import journalled, stopping


def heavy(desk, frame_bytes=70_000):
    desk.frame = lambda: bytes(frame_bytes)
    return desk


def test_the_oldest_finished_runs_are_pruned_and_logged_but_no_unfinished_one(settings):
    log = []
    unfinished = journalled(settings, heavy(stopping("red"))).path
    paths = [
        journalled(settings, heavy(ModelDesk(blocks("red"))), log=log.append).path for _ in range(6)
    ]
    kept = journals(settings)
    assert kept == [unfinished, *paths[len(log) :]]
    assert all(str(path) in line for path, line in zip(paths, log, strict=False))
    assert sum(map(size_bytes, kept)) <= settings.max_bytes


def test_a_run_too_large_for_the_cap_goes_on_without_frames(settings):
    log = []
    run = journalled(settings, heavy(ModelDesk(blocks("red")), 400_000), log=log.append)
    frames = [bool(run.frame(record)) for record in run.records if record.kind == "look"]
    assert (run.outcome, frames, len(log)) == ("done", [True, True, False, False], 1)


def test_resume_passes_over_what_moved_nothing_but_not_over_a_later_task(settings):
    canceled = journalled(settings, stopping("red")).path
    journalled(settings, task="juggle")
    dry = ModelDesk(blocks("red"))
    dry.before_look = lambda looks: dry.stop.request()
    assert journalled(settings, dry, dry_run=True).path == latest_journal(settings)
    assert journal_to_resume(settings) == canceled
    journalled(settings)
    with pytest.raises(BadInput, match="ended done"):
        journal_to_resume(settings)


@pytest.mark.parametrize("find", [latest_journal, journal_to_resume])
def test_an_empty_directory_is_named(settings, find):
    with pytest.raises(BadInput, match="runs #1"):
        find(settings)
