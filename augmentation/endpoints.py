"""Reaching an OpenAI-compatible service, so that its key is told to nobody else."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import openai

from voxloom.speech.errors import VoxloomError

_OPENAI = "https", "api.openai.com"
_KEYS = {_OPENAI: "OPENAI_API_KEY", ("https", "generativelanguage.googleapis.com"): "GEMINI_API_KEY"}
_FILTERED = {"content_filter", "content_policy_violation", "invalid_prompt"}
_RETRIES = 6
_REMEDIES = {
    400: "check the model's name, and what it accepts",
    401: "set {} to a key for it",
    403: "set {} to a key that may use this model",
    404: "check the model's name, and the address, which usually ends in /v1",
}
_GO_ON = "run the same command again to go on from what is stored"


class FilteredError(VoxloomError):
    """A service would not take one request for what it says. It may take others."""


class Endpoint:
    def __init__(self, url: str, *, key_name: str, timeout_s: float) -> None:
        """`key_name` is the environment variable for any host that has none of its own."""
        self.url, self._key_name = url, _KEYS.get(urlsplit(url)[:2], key_name)
        self._key = os.environ.get(self._key_name, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise VoxloomError(f"{self._key_name} holds a character that no key has; copy it again")
        key = self._key or "none"
        headers = {} if urlsplit(url)[:2] == _OPENAI else _unsent_headers() | {"Authorization": f"Bearer {key}"}
        # The client waits as Retry-After asks, or else for longer each time, on 408, 409, 429, 5xx and time-outs.
        self.client = openai.OpenAI(
            base_url=url, api_key=key, default_headers=headers, timeout=timeout_s, max_retries=_RETRIES
        )

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            # Some services repeat the key that they refuse. The original error is dropped for the same reason.
            said = message_of(error).replace(self._key, "[the key]") if self._key else message_of(error)
            said = "" if error.status_code == 401 else f" ({said[:300]})"
            remedy = _REMEDIES.get(error.status_code, _GO_ON).format(self._key_name)
            if error.code == "insufficient_quota":
                remedy = f"add credit to the account of {self._key_name}, and {_GO_ON}"
            kind = FilteredError if error.code in _FILTERED else VoxloomError
            raise kind(f"{self.url} answered {error.status_code}{said}; {remedy}") from None
        except openai.APITimeoutError:
            raise VoxloomError(f"{self.url} kept timing out; raise --timeout, and {_GO_ON}") from None
        except openai.APIConnectionError:
            raise VoxloomError(f"{self.url} cannot be reached; check that it is running, and {_GO_ON}") from None


def message_of(error: openai.APIStatusError) -> str:
    """Gemini puts its error in a list, and a server built on FastAPI calls it `detail`."""
    said: Any = error.body[0] if isinstance(error.body, list) and error.body else error.body
    for name in ("error", "detail", "message"):
        said = said.get(name, said) if isinstance(said, dict) else said
    return " ".join(str(said or error.response.reason_phrase).split())


def _unsent_headers() -> dict[str, Any]:
    """The client takes these from the environment. They are OpenAI's alone, and may hold a key."""
    custom = (line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
    return dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *filter(None, custom)], openai.omit)
