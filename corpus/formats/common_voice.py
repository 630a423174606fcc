"""Common Voice: TSV files beside a folder of clips. Its columns have changed between releases."""

import functools
from collections.abc import Sequence
from pathlib import Path

from corpus.formats import table
from corpus.formats.reading import Reading
from corpus.formats.utterances import Found, Utterance, split_named
from corpus.reading.tables import heading_key

_UNCHECKED = {"invalidated", "other"}


def claims(path: Path, reading: Reading) -> bool:
    return table.claims(path, reading) and "clientid" in heading_key(reading.head(path)[:2000])


def choose(paths: Sequence[Path]) -> list[Path]:
    """The splits come first. They repeat rows of validated.tsv, and a row is taken from where it is first met."""
    checked = [path for path in paths if path.stem.lower() not in _UNCHECKED]
    return sorted(checked, key=lambda path: not split_named(path.stem))


def read(path: Path, reading: Reading) -> Found:
    clips = path.parent / "clips"
    find_audio = functools.partial(reading.audio, folder=clips if clips.is_dir() else path.parent)
    reading.licence = "CC0 1.0"
    for found in table.read(path, reading, find_audio):
        if isinstance(found, Utterance):
            found.attributes.pop("segment", None)
        yield found
