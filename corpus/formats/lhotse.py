"""Lhotse manifests, as plain JSON: its own loader needs torch, and would run a source that is a command."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from corpus.formats.columns import only_track
from corpus.formats.finding import COMMAND
from corpus.formats.names import SpeakerLabels
from corpus.formats.reading import JSON, Reading, parse_json, suffix_of
from corpus.formats.records import from_record, is_time
from corpus.formats.rows import each
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string, read_time
from corpus.formats.writing import Writing
from corpus.reading.people import spell_ages
from voxloom.speech.cuts import Cut, one_line
from voxloom.speech.errors import BadFileError
from voxloom.speech.spans import SAMPLE_RATE

type Record = dict[str, Any]


def claims(path: Path, reading: Reading) -> bool:
    head = reading.head(path) if suffix_of(path) in JSON else ""
    return '"recording_id"' in head or ('"sources"' in head and '"sampling_rate"' in head)


def choose(paths: Sequence[Path]) -> list[Path]:
    """Supervisions with their recordings say all that cuts do."""
    names = {path: path.name.lower() for path in paths}
    supervisions = [path for path in paths if "supervisions" in names[path] and _partner(path) in paths]
    covered = {path.parent for path in supervisions}
    return supervisions + [path for path in paths if path.parent not in covered and "recordings" not in names[path]]


def read(path: Path, reading: Reading) -> Found:
    if "recordings" in path.name:
        path = path.with_name(path.name.replace("recordings", "supervisions"))
    if '"supervisions"' in reading.head(path):
        yield from each(path, reading.json_items(path), lambda *item: _from_cut(path, reading, *item))
        return
    if (listing := _partner(path)) == path or not listing.exists():
        raise BadFileError(path, "its recordings are not beside it; name the two files …recordings… and …supervisions…")
    recordings: dict[str, Record | None] = {}

    def note(place: str, item: Any) -> list[Utterance]:
        recording = parse_json(item)
        recordings[recording["id"]] = None
        recordings[recording["id"]] = _checked(recording)
        return []

    def utterances(place: str, item: Any) -> Iterator[Utterance]:
        supervision = parse_json(item)
        if supervision["recording_id"] not in recordings:
            raise ValueError(f"{supervision['recording_id']} is not in {listing.name}; add it")
        if recording := recordings[supervision["recording_id"]]:
            yield _utterance(path, place, reading, supervision, recording)

    yield from each(listing, reading.json_items(listing), note)
    yield from each(path, reading.json_items(path), utterances)


def _partner(path: Path) -> Path:
    return path.with_name(path.name.replace("supervisions", "recordings"))


def _checked(recording: Record) -> Record:
    if kinds := {source["type"] for source in recording["sources"]} - {"file"}:
        cause = COMMAND if "command" in kinds else f"its audio is of type {kinds.pop()}; write it to a file"
        raise ValueError(f"{recording['id']}: {cause}")
    if any(transform["name"] != "Resample" for transform in recording.get("transforms") or ()):
        raise ValueError(f"{recording['id']}: its audio is perturbed as it is loaded; take in the plain manifest")
    return recording


def _from_cut(path: Path, reading: Reading, place: str, item: Any) -> Iterator[Utterance]:
    cut = parse_json(item)
    if "recording" not in cut:
        raise ValueError(f"{cut['id']} is a mix, or has no recording; save its audio with Lhotse first")
    for supervision in cut["supervisions"]:
        start = round(cut["start"] + supervision["start"], 7)
        yield _utterance(path, place, reading, supervision | {"start": start}, _checked(cut["recording"]))


def _utterance(path: Path, place: str, reading: Reading, supervision: Record, recording: Record) -> Utterance:
    wanted = channel if isinstance(channel := supervision.get("channel", 0), list) else [channel]
    sources = [source for source in recording["sources"] if set(wanted) <= set(source["channels"])]
    if not sources:
        raise ValueError(f"no one file of {recording['id']} holds channels {wanted}; give it one channel")
    channels = sources[0]["channels"]
    # Lhotse gives `custom` no meaning, so an `offset` or `end` there must not move the supervision.
    custom = {key: value for key, value in (supervision.get("custom") or {}).items() if not is_time(key)}
    record = custom | {key: supervision[key] for key in supervision if key != "recording_id"}
    record["audio_filepath"], record["start"] = sources[0]["source"], read_time(supervision["start"])
    record["channel"] = channels.index(wanted[0]) if len(wanted) == 1 < len(channels) else None
    utterance = from_record(path, place, record, lambda name: reading.audio(name, folder=path.parent))
    utterance.recording = as_string(recording["id"])
    return utterance


def lines(cuts: Iterable[Cut]) -> Iterator[bytes]:
    encode = msgspec.json.Encoder().encode
    return (encode(record) + b"\n" for record in _records(cuts))


def write(cuts: Iterable[Cut], writing: Writing) -> None:
    encode, last = msgspec.json.Encoder().encode_lines, None
    with ExitStack() as stack:
        files = (
            stack.enter_context(writing.open(f"{name}.jsonl.gz")) for name in ("cuts", "recordings", "supervisions")
        )
        cut_file, recordings, supervisions = (stack.enter_context(gzip.GzipFile("", "wb", 3, f, 0)) for f in files)
        for cut in _records(cuts):
            cut_file.write(encode([cut]))
            if last != (last := cut["recording"]["id"]):
                recordings.write(encode([cut["recording"]]))
            supervisions.write(
                encode([s | {"start": round(s["start"] + cut["start"], 7)} for s in cut["supervisions"]])
            )


def _records(cuts: Iterable[Cut]) -> Iterator[Record]:
    label = SpeakerLabels()
    for cut in cuts:
        source, span = (track := only_track(cut)).source, track.span
        channels = list(range(source.channels))
        channel = source.channel if source.channel is not None else channels if len(channels) > 1 else 0
        samples = round(source.length * source.rate / SAMPLE_RATE)
        yield {
            "id": cut.name,
            "type": "MultiCut" if channel is channels else "MonoCut",
            "start": span.start / SAMPLE_RATE,
            "duration": span.length / SAMPLE_RATE,
            "channel": channel,
            "supervisions": [
                {
                    "id": f"{cut.name}-{number:03}" if len(cut.supervisions) > 1 else cut.name,
                    "recording_id": source.name,
                    "start": part.span.start / SAMPLE_RATE,
                    "duration": part.span.length / SAMPLE_RATE,
                    "channel": channel,
                    "text": one_line(part.text),
                    "language": cut.language,
                    "speaker": part.speaker and label(part),
                    "gender": part.gender or None,
                    "custom": {
                        "age": spell_ages(part.age_min, part.age_max),
                        "accent": part.accent,
                        "is_synthetic": part.is_synthetic,
                    },
                }
                for number, part in enumerate(cut.supervisions)
            ],
            "recording": {
                "id": source.name,
                "sources": [
                    {
                        "type": "file" if source.file.startswith("/") else "url",
                        "channels": channels,
                        "source": source.file,
                    }
                ],
                "sampling_rate": source.rate,
                "num_samples": samples,
                "duration": samples / source.rate,
                "channel_ids": channels,
            },
        }
