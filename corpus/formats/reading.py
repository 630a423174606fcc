"""How readers reach files: their size and encoding, and the folders that may be read."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from corpus.formats.finding import AudioFinder
from corpus.reading.boundary import ANYWHERE, Boundary
from corpus.reading.tables import split_lines
from corpus.reading.text import as_text, first_bytes, read_bytes
from voxloom.speech.errors import BadFileError

MAX_BYTES = 2 * 10**9
MAX_BYTES_FOR_ONE_RECORDING = 10**8
JSON = {".json", ".jsonl", ".ndjson", ".manifest"}

_HEAD_BYTES = 2**16


@dataclass(slots=True)
class Reading:
    extracted: Path
    """Where audio goes that is held inside another file."""
    top: Path | None = None
    """The folder that was named, if one was."""
    encoding: str = ""
    boundary: Boundary = ANYWHERE
    tiers: Sequence[str] = ()
    licence: str = ""
    """What a reader has found the licence to be."""
    _finder: AudioFinder = field(init=False)

    def __post_init__(self) -> None:
        self._finder = AudioFinder(self.boundary)

    def data(self, path: Path, *, limit: int = MAX_BYTES) -> bytes:
        return read_bytes(self._required(path), limit=limit)

    def text(self, path: Path, *, limit: int = MAX_BYTES) -> str:
        return as_text(path, self.data(path, limit=limit), encoding=self.encoding)

    def head(self, path: Path) -> str:
        """Enough to tell its format by."""
        return as_text(path, first_bytes(self._required(path), _HEAD_BYTES), encoding=self.encoding, errors="replace")

    def lines(self, path: Path, *, comment: str | None = None) -> Iterator[tuple[str, str]]:
        """The place and the text of each line that is not empty and does not start with `comment`."""
        numbered = enumerate(map(str.strip, split_lines(self.text(path))), 1)
        return ((f"line {number}", line) for number, line in numbered if line and line[0] != comment)

    def json_items(self, path: Path) -> Iterator[tuple[str, Any]]:
        """From JSON Lines or from one JSON array, each still to be given to `parse_json`."""
        if not self.head(path).lstrip().startswith("["):
            return self.lines(path)
        try:
            items = msgspec.json.decode(self.text(path), type=list[msgspec.Raw])
        except (msgspec.DecodeError, RecursionError) as error:
            raise BadFileError(path, f"it is not valid JSON ({error}); correct it") from error
        return ((f"item {number}", item) for number, item in enumerate(items, 1))

    def audio(self, name: str, *, folder: Path) -> str:
        return self._finder.find(name, folder)

    def _required(self, path: Path) -> Path:
        if not os.path.isfile(self.boundary.require(path)):
            raise BadFileError(path, "there is no such file; check the path")
        return path


def parse_json(item: str | msgspec.Raw) -> dict[str, Any]:
    """Python's own parser takes the NaN that pandas writes for an empty cell."""
    try:
        record = json.loads(item if isinstance(item, str) else bytes(item))
        msgspec.json.encode(record)  # It fails at half of a surrogate pair, which could not be stored.
    except (msgspec.MsgspecError, ValueError, OverflowError, RecursionError) as error:
        raise ValueError(f"it is not a JSON object ({getattr(error, 'msg', error)}); correct or remove it") from error
    if not isinstance(record, dict):
        raise ValueError("it is not a JSON object; correct or remove it")
    return record


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
