"""SegLST, the JSON list of segments that MeetEval and the CHiME challenges use."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from corpus.formats.nemo import JSON
from corpus.formats.reading import Reading, parse_json, suffix_of
from corpus.formats.timed import audio_named, on_the_clock, speaker_named
from corpus.formats.utterances import Found, Utterance, as_string, each, read_time
from voxloom.speech.cuts import Cut


def claims(path: Path, reading: Reading) -> bool:
    head = reading.head(path) if suffix_of(path) in JSON else ""
    return '"session_id"' in head and '"words"' in head


def read(path: Path, reading: Reading) -> Found:
    def utterances(place: str, item: Any) -> Iterator[Utterance]:
        record = parse_json(item)
        start, end = (read_time(as_string(record[key])) for key in ("start_time", "end_time"))
        audio = audio_named(as_string(record["session_id"]), path, reading)
        text, speaker = as_string(record["words"]), speaker_named(record.get("speaker"))
        yield Utterance(path, place, audio, text, start, end, speaker=speaker)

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
