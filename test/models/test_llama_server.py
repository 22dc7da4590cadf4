from collections import Counter

import pytest

from bench.llm import trials
from test.models.smollm import Unavailable, llama_server

pytestmark = pytest.mark.models


def test_a_poor_model_ends_every_task_with_no_false_done_and_no_invalid_motion():
    ended = []
    try:
        with llama_server() as parameters:
            for trial in trials(parameters):
                print(trial, flush=True)
                ended.append(trial)
    except Unavailable as why:
        pytest.skip(str(why))
    print(Counter(str(trial.outcome) for trial in ended))
    assert len(ended) == 20 and all(trial.requests for trial in ended)
    assert [trial for trial in ended if trial.violations] == []
    assert any(trial.calls for trial in ended), "no step of the model's ever reached the arm"
