"""The speakers CSV, which sets metadata and consent in bulk."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from corpus.reading.people import UNKNOWN, read_ages, read_birth_year, read_gender
from corpus.reading.tables import Row, read_table
from voxloom.speech.errors import BadFileError

_COLUMNS = {
    "id": ["speaker", "speaker id", "source id", "client id"],
    "name": ["speaker name", "full name"],
    "gender": ["sex"],
    "age": ["age range", "age group"],
    "birth_year": ["year of birth", "born", "birth date", "date of birth"],
    "accent": ["accents"],
    "consents_to_training": ["training", "consent training", "training consent", "consent to training", "may train"],
    "consents_to_cloning": ["cloning", "consent cloning", "cloning consent", "consent to cloning", "may clone"],
    "consent_withdrawn": ["withdrawn"],
    "consent_note": [],
}
_CONSENTS = [name for name in _COLUMNS if name.startswith(("consents_", "consent_w"))]
_ANSWERS = dict.fromkeys(["yes", "y", "true", "t", "1", "x"], True) | dict.fromkeys(
    ["no", "n", "false", "f", "0"], False
)


class SpeakerRow(NamedTuple):
    line: int
    key: str
    """An id or a name."""
    values: dict[str, Any]
    """The cells that are filled, by the speaker's field."""


def read_speaker_sheet(path: Path, text: str) -> Iterator[SpeakerRow]:
    """One bad cell refuses the file, or someone's refusal might be passed over and their speech be used."""
    for row in read_table(
        path, columns=_COLUMNS, one_of=["id", "name"], short=_COLUMNS.keys() - {"accent", "consent_note"}, text=text
    ):
        try:
            yield SpeakerRow(row.line, row.cells["id"] or row.cells["name"], _values(row))
        except ValueError as error:
            raise BadFileError(path, f"line {row.line}: {error}") from error


def _values(row: Row) -> dict[str, Any]:
    cells = row.cells
    if vague := next((heading for heading in row.others if "consent" in heading.casefold()), None):
        raise ValueError(f"the column {vague!r} could mean several things; name it one of {', '.join(_CONSENTS)}")
    values: dict[str, Any] = {
        "name": cells["id"] and cells["name"],
        "gender": read_gender(cells["gender"]),
        "birth_year": read_birth_year(cells["birth_year"]),
        "accent": cells["accent"],
        "consent_note": cells["consent_note"],
        "attributes": row.others,
    }
    values = {name: value for name, value in values.items() if value}
    if cells["age"].casefold() not in UNKNOWN:
        if not (ages := read_ages(cells["age"])):
            raise ValueError(f"{cells['age']!r} is not an age; write 67, 60-69, sixties or 70+")
        values["age_min"], values["age_max"] = ages
    for name in filter(cells.get, _CONSENTS):
        if (answer := _ANSWERS.get(cells[name].casefold())) is None:
            raise ValueError(f"{cells[name]!r} is no answer for {name}; write yes or no")
        values[name] = answer
    return values
