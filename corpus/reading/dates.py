"""A column of dates, however a spreadsheet spelled them."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from pathlib import Path

import regex
from dateutil import parser

from voxloom.speech.errors import BadFileError

_EITHER_ORDER = regex.compile(r"(\d{1,2}) ?[/-] ?(\d{1,2}) ?[/-] ?\d{2,4}\b")
_YEAR_FIRST = regex.compile(r"\d{4}")
_BETWEEN_NUMBERS = regex.compile(r"(?<=\d)\s?[.年月년월]\s?(?=\d)")
_ISO_TIME = regex.compile(r"(?<=\d)T\d.*")
_EXCEL_DAY = regex.compile(r"(\d{5})(?:[.,]\d+)?")
_EXCEL_EPOCH = date(1899, 12, 30)


def read_dates(path: Path, cells: Mapping[int, str]) -> dict[int, date]:
    """Dates by line. Whether 3/4 is in March is settled by the other cells, or refused."""
    pairs = {line: (int(m[1]), int(m[2])) for line, cell in cells.items() if (m := _EITHER_ORDER.match(cell))}
    day_first = any(first > 12 for first, _ in pairs.values())
    month_first = any(second > 12 for _, second in pairs.values())
    dates = {}
    for line, cell in cells.items():
        if line in pairs and day_first == month_first and len(set(pairs[line])) == 2 and max(pairs[line]) <= 12:
            raise BadFileError(path, f"line {line}: {cell!r} could be day or month first; write it as YYYY-MM-DD")
        try:
            if cell:
                dates[line] = _parse(cell, day_first=day_first if line in pairs else not _YEAR_FIRST.match(cell))
        except (ArithmeticError, ValueError) as error:
            raise BadFileError(path, f"line {line}: {cell!r} is not a whole date; write it as YYYY-MM-DD") from error
    return dates


def _parse(cell: str, *, day_first: bool) -> date:
    if serial := _EXCEL_DAY.fullmatch(cell):
        return _EXCEL_EPOCH + timedelta(days=int(serial[1]))
    cell = _BETWEEN_NUMBERS.sub("/", _ISO_TIME.sub("", cell)).rstrip(".日일")
    # The parser fills what is missing from a default, so two defaults show up a partial date.
    first, second = (
        parser.parse(cell, dayfirst=day_first, default=default, ignoretz=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if first != second:
        raise ValueError(cell)
    return first
