"""What every reader gives, and how a record with named fields becomes one."""

import functools
import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import regex
from msgspec import Struct, field

from corpus.reading.people import Ages, read_ages, read_gender
from corpus.reading.tables import by_heading, heading_key
from voxloom.speech.cuts import DEV, TEST, TRAIN, one_line
from voxloom.speech.errors import BadFileError


class Utterance(Struct, gc=False):
    file: Path
    place: str
    """Where it stands in that file, such as `line 7`."""
    audio: str
    text: str
    start: float | None = None
    """In seconds. With no start, it is a clip: the whole of its file."""
    end: float | None = None
    channel: int | None = None
    speaker: str = ""
    gender: str = ""
    ages: Ages | None = None
    accent: str = ""
    split: str = ""
    language: str = ""
    recording: str = ""
    """The source's name for the audio, where that is not the file's."""
    is_synthetic: bool = False
    is_unlabelled: bool = False
    """A stretch that the source says to ignore, since what is spoken in it was not written down."""
    attributes: dict[str, Any] = field(default_factory=dict)

    def fault(self, cause: object) -> BadFileError:
        return BadFileError(self.file, f"{self.place}: {cause}")


type Found = Iterator[Utterance | BadFileError]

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

_SPLITS = {"train": TRAIN, "training": TRAIN, "test": TEST, "eval": TEST}
_SPLITS |= dict.fromkeys(["dev", "val", "valid", "validation", "development"], DEV)
_TIME = regex.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?(?:e[-+]?\d+)?|[.,]\d+) ?s?", regex.IGNORECASE)
_ROW_IDS = {"segment_id", "speaker_id"}


def each[T](file: Path, items: Iterable[tuple[str, T]], read: Callable[[str, T], Iterable[Utterance]]) -> Found:
    """Read each item at its place in the file. One that is bad is reported, and the rest go on."""
    for place, item in items:
        try:
            yield from read(place, item)
        except KeyError as error:
            yield BadFileError(file, f"{place}: it has no {error}; add it")
        except (BadFileError, ValueError) as error:
            yield BadFileError(file, f"{place}: {error}")
        except (AttributeError, IndexError, TypeError):
            yield BadFileError(file, f"{place}: it is not laid out as this format asks; correct or remove it")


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


def as_string(value: object) -> str:
    if isinstance(value, str):
        return one_line(value.replace("\0", ""))
    return "" if _scalar(value) is None else str(value)


def read_time(cell: str) -> float:
    """Seconds, from `83.5`, `83,5` or `0:01:23.5`."""
    if not (found := _TIME.fullmatch(unicodedata.normalize("NFKC", cell))) or len(cell) > 40:
        raise ValueError(f"{cell[:40]!r} is not a time; give seconds from the start of the audio")
    return 3600 * int(found[1] or 0) + 60 * int(found[2] or 0) + float(found[3].replace(",", "."))


@functools.lru_cache(maxsize=1024)
def split_named(*names: str) -> str:
    """The split that the first of these file or folder names speaks of, as in `cuts_dev-clean`."""
    words = (word for name in names for word in regex.findall(r"[a-z]+", name.lower()))
    return next((_SPLITS[word] for word in words if word in _SPLITS), "")


_TIMES = ("offset", "start_ms"), ("end", "end_ms"), ("duration", "duration_ms")


def _time(cells: Mapping[str, str], in_seconds: str, in_ms: str) -> float | None:
    if in_seconds in cells:
        return read_time(cells[in_seconds])
    return read_time(cells[in_ms]) / 1000 if in_ms in cells else None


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
