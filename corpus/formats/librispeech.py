"""LibriSpeech: SPLIT/SPEAKER/CHAPTER/, with a .trans.txt beside the clips."""

import functools
from collections.abc import Iterator
from pathlib import Path

from corpus.formats.reading import Reading
from corpus.formats.rows import each
from corpus.formats.utterances import Found, Utterance, split_named
from corpus.formats.values import as_string
from corpus.reading.people import read_gender
from corpus.reading.tables import split_lines


def claims(path: Path, reading: Reading) -> bool:
    return path.name.lower().endswith(".trans.txt")


def read(path: Path, reading: Reading) -> Found:
    listing = path.parent.parent.parent.parent / "SPEAKERS.TXT"
    is_whole = reading.boundary.admits(listing) and listing.is_file()
    genders = _genders(reading.text(listing)) if is_whole else {}
    split = split_named(path.parent.parent.parent.name)
    # Other corpora copy this layout, so only the real one is known to be in English.
    language = "en" if is_whole or "librispeech" in str(path).lower() else ""

    def utterances(place: str, line: str) -> Iterator[Utterance]:
        name, *text = line.split(maxsplit=1)
        if not text:
            raise ValueError("it has no text; add it, or remove the line")
        speaker, audio = name.partition("-")[0], reading.audio(f"{name}.flac", folder=path.parent)
        gender = genders.get(speaker, "")
        yield Utterance(
            path, place, audio, as_string(text[0]), speaker=speaker, gender=gender, split=split, language=language
        )

    if is_whole:
        reading.licence = "CC BY 4.0"
    return each(path, reading.lines(path), utterances)


@functools.lru_cache(maxsize=1)
def _genders(listing: str) -> dict[str, str]:
    rows = (line.split("|") for line in split_lines(listing) if not line.startswith(";"))
    return {row[0].strip(): read_gender(row[1].strip()) for row in rows if len(row) > 1}
