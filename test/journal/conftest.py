import pytest

from planner_loop_ros.journal.directory import JournalSettings


@pytest.fixture
def settings(tmp_path):
    return JournalSettings(str(tmp_path / "runs #1?"), max_megabytes=1)
