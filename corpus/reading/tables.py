"""CSV files with named columns."""

import csv
import io
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from corpus.reading.text import read_text
from voxloom.speech.errors import BadFileError

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 30


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, str]
    """Every column that the reader asked for, empty where the file has none."""
    others: dict[str, str]
    """The remaining cells that are filled, under their printed headings."""


def read_table(path: Path, *, columns: Mapping[str, Collection[str]], one_of: Sequence[str]) -> list[Row]:
    """Read the rows under the header, which must name a column in `one_of`.

    `columns` maps each column to the other headings that it may have.
    """
    if path.suffix.lower() in {".xls", ".xlsx", ".ods"}:
        raise BadFileError(path, "this is a workbook; save it as CSV")
    text = unicodedata.normalize("NFC", read_text(path))
    known = {_heading_key(heading): name for name, headings in columns.items() for heading in (name, *headings)}
    lines = io.StringIO(text, newline="").readlines()
    number, separator = _find_header(path, lines, known, one_of)
    (_, headings), *body = _records(path, lines, first=number, separator=separator)
    names_in_order = [known.get(_heading_key(heading)) for heading in headings]
    if twice := next((name for name in names_in_order if name and names_in_order.count(name) > 1), None):
        raise BadFileError(path, f"two columns both mean {twice}; remove or rename one")
    rows = []
    for line_number, values in body:
        if any(values[len(names_in_order) :]):
            raise BadFileError(
                path,
                f"line {line_number} has more cells than the header; put quotes around a cell that holds {separator!r}",
            )
        row = Row(line_number, dict.fromkeys(columns, ""), {})
        for heading, name, value in zip(headings, names_in_order, values, strict=False):
            if name:
                row.cells[name] = value
            elif heading and value:
                row.others[heading] = value
        if values != headings:
            rows.append(row)
    return rows


def _find_header(path: Path, lines: list[str], known: Mapping[str, str], one_of: Sequence[str]) -> tuple[int, str]:
    """The line and separator that give the most known columns."""
    found = {
        (number, separator): len(names)
        for number, line in enumerate(lines[:_LINES_ABOVE_HEADER])
        for separator in _SEPARATORS
        if (names := {known[key] for key in map(_heading_key, line.split(separator)) if key in known}) & set(one_of)
    }
    if not found:
        raise BadFileError(path, f"no header names a column {' or '.join(one_of)}; add a first line that does")
    return max(found, key=found.__getitem__)


def _records(path: Path, lines: list[str], *, first: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            # The reader gives the rest of the file to a quote that is not closed.
            if (
                first + reader.line_num == len(lines)
                and record
                and "\n" in record[-1]
                and not lines[-1].rstrip().endswith('"')
            ):
                raise csv.Error("a quotation mark is never closed")
            cells = [" ".join(cell.replace("\0", "").split()) for cell in record]
            if any(cells):
                yield first + reader.line_num, cells
    except csv.Error as error:
        raise BadFileError(
            path, f"it cannot be read up to line {first + reader.line_num} ({error}); save it again as CSV"
        ) from error


def _heading_key(heading: str) -> str:
    return regex.sub(r"""[\s_"'*:-]""", "", heading.casefold())
