"""What identifies and describes a source recording."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from voxloom.speech.audio import AudioInfo, measure
from voxloom.speech.errors import BadFileError
from voxloom.speech.files import checksum


class Examined(NamedTuple):
    checksum: str
    size: int
    modified_ns: int
    rate: int
    channels: int
    length: int


def examine(file: str, describe: Callable[[Path], AudioInfo] = measure) -> Examined:
    when, info = stamp(file), describe(path := Path(file))
    return Examined(checksum(path), *when, info.rate, info.channels, info.length)


def examine_or_blame(file: str) -> Examined | BadFileError:
    try:
        return examine(file)
    except BadFileError as problem:
        return problem


def stamp(file: str) -> tuple[int, int]:
    try:
        status = os.stat(file)
    except OSError as error:
        raise BadFileError.unopened(file, error) from error
    return status.st_size, status.st_mtime_ns


def is_unchanged(file: str, digest: str, size: int, modified_ns: int) -> bool:
    try:
        return stamp(file) == (size, modified_ns) or checksum(Path(file)) == digest
    except BadFileError:
        return False
