"""A user's file as bytes or as text."""

from pathlib import Path

import chardet

from voxloom.speech.errors import BadFileError

MAX_BYTES = 100_000_000
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_WINDOWS = ["cp874", "cp932", "gb18030", "cp949", "big5hkscs", *(f"cp{page}" for page in range(1250, 1259))]


def read_bytes(path: Path, *, limit: int = MAX_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise BadFileError(path, f"it is larger than {limit // 10**6:,} MB; split it")
        return path.read_bytes()
    except OSError as error:
        raise BadFileError.unopened(path, error) from error


def read_text(path: Path) -> str:
    return as_text(path, read_bytes(path))


def as_text(path: Path, data: bytes, *, encoding: str = "", errors: str = "strict") -> str:
    """In `encoding`, or else in Unicode or one of the code pages in which Windows and Excel save."""
    try:
        name = encoding or chardet.detect(data, include_encodings=_UNICODE + _WINDOWS, max_bytes=MAX_BYTES)["encoding"]
        return data.decode(name or "ascii", errors).removeprefix("\ufeff")
    except UnicodeError as error:
        raise BadFileError(
            path, f"it is not {f'{encoding} text'.strip()}, or mixes encodings; save it as UTF-8"
        ) from error
