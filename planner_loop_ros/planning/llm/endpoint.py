"""One request through the official client, which can be abandoned at any moment."""

import asyncio
import ipaddress
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.planning.llm.settings import LlmSettings

POLL_S = 0.02
MAX_REPLY_BYTES = 1024 * 1024
_HEADERS = (
    *("host", "accept", "content-type", "content-length", "user-agent"),
    "x-stainless-raw-response",  # The client reads this one back, to leave the body unparsed.
)
_MIN_SECRET_CHARS = 8
"""A shorter key is a placeholder, such as "none", and blanking it would garble replies."""


@dataclass(frozen=True)
class Response:
    status: int
    """HTTP's, or 0 if no whole response came; `text` then says why."""
    text: str
    retry_after_s: float = 0.0


class Endpoint:
    def __init__(self, settings: LlmSettings) -> None:
        if missing := [f"llm.{key}" for key in ("base_url", "model") if not getattr(settings, key)]:
            raise BadInput(f"planner.kind is llm, so {' and '.join(missing)} must be set")
        self.settings, self._key = settings, _read_key(settings.api_key_env)
        try:
            import openai
        except ImportError:
            raise BadInput("planner.kind is llm, which needs Python's `openai` package") from None
        self._openai = openai

    def post(self, body: dict[str, Any], check: Callable[[], None]) -> Response:
        """`check` may raise to end the wait; the connection closes, so the server stops too."""
        # `asyncio.run` would not return before a hanging name lookup did.
        loop = asyncio.new_event_loop()
        request = loop.create_task(self._exchange(body))
        deadline_s = time.monotonic() + self.settings.timeout_s
        try:
            while not request.done():
                check()
                if time.monotonic() > deadline_s:
                    return Response(0, f"no reply within {self.settings.timeout_s:g} s")
                loop.run_until_complete(asyncio.wait([request], timeout=POLL_S))
            return request.result()
        finally:
            request.cancel()
            loop.run_until_complete(asyncio.gather(request, return_exceptions=True))
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()

    async def _exchange(self, body: dict[str, Any]) -> Response:
        fields = dict(body)
        model, messages = fields.pop("model"), fields.pop("messages")
        try:
            async with (
                self._client() as client,
                # Older clients know only some of the fields by name.
                client.chat.completions.with_streaming_response.create(
                    model=model, messages=messages, extra_body=fields
                ) as response,
            ):
                data = bytearray()
                async for chunk in response.iter_bytes():
                    data += chunk
                    if len(data) > MAX_REPLY_BYTES:
                        return Response(0, f"the reply is over {MAX_REPLY_BYTES // 1024} KiB")
                return Response(response.status_code, self._blank(data.decode(errors="replace")))
        except self._openai.APIStatusError as error:
            # These quote the key, often half masked, where `_blank` would not find it.
            text = "" if error.status_code in (401, 403) else self._blank(error.response.text)
            wait = error.response.headers.get("retry-after", "")
            return Response(error.status_code, text, float(wait) if wait.isdecimal() else 0.0)
        except Exception as error:
            # A body that breaks off raises the HTTP library's own errors, which vary by version.
            cause = error.__cause__ or error
            return Response(0, self._blank(f"the connection failed: {cause!r}"))

    def _client(self) -> Any:
        http_client = getattr(self._openai, "DefaultAsyncHttpxClient", None)
        if http_client is None:  # Ubuntu 24.04's openai 1.12
            import httpx

            http_client = httpx.AsyncClient
        return self._openai.AsyncOpenAI(
            base_url=self.settings.url,
            api_key="unused",
            max_retries=0,
            timeout=None,
            http_client=http_client(
                follow_redirects=False,
                # What is meant for this machine must not leave it through a proxy.
                trust_env=not _is_local(self.settings.host),
                event_hooks={"request": [self._set_headers]},
            ),
        )

    async def _set_headers(self, request: Any) -> None:
        """The client adds headers from `OPENAI_*` variables, whichever host it is sent to."""
        for name in [name for name in request.headers if name.lower() not in _HEADERS]:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _blank(self, text: str) -> str:
        if len(self._key) < _MIN_SECRET_CHARS:
            return text
        # JSON may escape a slash, and does so again for JSON inside a string.
        return re.sub(re.escape(self._key).replace("/", r"\\*/"), "[key]", text)


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not key:
        raise BadInput(f"llm.api_key_env names {variable}, which is not set for the planner node")
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{variable} holds characters that no key has")
    return key


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
