"""One field of a row, as a text or as a time."""

import math
import unicodedata

import regex

from voxloom.speech.cuts import one_line

LATEST_S = 10**7

_TIME = regex.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?(?:e[-+]?\d+)?|[.,]\d+) ?s?", regex.IGNORECASE)


def as_string(value: object) -> str:
    """Empty for null, and for the NaN that stands for an empty cell."""
    if isinstance(value, str):
        return one_line(value.replace("\0", ""))
    return str(value) if isinstance(value, int) or (isinstance(value, float) and not math.isnan(value)) else ""


def as_words(value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError("its words are not one text; correct it")
    return as_string(value)


def read_time(value: object) -> float:
    """Seconds, from `83.5`, `83,5` or `0:01:23.5`."""
    if len(cell := as_string(value)) > 40 or not (found := _TIME.fullmatch(unicodedata.normalize("NFKC", cell))):
        raise ValueError(f"{cell[:40]!r} is not a time; give seconds from the start of the audio")
    return 3600 * int(found[1] or 0) + 60 * int(found[2] or 0) + float(found[3].replace(",", "."))


def in_order(start: float, end: float) -> tuple[float, float]:
    """For times that no recording is at hand to check."""
    if end < start:
        raise ValueError("it ends before it starts; correct it")
    if not 0 <= start <= end <= LATEST_S:
        raise ValueError(f"it runs from {start:g} to {end:g} s; give times from 0 to {LATEST_S:,} s")
    return start, end
