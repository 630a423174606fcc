"""Finding the audio file that a row names."""

import functools
import os
from collections import defaultdict
from pathlib import Path

from corpus.reading.boundary import Boundary
from corpus.reading.walking import MEDIA, files_under
from voxloom.speech.errors import BadFileError

COMMAND = "its audio is a command, and commands are never run; write the audio to a file, and name that"

_FOLDERS_ABOVE = 3
_LONGEST_PATH = 4096


class AudioFinder:
    def __init__(self, boundary: Boundary) -> None:
        self._boundary = boundary
        self._indexes: dict[Path, dict[str, list[str]]] = {}

    def find(self, name: str, folder: Path) -> str:
        """The file that a row means: at its path, or else under `folder` in another letter case or format."""
        if name.endswith("|"):
            raise ValueError(COMMAND)
        if len(name) > _LONGEST_PATH:
            raise ValueError(f"its audio's path is longer than {_LONGEST_PATH:,} characters; check the columns")
        if "://" in name:
            raise ValueError(f"{name} is an address, and nothing is downloaded; save the audio, and name that file")
        name = name.replace("\\", "/")
        # Paths in Kaldi and Lhotse are from where a recipe was run, which is usually a little above.
        for base in _bases(folder) if "/" in name else _bases(folder)[:1]:
            path = os.path.normpath(name if name.startswith("/") else f"{base}/{name}")
            if self._boundary.admits(path) and os.path.isfile(path):
                return path
        if found := self._search(name, folder):
            return found
        raise BadFileError(self._boundary.require(os.path.normpath(folder / name)), "no such audio file; put it there")

    def _search(self, name: str, folder: Path) -> str | None:
        """One path must be the end of the other: `b/1.wav` may be found for `/old/b/1.mp3`, but not for `a/1.wav`."""
        if folder not in self._indexes:
            index = self._indexes[folder] = defaultdict[str, list[str]](list)
            for path in files_under(folder, self._boundary, []):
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


@functools.lru_cache(maxsize=64)
def _bases(folder: Path) -> list[str]:
    return [str(base) for base in (folder, *folder.parents[:_FOLDERS_ABOVE])]


def _stem(path: str) -> str:
    stem, dot, ending = (path := path.casefold()).rpartition(".")
    return stem if dot + ending in MEDIA else path
