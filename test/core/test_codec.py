import json
from dataclasses import replace

import numpy as np
import pytest

from planner_loop_ros.core.codec import from_json, to_json
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.verdict import Question
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.world import SeenObject
from test.core.looks import seen
from test.core.model_episode import run_episode


@pytest.mark.parametrize("seed", range(30))
def test_the_memory_and_every_record_come_back_equal(seed):
    desk = run_episode(seed).desk
    assert from_json(Memory, to_json(desk.memory)) == desk.memory
    for _, data in desk.notebook.records:
        assert isinstance(data, dict) or from_json(type(data), to_json(data)) == data


def test_a_renamed_field_keeps_its_stored_key():
    memory = Memory("task", "clear the desk")
    memory.objects.looks = 7
    stored = json.loads(to_json(memory))
    assert (stored["roster"]["looks"], "objects" in stored) == (7, False)
    assert from_json(Memory, json.dumps(stored)).objects.looks == 7


def test_points_and_numpy_numbers_survive():
    points = np.arange(12, dtype=np.float32).reshape(4, 3)
    given = replace(seen("red block"), points=points, yaw=np.float32(0.5), still=np.bool_(True))
    revived = from_json(SeenObject, to_json(given))
    assert revived == given
    assert np.array_equal(revived.points, points)


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"task_id":"t","goal":3,"subtask":1}'])
def test_other_text_is_bad_input(text):
    with pytest.raises(BadInput, match="Question"):
        from_json(Question, text)
