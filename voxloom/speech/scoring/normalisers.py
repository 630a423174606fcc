"""What is done to both texts before they are scored. A normaliser that changes gets a new version."""

import functools
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import regex

from voxloom.speech.cuts import SPEAKER_CHANGE
from voxloom.speech.errors import VoxloomError

# These are not shared with the datasets' text rules, which are free to improve.
_TAG = regex.compile(r"\[[^\[\]]*\]|</?[^\s<>][^<>]*>|\{[^{}]*\}")
_NOT_A_WORD = regex.compile(r"(?!(?<=[\p{L}\p{M}])'(?=\p{L})|(?<=\d)[.,:](?=\d))[\p{P}\p{S}]")
_INVISIBLE = regex.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


@dataclass(frozen=True, slots=True)
class Normaliser:
    name: str
    """With its version, as in `basic@1`."""
    _change: Callable[[str, str], str]

    def __call__(self, text: str, language: str = "") -> str:
        """Every one keeps `<sc>`."""
        if SPEAKER_CHANGE not in text:
            return self._change(text, language)
        return f" {SPEAKER_CHANGE} ".join(self._change(piece, language) for piece in text.split(SPEAKER_CHANGE))


def normaliser_named(name: str) -> Normaliser:
    """With no version, the latest."""
    wanted = name.strip().lower()
    if known := [key for key in _NORMALISERS if wanted in {key, key.partition("@")[0]}]:
        return Normaliser(known[-1], _NORMALISERS[known[-1]])
    raise VoxloomError(f"there is no normaliser named {name!r}; use one of {', '.join(_NORMALISERS)}")


def _basic(text: str, language: str) -> str:
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", _TAG.sub(" ", text))).replace("’", "'").replace("İ", "i")
    text = text.replace("I", "ı") if language[:2] in {"tr", "az"} else text
    return " ".join(_NOT_A_WORD.sub(" ", text.lower()).split())


@functools.cache
def _whispers() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    normalise: Callable[[str], str] = EnglishTextNormalizer()
    return normalise


_NORMALISERS: dict[str, Callable[[str, str], str]] = {
    "none@1": lambda text, language: text,
    "basic@1": _basic,
    "english@1": lambda text, language: _whispers()(text.replace("’", "'")).strip(),
}
