"""Hugging Face's audio folders, and Parquet files with the audio inside or beside them."""

import functools
import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from corpus.formats import nemo, table
from corpus.formats.reading import JSON, Reading, suffix_of
from corpus.formats.records import from_record
from corpus.formats.rows import each
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string
from corpus.reading.walking import MEDIA
from voxloom.speech.errors import BadFileError
from voxloom.speech.files import require_room, written_whole

_MOST_ROWS = 10**7


def claims(path: Path, reading: Reading) -> bool:
    if suffix_of(path) in JSON:
        return 'file_name"' in reading.head(path)
    return suffix_of(path) == ".parquet" or (path.stem.lower() == "metadata" and table.claims(path, reading))


def read(path: Path, reading: Reading) -> Found:
    if suffix_of(path) != ".parquet":
        return nemo.read(path, reading) if suffix_of(path) in JSON else table.read(path, reading)

    def utterances(place: str, record: dict[str, Any]) -> Iterator[Utterance]:
        held = next((value for value in record.values() if isinstance(value, dict) and "bytes" in value), {})
        name = as_string(held.get("path"))
        if held.get("bytes"):
            # Times in such a row are where it was cut from, and the audio is already cut.
            clip = {
                key: record[key] for key in record if key not in {"offset", "start", "end", "start_time", "end_time"}
            }
            extract = functools.partial(_extract, held["bytes"], reading.extracted)
            utterance = from_record(path, place, clip | {"audio_filepath": name or "audio"}, extract)
            utterance.recording = PurePosixPath(name).stem or as_string(record.get("id"))
            yield utterance
        else:
            named = record | {"audio_filepath": name} if name else record
            yield from_record(path, place, named, functools.partial(reading.audio, folder=path.parent))

    reading.extracted.mkdir(parents=True, exist_ok=True)
    require_room(reading.extracted, reading.boundary.require(path).stat().st_size, purpose=f"the audio of {path.name}")
    return each(path, ((f"row {number}", record) for number, record in enumerate(_records(path), 1)), utterances)


def _records(path: Path) -> Iterator[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            if file.metadata.num_rows > _MOST_ROWS:
                raise BadFileError(path, f"it has more than {_MOST_ROWS:,} rows; split it")
            labels = _class_labels(file.schema_arrow.metadata or {})
            for batch in file.iter_batches(batch_size=64):
                for record in batch.to_pylist():
                    yield record | {key: names.get(record.get(key)) for key, names in labels.items()}
    except (pa.ArrowException, OSError, OverflowError, RecursionError, ValueError) as error:
        raise BadFileError(path, "it is not a whole Parquet file; copy it again") from error


def _class_labels(metadata: Mapping[bytes, bytes]) -> dict[str, dict[int, str]]:
    """A column of class labels, such as gender, holds numbers. Their names are in the metadata."""
    match json.loads(metadata.get(b"huggingface", "{}")):
        case {"info": {"features": dict(features)}}:
            return {
                key: dict(enumerate(kind["names"]))
                for key, kind in features.items()
                if isinstance(kind, dict) and isinstance(kind.get("names"), list)
            }
    return {}


def _extract(sound: bytes, folder: Path, name: str) -> str:
    digest, ending = hashlib.sha256(sound).hexdigest(), PurePosixPath(name).suffix.lower()
    path = folder / digest[:2] / f"{digest}{ending if ending in MEDIA else '.audio'}"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with written_whole(path) as file:
            file.write(sound)
    return str(path)
