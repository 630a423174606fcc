"""CSV and TSV, with a header."""

import csv
import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from corpus.formats.columns import only_track, record_of
from corpus.formats.reading import Reading, suffix_of
from corpus.formats.records import HEADINGS, from_record
from corpus.formats.rows import each
from corpus.formats.utterances import Found
from corpus.reading.tables import as_cell, find_header, from_cell, heading_key, open_table, split_lines
from voxloom.speech.cuts import Cut
from voxloom.speech.errors import BadFileError
from voxloom.speech.spans import SAMPLE_RATE

TABLES = {".csv", ".tsv", ".tab", ".txt"}

_COLUMNS = "id file_name start end channel duration text speaker gender age accent lang is_synthetic".split()


def claims(path: Path, reading: Reading) -> bool:
    if suffix_of(path) not in TABLES:
        return False
    head = split_lines(reading.head(path))
    header = find_header(head, HEADINGS, ["audio_filepath"])
    return bool(header and header == find_header(head, HEADINGS, ["text"]))


def read(path: Path, reading: Reading, find_audio: Callable[[str], str] | None = None) -> Found:
    table = open_table(path, reading.text(path), HEADINGS, ["audio_filepath"])
    if "text" not in {HEADINGS.get(heading_key(heading)) for heading in table.headings}:
        raise BadFileError(path, "no column is named text, sentence or transcription; rename the one that holds it")
    keys = [key for key in map(heading_key, table.headings) if key in HEADINGS]
    if twice := next((key for key, count in Counter(keys).items() if count > 1), None):
        raise BadFileError(path, f"two columns are both named {twice}; remove or rename one")
    find = find_audio or functools.partial(reading.audio, folder=path.parent)
    for row in table.rows:
        if isinstance(row, BadFileError):
            yield row
        else:
            record = dict(zip(table.headings, map(from_cell, row[1]), strict=False))
            yield from each(path, [(f"line {row[0]}", record)], lambda at, cells: [from_record(path, at, cells, find)])


class _Encoded:
    """A file that gives back what is written to it."""

    write = staticmethod(str.encode)


def lines(cuts: Iterable[Cut]) -> Iterator[bytes]:
    writer = csv.writer(_Encoded())
    # Without this mark, Excel takes UTF-8 for the local code page.
    yield "\ufeff".encode() + writer.writerow(_COLUMNS)
    for cut in cuts:
        track = only_track(cut)
        name, duration, text, speaker, gender, age, accent, *rest = record_of(cut).values()
        times = track.span.start / SAMPLE_RATE, track.span.end / SAMPLE_RATE
        people = as_cell(speaker or ""), as_cell(gender), age, as_cell(accent)
        yield writer.writerow(
            [name, track.source.file, *times, track.source.channel, duration, as_cell(text), *people, *rest]
        )
