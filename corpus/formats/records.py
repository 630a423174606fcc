"""How a record with named fields becomes an utterance."""

import functools
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import regex

from corpus.formats.utterances import Utterance, split_named
from corpus.formats.values import as_string, read_time
from corpus.reading.people import read_ages, read_gender
from corpus.reading.tables import by_heading, heading_key

# Where a record has two of a field's names, the earlier one is meant.
FIELDS = {
    "audio_filepath": ["file name", "audio", "audio path", "audio file", "audio filename", "path", "file path", "file",
                       "wav", "wav filename", "wav path", "clip", "recording"],
    "text": ["sentence", "raw transcription", "transcription", "transcript", "raw text", "normalized text", "words"],
    "offset": ["start", "start time", "begin", "start s", "start seconds", "from"],
    "end": ["end time", "stop", "end s", "end seconds", "to"],
    "start_ms": ["offset ms"],
    "end_ms": [],
    "duration": ["duration s", "duration seconds"],
    "duration_ms": [],
    "channel": [],
    "speaker": ["client id", "speaker id", "speaker name", "spk", "spk id"],
    "gender": ["sex"],
    "age": ["age range", "age group"],
    "accent": ["accents"],
    "split": ["subset", "set"],
    "lang": ["locale", "language"],
    "is_synthetic": ["synthetic"],
}  # fmt: skip
HEADINGS = by_heading(FIELDS)

_TIMES = ("offset", "start_ms"), ("end", "end_ms"), ("duration", "duration_ms")
_THOUSANDS = regex.compile(r"\d{1,3},\d{3}")
_ROW_IDS = {"segment_id", "speaker_id"}


def from_record(file: Path, place: str, record: Mapping[str, Any], find_audio: Callable[[str], str]) -> Utterance:
    keys, others = _keys(tuple(record))
    cells = {name: cell for name, key in keys.items() if (cell := as_string(record[key]))}
    if "audio_filepath" not in cells:
        raise ValueError("it names no audio file; add one")
    if "text" not in cells:
        raise ValueError("it has no text; add it, or remove the row")
    start, end, length = (_time(cells, *names) for names in _TIMES)
    if start is None and end is not None and keys.keys() & {"offset", "start_ms"}:
        raise ValueError("it has an end and no start; give both, or neither")
    if end is None and length is not None and start is not None:
        end = start + length
    attributes = {as_string(key): value for key in others if (value := _scalar(record[key])) is not None}
    ages = read_ages(cells["age"]) if "age" in cells else None
    if "age" in cells and not ages:
        attributes["age"] = cells["age"]
    return Utterance(
        file,
        place,
        find_audio(cells["audio_filepath"]),
        cells["text"],
        0 if start is None and end is not None else start,
        end,
        int(cells["channel"]) if cells.get("channel", "").isdecimal() else None,
        cells.get("speaker", ""),
        read_gender(cells.get("gender", "")),
        ages,
        cells.get("accent", ""),
        split_named(cells["split"]) if "split" in cells else "",
        cells.get("lang", ""),
        is_synthetic=cells.get("is_synthetic", "").lower() in {"true", "yes", "1"},
        attributes=attributes,
    )


def is_time(heading: str) -> bool:
    return any(HEADINGS.get(heading_key(heading)) in names for names in _TIMES)


def _time(cells: Mapping[str, str], in_seconds: str, in_ms: str) -> float | None:
    if in_seconds in cells:
        return read_time(cells[in_seconds])
    if _THOUSANDS.fullmatch(cell := cells.get(in_ms, "")):
        raise ValueError(f"{cell!r} could be thousands of milliseconds or a fraction; write it with no comma")
    return read_time(cell) / 1000 if in_ms in cells else None


@functools.lru_cache(maxsize=64)
def _keys(given: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """Which key holds each field, and the keys that are left."""
    by_key = {heading_key(key): key for key in reversed(given)}
    keys: dict[str, str] = {}
    for heading, name in HEADINGS.items():
        if heading in by_key:
            keys.setdefault(name, by_key[heading])
    return keys, [key for key in given if key and key not in keys.values() and key not in _ROW_IDS]


def _scalar(value: object) -> object:
    if isinstance(value, str):
        return value.replace("\0", "") or None
    return value if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)) else None
