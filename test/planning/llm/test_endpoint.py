import subprocess
import sys

import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.planning.llm.endpoint import Endpoint
from planner_loop_ros.planning.llm.settings import LlmSettings
from test.planning.llm.scripted import Http, ScriptedServer

BODY = {"model": "m", "messages": [{"role": "user", "content": "{}"}]}


def post(server, **settings):
    return Endpoint(server.settings(**settings)).post(BODY, lambda: None)


@pytest.mark.parametrize("variable", ["", "CELL_KEY"])
def test_nothing_meant_for_another_host_is_used(monkeypatch, variable):
    with ScriptedServer(Http("ok")) as server, ScriptedServer(Http("")) as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "foreign")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: foreign\nX-Key: foreign")
        for name in ("OPENAI_BASE_URL", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("CELL_KEY", "ours\n")
        assert post(server, api_key_env=variable).text == "ok"
    assert not other.bodies and "foreign" not in str(server.headers)
    assert server.headers[0].get("Authorization") == ("Bearer ours" if variable else None)


def test_a_redirect_is_not_followed():
    with ScriptedServer(Http("")) as other:
        moved = Http("", 307, {"Location": f"{other.url}/chat/completions"})
        with ScriptedServer(moved) as server:
            assert post(server).status == 307
    assert not other.bodies


@pytest.mark.parametrize("tail", ["", "/", "/chat/completions", " "])
def test_the_url_may_be_typed_in_several_ways(tail):
    with ScriptedServer(Http("")) as server:
        post(server, base_url=server.url + tail)
    assert server.paths == ["/v1/chat/completions"]


def test_what_is_missing_is_named_before_any_request(monkeypatch):
    with pytest.raises(BadInput, match=r"llm\.base_url and llm\.model must be set"):
        Endpoint(LlmSettings())
    monkeypatch.delenv("CELL_KEY", raising=False)
    with ScriptedServer() as server, pytest.raises(BadInput, match="CELL_KEY, which is not set"):
        post(server, api_key_env="CELL_KEY")


def test_the_client_is_not_imported_until_it_is_needed():
    code = "import sys, planner_loop_ros.planning.llm.translation; exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
