"""The `llm` parameter section."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from planner_loop_ros.core.declared import declare
from planner_loop_ros.core.errors import BadInput

_KEY_DOMAINS = {"OPENAI_API_KEY": "openai.com", "GEMINI_API_KEY": "googleapis.com"}


@dataclass(frozen=True)
class LlmSettings:
    base_url: str = declare("", "An OpenAI-compatible endpoint, up to `/chat/completions`.")
    model: str = declare("", "The model's name on that endpoint.")
    api_key_env: str = declare("", "The environment variable with the key; unset sends no key.")
    vision: bool = declare(False, "Whether each turn sends the camera's colour image.")
    run_unconfirmed_goals: bool = declare(
        False, "Whether a goal that the model made runs without an operator's confirmation."
    )
    max_retries: int = declare(3, "Further requests in one turn, after one that failed.", 0, 20)
    timeout_s: float = declare(60.0, "How long one request may take in all.", 0.05, 3600)
    backoff_s: float = declare(1.0, "The wait after a server's failure; it doubles.", 0, 60)
    max_tokens: int = declare(2048, "The cap on one reply, reasoning included.", 16, 100_000)
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] = declare(
        "max_tokens", "The endpoint's name for that cap."
    )
    temperature: float | None = declare(None, "Sent only if set.", 0, 2)
    reasoning_effort: str = declare("", "Sent only if set, such as `low`.")

    def __post_init__(self) -> None:
        # Neither message repeats its value, in which someone may have put the key itself.
        if not re.fullmatch(r"([A-Z_][A-Z0-9_]*)?", self.api_key_env):
            raise BadInput("api_key_env must be a variable's name in capitals, never the key")
        if self.base_url and not _is_plain_url(self.base_url.strip()):
            raise BadInput(
                "base_url must look like http://127.0.0.1:8080/v1, with no user, password or query"
            )
        domain = _KEY_DOMAINS.get(self.api_key_env)
        if domain and self.base_url and not f".{self.host}".endswith(f".{domain}"):
            raise BadInput(
                f"{self.api_key_env} is sent only to {domain}, not to {self.host}; "
                "put that server's key in a variable of another name"
            )

    @property
    def url(self) -> str:
        return self.base_url.strip().rstrip("/").removesuffix("/chat/completions")

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


def _is_plain_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        addressed = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(addressed) and text.isprintable() and not re.search(r"[@?# ]", text)
