"""The text corpus: a record for each speaker's turn."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from corpus.formats.writing import Writing

COLUMNS = ("session", "title", "date", "order", "speaker", "role", "text", "lang")


def lines(turns: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    encode = msgspec.json.Encoder().encode
    return (encode(turn) + b"\n" for turn in turns)


def write_parquet(turns: Iterable[dict[str, Any]], writing: Writing) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema(dict.fromkeys(COLUMNS, pa.string()) | {"date": pa.date32(), "order": pa.int32()})
    with writing.open("turns.parquet") as file, pq.ParquetWriter(file, schema) as writer:
        for group in itertools.batched(turns, 10_000):
            writer.write_table(pa.Table.from_pylist(list(group), schema))
