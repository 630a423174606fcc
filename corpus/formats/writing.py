"""The folder of an export, and which of the files in it are the export's own."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from voxloom.speech.errors import VoxloomError
from voxloom.speech.files import written_whole

ABOUT = "voxloom-export.json"
_LEDGER = ".voxloom-files"


class ExportFolder:
    """Each file is entered in a ledger before it is written. Only those are ever replaced or removed."""

    def __init__(self, path: Path, ledger: IO[str]) -> None:
        self.path, self._ledger = path, ledger
        ledger.seek(0)
        names = ledger.read().split("\n")
        self._earlier = {name for name in names if name and not name.startswith("/") and ".." not in name.split("/")}
        self._wanted: set[str] = set()

    @classmethod
    @contextmanager
    def claimed(cls, path: Path, about: Mapping[str, Any]) -> Iterator["ExportFolder"]:
        """If the block ends well, what an earlier export left goes: it was rejected, cut anew, or lost its consent."""
        with suppress(FileNotFoundError, KeyError, TypeError, ValueError):
            if (earlier := json.loads((path / ABOUT).read_bytes())["format"]) != about["format"]:
                raise VoxloomError(f"{path}: it holds a {earlier} export, which would be lost; choose another --out")
        path.mkdir(parents=True, exist_ok=True)
        with (path / _LEDGER).open("a+", encoding="utf-8", buffering=1) as ledger:
            folder = cls(path, ledger)
            Writing(folder).write(ABOUT, [json.dumps(about, ensure_ascii=False, indent=2).encode(), b"\n"])
            yield folder
        for name in folder._earlier - folder._wanted:
            (path / name).unlink(missing_ok=True)
        with written_whole(path / _LEDGER) as file:
            file.write("".join(f"{name}\n" for name in sorted(folder._wanted)).encode())

    def claim(self, name: str) -> Path:
        path = self.path / name
        if name not in self._earlier and name not in self._wanted:
            if path.exists(follow_symlinks=False):
                raise VoxloomError(
                    f"{path}: this file is not from an earlier export, and would be overwritten; choose another --out"
                )
            self._ledger.write(f"{name}\n")
        self._wanted.add(name)
        return path

    def size(self) -> int:
        """Of what an earlier export wrote."""
        return sum(path.stat().st_size for name in self._earlier if (path := self.path / name).exists())


@dataclass(frozen=True, slots=True)
class Writing:
    """Where one split's files go."""

    folder: ExportFolder
    prefix: str = ""

    def claim(self, name: str) -> Path:
        return self.folder.claim(self.prefix + name)

    def open(self, name: str) -> AbstractContextManager[IO[bytes]]:
        (path := self.claim(name)).parent.mkdir(parents=True, exist_ok=True)
        return written_whole(path)

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        with self.open(name) as file:
            file.writelines(pieces)
