"""Identifying files, and writing them so that none is ever seen half-written."""

import fcntl
import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from voxloom.speech.errors import BadFileError, VoxloomError


def checksum(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise BadFileError.unopened(path, error) from error


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the name `path` only when the block ends without an error."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        partial = Path(folder, path.name)
        with partial.open("wb") as file:
            yield file
        partial.replace(path)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process holds `path`. The lock ends with the block or the process."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def require_room(folder: Path, size: int, *, purpose: str) -> None:
    """Refuse to start writing `size` bytes that will not fit."""
    free = shutil.disk_usage(folder).free
    if size > free:
        raise VoxloomError(
            f"{folder}: {purpose} needs {size / 1e6:,.0f} MB and {free / 1e6:,.0f} MB is free; make room and run again"
        )
