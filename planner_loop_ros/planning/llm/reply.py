"""Strict reading of a chat completion, and the JSON schemas that ask for one."""

import json
import re
from typing import Any

from planner_loop_ros.core.errors import BadInput

Schema = dict[str, Any]
_WRAPPED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def record_of(**properties: Schema) -> Schema:
    """Every key required and no other allowed, as OpenAI's strict mode demands."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def list_of(item: Schema, most: int) -> Schema:
    return {"type": "array", "items": item, "maxItems": most}


def text(*choices: str) -> Schema:
    return {"type": "string"} | ({"enum": list(dict.fromkeys(choices))} if choices else {})


def parse_json(source: str, what: str) -> Any:
    try:
        value = json.loads(source, object_pairs_hook=_without_repeats)
        # A lone surrogate is valid JSON, yet no message or journal could carry it.
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{what} is not one JSON object ({error!s:.100})") from None
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entries := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return entries


def answer_in(completion: Any) -> dict[str, Any]:
    """The one JSON object that the model wrote; `BadInput` says what came instead."""
    match completion:
        case {"choices": [{"message": dict(message)} as choice]}:
            ending, content = choice.get("finish_reason"), message.get("content")
        case _:
            raise BadInput("the response is not a chat completion with one choice")
    if message.get("refusal") or ending == "content_filter":
        raise BadInput(f"the model refused: {message.get('refusal') or ending!r:.200}")
    if ending == "length":
        raise BadInput("the reply was cut off at llm.max_tokens, or at the end of the context")
    if message.get("tool_calls") or message.get("function_call"):
        raise BadInput("the reply holds tool calls, not the JSON object")
    if not isinstance(content, str) or not content.strip():
        raise BadInput("the reply is empty")
    content = content.strip()
    if content.startswith("<think>"):
        content = content.partition("</think>")[2].strip()
    fenced = _WRAPPED.fullmatch(content)
    answer = parse_json(fenced[1] if fenced else content, "the reply")
    if not isinstance(answer, dict):
        raise BadInput("the reply is not one JSON object")
    return answer
