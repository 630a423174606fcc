"""Telling from a tier's name whether it holds speech, and whose."""

from collections.abc import Sequence
from pathlib import Path

import regex

from corpus.formats.values import as_string
from corpus.reading.people import LONGEST_NAME
from voxloom.speech.errors import BadFileError

_LISTED = 50
_KINDS = {
    "utterances": "utterance utt sentence phrase text transcript transcription speech ipu turn default tx orthography",
    "words": "word ort ort-mau token",
    "other": "phone phoneme phon mau kan kan-mau syllable segment tone pitch noise comment note event marker "
    "translation ft gloss pos silence",
}
_KIND_OF = {name + plural: kind for kind, names in _KINDS.items() for name in names.split() for plural in ("", "s")}
# As in `Anna - words`, `tx@Anna` and `Anna (Utterance)`. A second tier of Anna's is `Anna (2)`.
_TWO_PARTS = regex.compile(r"(?P<who>.+?)(?: - |_| \()(?P<kind>[\w-]+)\)?|(?P<kind>[\w-]+)@(?P<who>.+)")


def spoken_tiers(path: Path, names: Sequence[str], wanted: Sequence[str]) -> dict[str, str]:
    """The tiers to read, each with its speaker. A speaker's words are read only if their utterances are not there."""
    if any(len(name) > LONGEST_NAME for name in names):
        raise BadFileError(path, f"a tier's name is longer than {LONGEST_NAME} characters; shorten it")
    parts = {name: _parts(name) for name in names}
    if wanted:
        chosen = [name for name in names if name.casefold() in map(str.casefold, wanted)]
    else:
        uttering = {who for who, kind in parts.values() if kind == "utterances"}
        chosen = [
            name
            for name, (who, kind) in parts.items()
            if kind == "utterances" or (kind == "words" and not (who in uttering or (uttering and not who)))
        ]
    if not chosen:
        listed = as_string(", ".join(names[:_LISTED]))
        raise BadFileError(path, f"no tier was found that holds the speech; name one with --tier: {listed}")
    return {name: parts[name][0] for name in chosen}


def _parts(name: str) -> tuple[str, str]:
    if kind := _KIND_OF.get(name.casefold()):
        return "", kind
    if found := _TWO_PARTS.fullmatch(name):
        if kind := _KIND_OF.get(found["kind"].casefold()):
            return found["who"], kind
        if found["kind"].isdecimal() and name.endswith(")"):
            return _parts(found["who"])
    return name, "utterances"
