"""Parquet shards, laid out as the Hugging Face Hub reads them."""

import hashlib
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from corpus.formats.card import hub_split
from corpus.formats.columns import only_track, record_of, turns_of
from corpus.formats.sounds import Sounds
from corpus.formats.writing import Writing
from voxloom.speech.cuts import Cut
from voxloom.speech.spans import to_samples, to_seconds

SHARD_LENGTH = to_samples(5 * 3600)
"""About 300 MB of FLAC."""
# The Hub's viewer reads a row group at a time.
_ROWS_IN_A_GROUP = 100
_TURN = pa.struct({"start": pa.float64(), "end": pa.float64(), "speaker": pa.string(), "text": pa.string()})
_COLUMNS = {
    "id": pa.string(),
    "duration": pa.float64(),
    **dict.fromkeys(["text", "speaker", "gender", "age", "accent", "lang"], pa.string()),
    "is_synthetic": pa.bool_(),
    "supervisions": pa.list_(_TURN),
}
_WITH_AUDIO = pa.schema({"audio": pa.struct({"bytes": pa.binary(), "path": pa.string()})} | _COLUMNS)
_WITHOUT_AUDIO = pa.schema({"audio_filepath": pa.string(), "offset": pa.float64(), "channel": pa.int16()} | _COLUMNS)
_FEATURES = json.dumps({"info": {"features": {"audio": {"_type": "Audio"}}}})
_STAMP = b"voxloom"


def write(cuts: Iterable[Cut], writing: Writing, sounds: Sounds | None) -> Iterator[Cut]:
    """Yields the cuts that are in the shards. One that already holds what it should is left as it is."""
    for number, shard in enumerate(_shards(cuts)):
        name = f"data/{hub_split(shard[0].split)}-{number:05}.parquet"
        contents = [(_row(cut), sounds.renderer.digest_of(cut) if sounds else _place(cut)) for cut in shard]
        stamp = hashlib.sha256(repr(contents).encode()).hexdigest().encode()
        if _holds(writing.claim(name), stamp, len(shard)):
            yield from shard
            continue
        schema = _WITH_AUDIO.with_metadata({"huggingface": _FEATURES}) if sounds else _WITHOUT_AUDIO
        schema = schema.with_metadata((schema.metadata or {}) | {_STAMP: stamp})
        rows = (
            ((cut, {"audio": {"bytes": flac, "path": f"{cut.name}.flac"}}) for cut, flac in sounds.as_flac(shard))
            if sounds
            else ((cut, _place(cut)) for cut in shard)
        )
        with writing.open(name) as file, pq.ParquetWriter(file, schema, write_page_index=True) as writer:
            for group in itertools.batched(rows, _ROWS_IN_A_GROUP):
                writer.write_table(pa.Table.from_pylist([audio | _row(cut) for cut, audio in group], schema))
                yield from (cut for cut, _ in group)


def _row(cut: Cut) -> dict[str, Any]:
    return record_of(cut) | {"supervisions": turns_of(cut)}


def _place(cut: Cut) -> dict[str, Any]:
    track = only_track(cut)
    return {
        "audio_filepath": track.source.file,
        "offset": to_seconds(track.span.start),
        "channel": track.source.channel,
    }


def _holds(path: Path, stamp: bytes, count: int) -> bool:
    try:
        about = pq.read_metadata(path)
    except (pa.ArrowException, OSError):
        return False
    return bool(about.num_rows == count and (about.metadata or {}).get(_STAMP) == stamp)


def _shards(cuts: Iterable[Cut]) -> Iterator[Sequence[Cut]]:
    shard, length = [], 0
    for cut in cuts:
        shard.append(cut)
        if (length := length + cut.length) >= SHARD_LENGTH:
            yield shard
            shard, length = [], 0
    if shard:
        yield shard
