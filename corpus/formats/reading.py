"""How readers reach files: their encoding, the folders that may be read, and the audio that rows name."""

import functools
import gzip
import json
import os
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from corpus.reading.boundary import ANYWHERE, Boundary
from corpus.reading.tables import split_lines
from corpus.reading.text import as_text
from corpus.reading.walking import MEDIA, files_under
from voxloom.speech.errors import BadFileError

MAX_BYTES = 2 * 10**9
COMMAND = "its audio is a command, and commands are never run; write the audio to a file, and name that"

_HEAD_BYTES = 2**16
_FOLDERS_ABOVE = 3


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
    _indexes: dict[Path, dict[str, list[str]]] = field(default_factory=dict)

    def text(self, path: Path) -> str:
        if len(data := self._bytes(path, MAX_BYTES + 1)) > MAX_BYTES:
            raise BadFileError(path, f"it is larger than {MAX_BYTES // 10**9} GB; split it")
        return as_text(path, data, encoding=self.encoding)

    def head(self, path: Path) -> str:
        """Enough to tell its format by."""
        return as_text(path, self._bytes(path, _HEAD_BYTES), encoding=self.encoding, errors="replace")

    def lines(self, path: Path) -> Iterator[tuple[str, str]]:
        """The place and the text of each line that is not empty."""
        numbered = enumerate(map(str.strip, split_lines(self.text(path))), 1)
        return ((f"line {number}", line) for number, line in numbered if line)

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
        """The file that a row means: at its path, or else under `folder` in another letter case or format."""
        if name.endswith("|"):
            raise ValueError(COMMAND)
        if "://" in name:
            raise ValueError(f"{name} is an address, and nothing is downloaded; save the audio, and name that file")
        name = name.replace("\\", "/")
        # Paths in Kaldi and Lhotse are from where a recipe was run, which is usually a little above.
        for base in _bases(folder) if "/" in name else _bases(folder)[:1]:
            path = os.path.normpath(name if name.startswith("/") else f"{base}/{name}")
            if self.boundary.admits(path) and os.path.isfile(path):
                return path
        if found := self._search(name, folder):
            return found
        raise BadFileError(self.boundary.require(os.path.normpath(folder / name)), "no such audio file; put it there")

    def _search(self, name: str, folder: Path) -> str | None:
        """One path must be the end of the other: `b/1.wav` may be found for `/old/b/1.mp3`, but not for `a/1.wav`."""
        if folder not in self._indexes:
            index = self._indexes[folder] = defaultdict[str, list[str]](list)
            for path in files_under(folder, self.boundary, []):
                if (stem := _stem(path)) != path.casefold():
                    index[stem.rpartition("/")[2]].append(path)
        wanted, found = "/" + _stem(name).removeprefix("./").lstrip("/"), []
        for path in self._indexes[folder].get(wanted.rpartition("/")[2], ()):
            stem = _stem(path.removeprefix(str(folder).rstrip("/")))
            if stem.endswith(wanted) or wanted.endswith(stem):
                found.append(path)
        if len(found) > 1:
            ending = name[name.rfind(".") :].casefold()
            found = [path for path in found if path.casefold().endswith(ending)] or found
            found = [path for path in found if _stem(path) == _stem(f"{folder}{wanted}.wav")] or found
        if len(found) > 1:
            raise ValueError(f"{name} could be {' or '.join(sorted(found)[:3])}; name one, or move the others away")
        return found[0] if found else None

    def _bytes(self, path: Path, count: int) -> bytes:
        if not self.boundary.require(path).is_file():
            raise BadFileError(path, "there is no such file; check the path")
        try:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                return b"".join(_blocks(file, count))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise BadFileError(path, "it is damaged or truncated; copy it again") from error
        except OSError as error:
            raise BadFileError.unopened(path, error) from error


def parse_json(item: str | msgspec.Raw) -> dict[str, Any]:
    """Python's own parser takes the NaN that pandas writes for an empty cell."""
    try:
        record = json.loads(item if isinstance(item, str) else bytes(item))
        return msgspec.json.decode(msgspec.json.encode(record), type=dict[str, Any])
    except (msgspec.MsgspecError, ValueError, OverflowError, RecursionError) as error:
        raise ValueError(f"it is not a JSON object ({error}); correct or remove it") from error


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _blocks(file: Any, count: int) -> Iterator[bytes]:
    while count and (block := file.read(min(count, 2**24))):
        count -= len(block)
        yield block


@functools.lru_cache(maxsize=64)
def _bases(folder: Path) -> list[str]:
    return [str(base) for base in (folder, *folder.parents[:_FOLDERS_ABOVE])]


def _stem(path: str) -> str:
    stem, dot, ending = (path := path.casefold()).rpartition(".")
    return stem if dot + ending in MEDIA else path
