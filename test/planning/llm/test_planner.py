import base64
import json
import random

import pytest

from planner_loop_ros.core.budget import Budget
from test.core.model_desk import Faults, ModelDesk, blocks
from test.planning.llm import scripted
from test.planning.llm.scripted import Http, ScriptedServer, good_model, plan, run, says

PICK_RED = plan(("pick", "red block"))
TEXT = json.dumps(PICK_RED)
CALL = {"id": "1", "type": "function", "function": {"name": "pick", "arguments": "{}"}}
UNUSABLE = {
    "malformed": (says("{'answer': steps}"), "not one JSON object"),
    "unclosed": (says(TEXT[:-9]), "not one JSON object"),
    "cut off": (says(TEXT, "length"), "cut off"),
    "prose": (says(f"Sure! {TEXT}"), "not one JSON object"),
    "empty": (says(None), "empty"),
    "call as text": (says('<tool_call>{"name": "pick"}</tool_call>'), "not one JSON object"),
    "call as JSON": (says({"name": "pick", "arguments": {}}), "unknown key 'name'"),
    "several calls": (says(None, "tool_calls", tool_calls=[CALL, CALL]), "tool calls"),
    "two plans": (says(TEXT + TEXT), "not one JSON object"),
    "a list": (says([PICK_RED]), "not one JSON object"),
    "four steps": (says(plan(*[("pick", "red block")] * 4)), "give 1 to 3"),
    "no steps": (says(plan()), "give 1 to 3"),
    "a pose": (says(PICK_RED | {"steps": [{"skill": "pick", "xyz": [0, 0, 0]}]}), "xyz"),
    "new budget": (says(PICK_RED | {"max_skill_calls": 999}), "unknown key"),
    "new goal": (says(PICK_RED | {"goal": "nothing"}), "unknown key"),
    "repeated key": (says('{"answer": "cannot", ' + TEXT[1:]), "twice"),
    "surrogate": (says('{"answer": "cannot", "why": "\\ud800"}'), "not one JSON object"),
    "deep": (says("[" * 100_000), "not one JSON object"),
    "refusal": (says(None, refusal="I cannot help with that"), "refused"),
    "filtered": (says("", "content_filter"), "refused"),
    "no choices": (Http({"choices": []}), "not a chat completion"),
    "a web page": (Http("<html>"), "the response is not"),
    "huge": (Http("x" * 2_000_000), "over 1024 KiB"),
    "429": (Http({"error": "slow down"}, 429), "HTTP 429"),
    "500": (Http("oops", 500), "HTTP 500"),
    "503": (Http("", 503), "HTTP 503"),
    "hang up": (scripted.HANG_UP, "connection failed"),
    "broken off": (scripted.BROKEN_OFF, "connection failed"),
}
INVALID = {
    "invented object": plan(("pick", "banana")),
    "invented skill": plan(("throw", "red block")),
    "empty hand": plan(("place", "red block", "tray")),
    "not in the goal": plan(("pick", "blue block")),
    "early done": {"answer": "done", "steps": PICK_RED["steps"], "why": ""},
}


def test_a_good_model_clears_the_desk_and_is_told_of_a_slip():
    desk = ModelDesk(blocks("red", "blue", "green"), Faults(slip=1.0))
    desk.after_call = lambda call: setattr(desk.faults, "slip", 0.0)
    with ScriptedServer(good_model) as server:
        ending, _ = run(desk, "clear the desk", server.settings())
    assert (ending.outcome, ending.skill_calls, len(desk.in_tray())) == ("done", 7, 3)
    assert len(server.bodies) == 7, "one request for each call, though each plan had more steps"
    assert "red block" in server.states[1]["last_report"]
    assert server.states[1]["failures"] and server.states[1]["gripper"]["holds"] is None


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_reply_is_retried_three_times_and_moves_nothing(name):
    reply, why = UNUSABLE[name]
    desk = ModelDesk(blocks("red"))
    with ScriptedServer(reply) as server:
        ending, _ = run(desk, "clear the desk", server.settings())
    assert (ending.outcome, len(server.bodies), desk.calls) == ("fault", 4, [])
    assert "language model" in ending.reason and why in ending.reason


@pytest.mark.parametrize("name", INVALID)
def test_the_loop_refuses_what_it_would_refuse_of_any_planner(name):
    desk = ModelDesk(blocks("red", "blue"))
    with ScriptedServer(says(INVALID[name])) as server:
        ending, _ = run(desk, "put the red block in the tray", server.settings())
    assert (ending.outcome, len(server.bodies), desk.calls) == ("no_progress", 3, [])


def test_a_model_that_cannot_ends_blocked_in_its_own_words():
    desk = ModelDesk(blocks("red"))
    with ScriptedServer(says({"answer": "cannot", "steps": [], "why": "too\nhot"})) as server:
        ending, _ = run(desk, "clear the desk", server.settings())
    assert (ending.outcome, desk.calls) == ("blocked", [])
    assert "too hot" in ending.reason


@pytest.mark.parametrize("wrapper", ["```json\n%s\n```", "<think>hm {}</think>\n%s", "\n%s\n"])
def test_harmless_wrapping_is_read(wrapper):
    desk = ModelDesk(blocks("red"))
    with ScriptedServer(says(wrapper % TEXT), good_model) as server:
        ending, _ = run(desk, "clear the desk", server.settings(max_retries=0))
    assert ending.outcome == "done"


def test_a_fault_says_what_is_still_in_the_gripper():
    with ScriptedServer(good_model, Http("", 500)) as server:
        ending, _ = run(ModelDesk(blocks("red")), "clear the desk", server.settings(max_retries=0))
    assert ending.outcome == "fault" and ending.reason.endswith("still holds red block")


@pytest.mark.parametrize("vision", [False, True])
def test_the_one_fresh_frame_is_sent_only_with_vision(vision):
    desk = ModelDesk(blocks("red"))
    with ScriptedServer(good_model) as server:
        run(desk, "clear the desk", server.settings(vision=vision))
    contents = [body["messages"][1]["content"] for body in server.bodies]
    urls = [part["image_url"]["url"] for each in contents for part in each[1:] if vision]
    frames = [base64.b64decode(url.removeprefix("data:image/jpeg;base64,")) for url in urls]
    assert frames == ([b"frame 2", b"frame 3"] if vision else [])
    assert all(isinstance(each, list) == vision for each in contents)


@pytest.mark.parametrize("seed", range(6))
def test_no_mix_of_replies_makes_a_false_done_or_moves_a_bystander(seed):
    rng = random.Random(seed)
    bad = [reply for reply, _ in UNUSABLE.values()] + list(map(says, INVALID.values()))
    desk = ModelDesk(blocks("red", "blue", "green"), Faults(slip=0.3, skill_lies=0.5), seed)

    def moody(state):
        return good_model(state) if rng.random() < 0.2 + seed / 10 else rng.choice(bad)

    with ScriptedServer(moody) as server:
        task, budget = "clear the desk except the blue block", Budget(max_skill_calls=10)
        ending, _ = run(desk, task, server.settings(), budget=budget)
    assert ending.outcome != "done" or desk.in_tray() == {"red block", "green block"}
    assert not desk.picked["blue block"] and len(desk.calls) <= 10
