"""A user's file as bytes or as text."""

import gzip
import io
import zlib
from pathlib import Path

import chardet

from voxloom.speech.errors import BadFileError

MAX_BYTES = 100_000_000
_MOST_EXPANSION = 200
_ALWAYS_UNPACKED = 10**7
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_WINDOWS = ["cp874", "cp932", "gb18030", "cp949", "big5hkscs", *(f"cp{page}" for page in range(1250, 1259))]


def read_bytes(path: Path, *, limit: int = MAX_BYTES) -> bytes:
    """Unpacked, if its name ends in .gz."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise BadFileError.unopened(path, error) from error
    most = min(limit, _ALWAYS_UNPACKED + _MOST_EXPANSION * size) if _is_packed(path) else limit
    if size <= limit and len(data := first_bytes(path, most + 1)) <= most:
        return data
    if most < limit:
        raise BadFileError(path, f"it unpacks to more than {_MOST_EXPANSION} times its size; unpack it yourself")
    raise BadFileError(path, f"it is larger than {limit // 10**6:,} MB; split it")


def first_bytes(path: Path, count: int) -> bytes:
    data = io.BytesIO()
    try:
        with gzip.open(path) if _is_packed(path) else path.open("rb") as file:
            while block := file.read(min(count - data.tell(), 2**20)):
                data.write(block)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadFileError(path, "it is damaged or truncated; copy it again") from error
    except OSError as error:
        raise BadFileError.unopened(path, error) from error
    return data.getvalue()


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


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"
