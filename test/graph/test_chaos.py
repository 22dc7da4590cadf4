import pytest

from test.graph.chaos import chaos_run


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_of_chaos_runs(rig, seed):
    run = chaos_run(rig, seed)
    assert run.violations == [], run
