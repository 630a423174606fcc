"""Reaching an OpenAI-compatible service, so that its key is told to nobody else."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import openai

from voxloom.speech.errors import VoxloomError

_KEYS = {
    ("https", "api.openai.com"): "OPENAI_API_KEY",
    ("https", "generativelanguage.googleapis.com"): "GEMINI_API_KEY",
}
_RETRIES = 6
_REMEDIES = {
    400: "check the model's name, and what it accepts",
    401: "set {} to a key for it",
    403: "set {} to a key that may use this model",
    404: "check the model's name, and the address, which usually ends in /v1",
}
_GO_ON = "run the same command again to go on from what is stored"


class Endpoint:
    def __init__(self, url: str, *, key_name: str, timeout_s: float) -> None:
        """`key_name` is the environment variable for any host that has none of its own."""
        self.url, self._key_name = url, _KEYS.get(urlsplit(url)[:2], key_name)
        self._key = os.environ.get(self._key_name, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise VoxloomError(f"{self._key_name} holds a character that no key has; copy it again")
        # The client waits as Retry-After asks, or else for longer each time, on 408, 409, 429, 5xx and time-outs.
        self.client = openai.OpenAI(base_url=url, api_key=self._key or "none", timeout=timeout_s, max_retries=_RETRIES)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            # Some services repeat the key that they refuse. The original error is dropped for the same reason.
            said = " ".join(str(error.body.get("message") if isinstance(error.body, dict) else error.body).split())
            said = said.replace(self._key, "[the key]") if self._key else said
            said = "" if error.status_code == 401 else f" ({said[:300]})"
            remedy = _REMEDIES.get(error.status_code, _GO_ON).format(self._key_name)
            raise VoxloomError(f"{self.url} answered {error.status_code}{said}; {remedy}") from None
        except openai.APITimeoutError:
            raise VoxloomError(f"{self.url} kept timing out; raise --timeout, and {_GO_ON}") from None
        except openai.APIConnectionError:
            raise VoxloomError(f"{self.url} cannot be reached; check that it is running, and {_GO_ON}") from None
