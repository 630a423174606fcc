"""Names that are safe as a file's name and as a field of a line."""

import functools
import itertools
import unicodedata
from collections.abc import Container, Hashable

import regex

from voxloom.speech.cuts import Supervision

UNKNOWN_SPEAKER = "unknown"

_UNSAFE = regex.compile(r"[^\p{L}\p{M}\p{N}_.-]+")
_LONGEST_BYTES = 150


def safe_name(text: str) -> str:
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", text)).encode()[:_LONGEST_BYTES].decode(errors="ignore")
    return name.strip("._").lstrip("-") or "unnamed"


def free_name(name: str, taken: Container[str]) -> str:
    if name not in taken:
        return name
    return next(numbered for number in itertools.count(2) if (numbered := f"{name}-{number}") not in taken)


class Namer:
    """Gives each thing its name, with a number if another has had it."""

    def __init__(self) -> None:
        self._names: dict[tuple[Hashable, str], str] = {}
        self._taken: set[str] = set()

    def __call__(self, thing: Hashable, name: str) -> str:
        if not (given := self._names.get((thing, name))):
            self._names[thing, name] = given = free_name(name, self._taken)
            self._taken.add(given)
        return given


class SpeakerLabels:
    """One word for each speaker, which no other speaker has."""

    def __init__(self) -> None:
        self._namer, self._safe = Namer(), functools.lru_cache(maxsize=1024)(safe_name)

    def __call__(self, supervision: Supervision) -> str:
        if supervision.speaker is None:
            return UNKNOWN_SPEAKER
        return self._namer((supervision.speaker_id, supervision.speaker), self._safe(supervision.speaker))
