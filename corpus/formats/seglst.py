"""SegLST, the JSON list of segments that MeetEval and the CHiME challenges use."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from corpus.formats.reading import JSON, Reading, parse_json, suffix_of
from corpus.formats.rows import each
from corpus.formats.timed import audio_named, on_the_clock, speaker_named
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string, as_words, read_time
from voxloom.speech.cuts import Cut


def claims(path: Path, reading: Reading) -> bool:
    head = reading.head(path) if suffix_of(path) in JSON else ""
    return '"session_id"' in head and '"words"' in head


class Item(NamedTuple):
    recording: str
    speaker: str
    times: tuple[float, ...]
    """Its start and end, or nothing."""
    text: str


def parse_item(item: Any, *, needs_times: bool = True, needs_words: bool = True) -> Item:
    record = parse_json(item)
    times = ("start_time", "end_time") if needs_times or "start_time" in record else ()
    return Item(
        as_string(record["session_id"]),
        as_string(record.get("speaker")),
        tuple(read_time(record[key]) for key in times),
        as_words(record["words"]) if needs_words else "",
    )


def read(path: Path, reading: Reading) -> Found:
    def utterances(place: str, item: Any) -> Iterator[Utterance]:
        recording, speaker, (start, end), text = parse_item(item)
        audio = audio_named(recording, path, reading)
        yield Utterance(path, place, audio, text, start, end, speaker=speaker_named(speaker))

    return each(path, reading.json_items(path), utterances)


def lines(cuts: Iterable[Cut]) -> Iterator[bytes]:
    encode, between = msgspec.json.Encoder().encode, b"\n"
    yield b"["
    for conversation, _, speaker, start, end, text in on_the_clock(cuts):
        yield between + encode(
            {"session_id": conversation, "speaker": speaker, "start_time": start, "end_time": end, "words": text}
        )
        between = b",\n"
    yield b"\n]\n"
