"""One question to the model: bounded retries, charged to the task's time, and journalled."""

import base64
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.core.ports import Recorder
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.planning.llm.endpoint import POLL_S, Endpoint, Response
from planner_loop_ros.planning.llm.reply import Schema, answer_in, parse_json

T = TypeVar("T")
_MAX_WAIT_S = 60.0
_SAVE_EVERY_S = 1.0
_JOURNALLED_CHARS = 20_000
_QUOTED_CHARS = 300


@dataclass(frozen=True)
class Prompt:
    purpose: str
    rules: str
    """Our own words only. Whatever came from a user, a camera or a model goes in `data`."""
    data: dict[str, Any]
    schema: Schema
    jpeg: bytes = b""


class Chat:
    """For one run. No request carries anything over from an earlier question."""

    def __init__(
        self, endpoint: Endpoint, stop: Stop, recorder: Recorder, save: Callable[[], None]
    ) -> None:
        """`save` stores the records and the time spent, so that a crash gives none back."""
        self.settings = endpoint.settings
        self._endpoint, self._stop, self._save = endpoint, stop, save
        self.record = recorder.record
        self._saved_s = 0.0

    def ask(self, prompt: Prompt, read: Callable[[dict[str, Any]], T]) -> T:
        """`read` raises `BadInput` for an answer that is worth asking again; `Fault` ends it."""
        settings, data = self.settings, prompt.data
        for tries in range(1, settings.max_retries + 2):
            response, entry = self._request(prompt, data, tries)
            try:
                return read(self._answer(response, entry))
            except BadInput as error:
                problem = entry["problem"] = f"{error!s:.400}"
            finally:
                self.record("llm_reply", entry)
            if not _may_pass(response.status) or tries > settings.max_retries:
                break
            if response.status == 200:
                data = prompt.data | {"your_last_reply_was_unusable": problem}
            else:
                backoff_s = settings.backoff_s * 2 ** (tries - 1)
                self._wait(min(_MAX_WAIT_S, max(backoff_s, response.retry_after_s)))
        count = f" {tries} times" if tries > 1 else ""
        raise Fault(f"the language model at {settings.url} failed{count}: {problem}")

    def _request(
        self, prompt: Prompt, data: dict[str, Any], tries: int
    ) -> tuple[Response, dict[str, Any]]:
        self._stop.check()
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        entry: dict[str, Any] = {"purpose": prompt.purpose, "try": tries}
        sent = {"model": self.settings.model, "system": prompt.rules, "user": text}
        self.record("llm_request", entry | sent | {"image_bytes": len(prompt.jpeg)})
        started_s = time.monotonic()
        response = self._endpoint.post(self._body(prompt, text), self._check)
        seconds = round(time.monotonic() - started_s, 3)
        reply = response.text[:_JOURNALLED_CHARS]
        return response, entry | {"status": response.status, "seconds": seconds, "reply": reply}

    def _body(self, prompt: Prompt, text: str) -> dict[str, Any]:
        settings = self.settings
        content: object = text
        if prompt.jpeg:
            url = f"data:image/jpeg;base64,{base64.b64encode(prompt.jpeg).decode()}"
            content = [
                {"type": "text", "text": text},
                {"type": "image_url", "image_url": {"url": url}},
            ]
        optional = {
            "temperature": settings.temperature,
            "reasoning_effort": settings.reasoning_effort or None,
        }
        return {
            "model": settings.model,
            "messages": [
                {"role": "system", "content": prompt.rules},
                {"role": "user", "content": content},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": prompt.purpose, "strict": True, "schema": prompt.schema},
            },
            settings.max_tokens_field: settings.max_tokens,
        } | {key: value for key, value in optional.items() if value is not None}

    def _answer(self, response: Response, entry: dict[str, Any]) -> dict[str, Any]:
        if response.status in (401, 403):
            key = self.settings.api_key_env or "the variable that llm.api_key_env should name"
            raise BadInput(f"HTTP {response.status}; check the key in {key}")
        if response.status != 200:
            detail = " ".join(response.text[:_QUOTED_CHARS].split())
            raise BadInput(f"HTTP {response.status} {detail}" if response.status else detail)
        completion = parse_json(response.text, "the response")
        match completion:
            case {"usage": dict(usage)}:
                counts = ("prompt_tokens", "completion_tokens", "total_tokens")
                entry |= {key: usage[key] for key in counts if isinstance(usage.get(key), int)}
        return answer_in(completion)

    def _check(self) -> None:
        self._stop.check()
        if time.monotonic() - self._saved_s > _SAVE_EVERY_S:
            self._saved_s = time.monotonic()
            self._save()

    def _wait(self, seconds: float) -> None:
        until_s = time.monotonic() + seconds
        while time.monotonic() < until_s:
            self._check()
            time.sleep(POLL_S)


def _may_pass(status: int) -> bool:
    """Any other status would only come again: a wrong key, model, path or field."""
    return status in (0, 200, 408, 409, 429) or status >= 500
