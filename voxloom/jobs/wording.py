"""Errors, names and times, fit for a person to read."""

from django.db import InterfaceError, OperationalError

from voxloom.speech.errors import VoxloomError

DATABASE_FAULTS = (OperationalError, InterfaceError)
EXPECTED = (VoxloomError, OSError, *DATABASE_FAULTS)
"""What a sentence explains better than a traceback."""


def explain(error: BaseException) -> str:
    if isinstance(error, DATABASE_FAULTS):
        cause = " ".join(str(error).split())
        sentence = f"the database failed ({cause}); check DATABASE_URL, the server and its disk, then run again"
    elif isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        sentence = f"{place}{error.strerror}; check the path, its permissions and the free space"
    elif isinstance(error, VoxloomError):
        sentence = str(error)
    else:
        first_line = str(error).strip().partition("\n")[0]
        sentence = f"{type(error).__name__}: {first_line}".removesuffix(": ")
    return printable(sentence)


def printable(text: str) -> str:
    """Text that PostgreSQL and a terminal both take, whatever bytes a file's name held."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def spelled_hours(hours: float) -> str:
    """With enough decimals that a few seconds do not read as none."""
    return f"{hours:,.{4 if 0 < hours < 0.005 else 2}f}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
