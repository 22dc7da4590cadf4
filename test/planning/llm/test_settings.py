from dataclasses import fields, replace
from pathlib import Path

import pytest

from planner_loop_ros.config.yaml_file import read_yaml
from planner_loop_ros.core.declared import build
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.planning.llm.settings import LlmSettings
from test.core.model_desk import ModelDesk, blocks
from test.planning.llm.scripted import ScriptedServer, goal, good_model, run

ROOT = Path(__file__).parents[3]
PORTABLE = {"type", "properties", "required", "additionalProperties", "items", "maxItems", "enum"}


@pytest.mark.parametrize(
    "given",
    [
        {"api_key_env": "sk-secret"},
        {"base_url": "https://me:secret@host.example/v1"},
        {"base_url": "https://host.example/v1?key=secret"},
        {"base_url": "localhost:8080"},
        {"base_url": "http://localhost:port"},
        {"base_url": "https://notopenai.com/v1", "api_key_env": "OPENAI_API_KEY"},
        {"api_key": "secret"},
    ],
)
def test_a_mistake_is_refused_without_repeating_a_key(given):
    with pytest.raises(BadInput) as caught:
        build(LlmSettings, given)
    assert "secret" not in str(caught.value)


def assert_portable(schema):
    assert set(schema) <= PORTABLE and all(schema.get("enum", ()))
    if schema["type"] == "object":
        assert schema["required"] == list(schema["properties"])
        assert schema["additionalProperties"] is False
    for part in filter(None, [*schema.get("properties", {}).values(), schema.get("items")]):
        assert_portable(part)


@pytest.mark.parametrize("name", ["openai", "llama_cpp", "ollama", "vllm", "gemini"])
def test_each_shipped_file_makes_a_request_that_its_server_documents(name):
    parameters = read_yaml(ROOT / "config" / "llm" / f"{name}.yaml")["/**"]["ros__parameters"]
    settings = build(LlmSettings, parameters["llm"])
    assert parameters["planner"] == {"kind": "llm"} and not settings.run_unconfirmed_goals
    with ScriptedServer(
        goal({"object": "everything", "relation": "cleared"}), good_model
    ) as server:
        local = replace(settings, base_url=server.url, api_key_env="", run_unconfirmed_goals=True)
        assert run(ModelDesk(blocks("red")), "tidy up", local)[0].outcome == "done"
    own = {"max_completion_tokens"} if name == "openai" else {"max_tokens", "temperature"}
    for body in server.bodies:
        assert set(body) <= {"model", "messages", "response_format", "reasoning_effort", *own}
        assert_portable(body["response_format"]["json_schema"]["schema"])


def test_every_parameter_is_documented():
    page = (ROOT / "docs" / "language-models.md").read_text()
    assert [each.name for each in fields(LlmSettings) if f"llm.{each.name}`" not in page] == []
