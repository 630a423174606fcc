"""NeMo manifests: one JSON object on each line."""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import regex

from corpus.formats.columns import only_track, record_of, turns_of
from corpus.formats.reading import JSON, Reading, parse_json, suffix_of
from corpus.formats.records import from_record
from corpus.formats.rows import each
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string, read_time
from voxloom.speech.cuts import Cut
from voxloom.speech.spans import SAMPLE_RATE


def claims(path: Path, reading: Reading) -> bool:
    return suffix_of(path) in JSON and bool(regex.search('"audio_file(path|name)"', reading.head(path)))


def read(path: Path, reading: Reading) -> Found:
    find_audio = functools.partial(reading.audio, folder=path.parent)

    def utterances(place: str, item: Any) -> Iterator[Utterance]:
        record = parse_json(item)
        utterance = from_record(path, place, record, find_audio)
        # NeMo reads no further than `duration`, with or without an offset.
        if (
            utterance.start is None
            and record.keys() & {"audio_filepath", "audio_filename"}
            and as_string(record.get("duration"))
        ):
            utterance.end = read_time(record["duration"]) or None
        yield utterance

    return each(path, reading.json_items(path), utterances)


def lines(cuts: Iterable[Cut]) -> Iterator[bytes]:
    encode = msgspec.json.Encoder().encode
    for cut in cuts:
        track, first = only_track(cut), cut.supervisions[0]
        line = {"audio_filepath": track.source.file, "offset": track.span.start / SAMPLE_RATE} | record_of(cut)
        if len(cut.supervisions) == 1:
            line["speaker_id"], line["segment_id"] = first.speaker_id, first.segment_id
        else:
            line["supervisions"] = turns_of(cut)
        if track.source.channel is not None:
            line["channel"] = track.source.channel
        yield encode(line) + b"\n"
