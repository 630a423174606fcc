"""CSV and TSV files with named columns."""

import csv
import functools
import io
import itertools
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import regex

from corpus.reading.people import LONGEST_NAME
from corpus.reading.text import read_text
from voxloom.speech.cuts import one_line
from voxloom.speech.errors import BadFileError

MOST_ROWS = 1_000_000
WORKBOOKS = {".xls", ".xlsx", ".ods"}

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_QUOTED_CELL = regex.compile(r'(?<![^\t\r\n])"((?:[^"]++|"")*+)"(?![^\t\r\n])')
# A spreadsheet runs a cell that starts like this, unless an apostrophe stands before it.
_FORMULA = regex.compile(r"'*[=+\-@]")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, str]
    """Every column that the reader asked for, empty where the file has none."""
    others: dict[str, str]
    """The remaining cells that are filled, under their printed headings."""


class Table(NamedTuple):
    headings: list[str]
    rows: Iterator[tuple[int, list[str]] | BadFileError]
    """Each row's line and cells, or what is wrong with it."""


def read_table(
    path: Path,
    *,
    columns: Mapping[str, Collection[str]],
    one_of: Sequence[str],
    short: Collection[str],
    text: str | None = None,
) -> list[Row]:
    """Read the rows under the header, which must name a column in `one_of`. One bad row refuses the file.

    `columns` maps each column to the other headings that it may have. Those in `short` hold a name, an id or a date.
    """
    refuse_workbook(path)
    known = by_heading(columns)
    table = open_table(path, unicodedata.normalize("NFC", read_text(path) if text is None else text), known, one_of)
    names = [known.get(heading_key(heading)) for heading in table.headings]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise BadFileError(path, f"two columns both mean {twice}; remove or rename one")
    rows: list[Row] = []
    for found in table.rows:
        if isinstance(found, BadFileError):
            raise found
        if len(rows) == MOST_ROWS:
            raise BadFileError(path, f"it has more than {MOST_ROWS:,} rows; split it")
        rows.append(row := Row(found[0], dict.fromkeys(columns, ""), {}))
        for heading, name, value in zip(table.headings, names, found[1], strict=False):
            if name in short and len(value) > LONGEST_NAME:
                raise BadFileError(
                    path, f"line {row.line}: {name} is longer than {LONGEST_NAME} characters; shorten it"
                )
            if name:
                row.cells[name] = value
            elif heading and value:
                row.others[heading] = value
    return rows


def open_table(path: Path, text: str, known: Mapping[str, str], one_of: Sequence[str]) -> Table:
    lines = split_lines(text)
    if not (header := find_header(lines, known, one_of)):
        raise BadFileError(path, f"no header names a column {' or '.join(one_of)}; add a first line that does")
    rows = read_rows(path, lines, first=header[0], separator=header[1])
    if isinstance(first := next(rows), BadFileError):
        raise first
    headings = first[1]

    def body() -> Iterator[tuple[int, list[str]] | BadFileError]:
        for row in rows:
            if not isinstance(row, BadFileError) and any(row[1][len(headings) :]):
                remedy = f"put quotes around a cell that holds {header[1]!r}"
                yield BadFileError(path, f"line {row[0]} has more cells than the header; {remedy}")
            elif isinstance(row, BadFileError) or row[1] != headings:
                yield row

    return Table(headings, body())


def refuse_workbook(path: Path) -> None:
    if path.suffix.lower() in WORKBOOKS:
        raise BadFileError(path, "this is a workbook; save it as CSV")


def split_lines(text: str) -> list[str]:
    """At line ends only. `str.splitlines` also breaks at characters that may stand in a sentence."""
    return io.StringIO(text, newline="").readlines()


def by_heading(columns: Mapping[str, Collection[str]]) -> dict[str, str]:
    return {heading_key(heading): name for name, headings in columns.items() for heading in (name, *headings)}


@functools.lru_cache(maxsize=1024)
def heading_key(heading: str) -> str:
    return regex.sub(r"""[\s_"'*:()-]""", "", heading.casefold())


def find_header(lines: Sequence[str], known: Mapping[str, str], one_of: Sequence[str]) -> tuple[int, str] | None:
    """The line and separator that give the most known columns."""
    found = {
        (number, separator): len(names)
        for number, line in enumerate(lines[:_LINES_ABOVE_HEADER])
        for separator in _SEPARATORS
        if (names := {known[key] for key in map(heading_key, line[:9999].split(separator)) if key in known}) & {*one_of}
    }
    return max(found, key=found.__getitem__, default=None)


def read_rows(
    path: Path, lines: Sequence[str], *, first: int, separator: str
) -> Iterator[tuple[int, list[str]] | BadFileError]:
    """The rows that are not empty, from the line at index `first`."""
    is_literal = separator == "\t" and _quotes_are_literal("".join(lines[first:]))
    dialect = functools.partial(csv.reader, delimiter=separator, skipinitialspace=True)
    # A quote that failed to close is not looked for again over the same lines.
    searched = 0
    while first < len(lines):
        line, start = lines[first], first
        first += 1
        if is_literal or '"' not in line:
            cells = line.rstrip("\r\n").split(separator)
        else:
            end = len(lines) if first >= searched else first
            reader = dialect((lines[index] for index in range(start, end)), strict=True)
            try:
                cells, first = next(reader), start + reader.line_num
            except csv.Error:
                searched = max(searched, start + reader.line_num)
                if cause := _why_unreadable(line):
                    yield BadFileError(path, f"line {first}: {cause}")
                    continue
                cells = next(dialect([line]))
        if any(cells := [one_line(cell.replace("\0", "")) for cell in cells]):
            yield start + 1, cells


def as_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _why_unreadable(line: str) -> str:
    if len(line) > csv.field_size_limit():
        return f"a row with quotes is longer than {csv.field_size_limit():,} characters; shorten it"
    return "a quotation mark is never closed; close it, or save the file again as CSV" if line.count('"') % 2 else ""


def _quotes_are_literal(text: str) -> bool:
    """Programs write TSV with no quoting, and spreadsheets quote it as they do CSV."""
    if '"' not in text:
        return True
    quoted, rest = _QUOTED_CELL.findall(text), _QUOTED_CELL.sub("", text)
    if '"' in rest or any("\n" in cell and "\t" in cell for cell in quoted):
        return True
    is_needed = any(mark in cell for cell, mark in itertools.product(quoted, '"\t\n'))
    return not (is_needed or text.startswith('"') or ("," not in rest and all("," in cell for cell in quoted)))
