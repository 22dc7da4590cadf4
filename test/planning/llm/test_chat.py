import threading

import pytest

from planner_loop_ros.core.budget import Budget
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.journal.directory import JournalSettings
from planner_loop_ros.journal.reader import read_run
from planner_loop_ros.journal.writer import Journal
from planner_loop_ros.planning.llm.chat import Chat
from test.core.model_desk import ModelDesk, blocks
from test.planning.llm.scripted import DRIP, SILENCE, Http, ScriptedServer, good_model, run, says

BUSY = Http("", 429, {"Retry-After": "50"})


def clear(server, stop=None, budget=None, **settings):
    desk = ModelDesk(blocks("red"))
    return run(desk, "clear the desk", server.settings(**settings), stop, budget=budget)[0]


def test_each_turn_has_its_own_retries_and_is_told_what_was_wrong():
    turn = (says("no"), Http("", 500), says("{"), good_model)
    with ScriptedServer(*turn, *turn) as server:
        assert clear(server).outcome == "done"
    told = ["your_last_reply_was_unusable" in state for state in server.states]
    assert told == [False, True, True, True] * 2
    assert {len(body["messages"]) for body in server.bodies} == {2}


def test_waits_double_and_heed_the_server(monkeypatch):
    waits = []
    monkeypatch.setattr(Chat, "_wait", lambda self, seconds: waits.append(seconds))
    forever = Http("", 429, {"Retry-After": "86400"})
    with ScriptedServer(Http("", 500), Http("", 500), BUSY, forever) as server:
        assert clear(server, backoff_s=1, max_retries=4).outcome == "fault"
    assert waits == [1, 2, 50, 60]


@pytest.mark.parametrize("status", [400, 401, 404])
def test_what_cannot_pass_is_not_retried(status):
    with ScriptedServer(Http("", status)) as server:
        ending = clear(server)
    assert (ending.outcome, len(server.bodies)) == ("fault", 1)
    assert f"HTTP {status}" in ending.reason


@pytest.mark.parametrize("reply", [SILENCE, DRIP])
def test_a_request_has_a_deadline_in_all(reply):
    with ScriptedServer(reply) as server:
        ending = clear(server, timeout_s=0.2, max_retries=1)
    assert ending.outcome == "fault" and "2 times: no reply within 0.2 s" in ending.reason


@pytest.mark.parametrize("reply", [SILENCE, BUSY])
def test_waiting_is_charged_to_the_time_budget(reply):
    with ScriptedServer(reply) as server:
        ending = clear(server, budget=Budget(max_seconds=1))
    assert (ending.outcome, ending.skill_calls) == ("out_of_time", 0) and len(server.bodies) <= 1


@pytest.mark.parametrize("reply", [SILENCE, DRIP, BUSY])
def test_cancel_ends_a_request_or_a_wait(reply):
    stop = Stop()

    def cancel_soon(_):
        threading.Timer(0.1, stop.request).start()
        return reply

    with ScriptedServer(cancel_soon) as server:
        ending = clear(server, stop)
        assert (ending.outcome, ending.skill_calls, len(server.bodies)) == ("canceled", 0, 1)
        assert reply == BUSY or server.abandoned.wait(10)


def test_the_journal_has_prompts_replies_and_tokens_but_never_the_key(tmp_path, monkeypatch):
    key = "sk-test/0123456789"
    monkeypatch.setenv("CELL_KEY", key)
    memory = Memory("task", "clear the desk")
    echoes = (Http(f"bad {key}", 500), says(key), says(key.replace("/", "\\/")))
    with (
        ScriptedServer(*echoes, good_model, Http(f"{key[:12]}***", 401)) as server,
        Journal.create(JournalSettings(str(tmp_path)), memory) as journal,
    ):
        settings, desk = server.settings(api_key_env="CELL_KEY"), ModelDesk(blocks("red"))
        ending, _ = run(desk, memory.text, settings, recorder=journal, memory=memory)
    assert "check the key in CELL_KEY" in ending.reason
    assert b"sk-test" not in journal.path.read_bytes()
    records = read_run(journal.path).records
    requests = [each.data for each in records if each.kind == "llm_request"]
    replies = [each.data for each in records if each.kind == "llm_reply"]
    sent = [body["messages"][1]["content"] for body in server.bodies]
    assert [each["user"] for each in requests] == sent
    assert [each.get("prompt_tokens") for each in replies] == [None, 70, 70, 70, None]
    assert "red block" in replies[3]["reply"] and "problem" not in replies[3]
