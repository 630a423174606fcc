"""FLEURS: TSV with no header and no speakers. The first column numbers the sentence, which several people read."""

from collections.abc import Iterator
from pathlib import Path

import regex

from corpus.formats.reading import Reading, suffix_of
from corpus.formats.rows import each
from corpus.formats.table import TABLES
from corpus.formats.utterances import Found, Utterance
from corpus.reading.people import read_gender
from corpus.reading.tables import read_rows, split_lines
from voxloom.speech.errors import BadFileError

_ROW = regex.compile(
    r'^"?\d+"?([\t,;])"?[^\t,;]+\.(?:wav|flac|mp3|opus)"?\1.*\1"?\d+"?\1"?[a-z]+"?\s*$', regex.I | regex.M
)
_FOLDER = regex.compile(r"([a-z]{2,3})(?:_[a-z]{4})?_(?:[a-z]{2}|419)")
_COLUMNS = 7
# The codes that FLEURS uses where recognisers know another.
_LANGUAGES = {"cmn": "zh", "nb": "no"}


def claims(path: Path, reading: Reading) -> bool:
    head = "".join(split_lines(reading.head(path))[:5]) if suffix_of(path) in TABLES else ""
    return bool(_ROW.search(head)) and "transcription" not in head.partition("\n")[0]


def read(path: Path, reading: Reading) -> Found:
    first = _ROW.search(reading.head(path))
    folder = next(filter(Path.is_dir, [path.parent / "audio" / path.stem, path.parent / path.stem]), path.parent)
    code = named[1] if (named := _FOLDER.fullmatch(path.parent.name)) else ""
    reading.licence = "CC BY 4.0"

    def utterances(place: str, cells: list[str]) -> Iterator[Utterance]:
        if len(cells) < _COLUMNS or any(cells[_COLUMNS:]) or not cells[2]:
            raise ValueError(f"FLEURS has {_COLUMNS} columns, with the text in the third; correct or remove the line")
        yield Utterance(
            path,
            place,
            reading.audio(cells[1], folder=folder),
            cells[2],
            gender=read_gender(cells[6]),
            language=_LANGUAGES.get(code, code),
            attributes={"sentence_id": cells[0], "transcription": cells[3]},
        )

    for row in read_rows(path, split_lines(reading.text(path)), first=0, separator=first[1] if first else "\t"):
        yield from [row] if isinstance(row, BadFileError) else each(path, [(f"line {row[0]}", row[1])], utterances)
