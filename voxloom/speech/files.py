"""Identifying files, and writing them so that none is ever seen half-written."""

import fcntl
import hashlib
import math
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from voxloom.speech.errors import BadFileError, VoxloomError

_PARTIAL = ".partial-"
_ABANDONED_S = 3600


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
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=_PARTIAL) as folder:
        partial = Path(folder, path.name)
        with partial.open("wb") as file:
            yield file
        partial.replace(path)


def abandoned_writes(folder: Path) -> Iterator[Path]:
    """What `written_whole` left in `folder` when a process was killed."""
    for remains in folder.glob(f"{_PARTIAL}*"):
        with suppress(FileNotFoundError):
            if all(time.time() - part.stat().st_mtime > _ABANDONED_S for part in [remains, *remains.iterdir()]):
                yield remains


@contextmanager
def locked(path: Path, *, patience_s: float = math.inf) -> Iterator[None]:
    """Wait until no other process holds `path`, or for `patience_s`. The lock ends with the block or the process."""
    deadline = time.monotonic() + patience_s
    with path.open("a") as file:
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.05)
        yield


def require_room(folder: Path, size: int, *, purpose: str) -> None:
    """Refuse to start writing `size` bytes that will not fit."""
    free = shutil.disk_usage(folder).free
    if size > free:
        raise VoxloomError(
            f"{folder}: {purpose} needs {size / 1e6:,.0f} MB and {free / 1e6:,.0f} MB is free; make room and run again"
        )
