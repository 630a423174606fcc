"""The folders that a job may read."""

import os
from collections.abc import Iterable
from pathlib import Path

from voxloom.speech.errors import BadFileError

OUTSIDE = "this is outside the media folders; the server's VOXLOOM_MEDIA names them"


class Boundary:
    def __init__(self, folders: Iterable[Path | str] | None) -> None:
        """With None, there is none."""
        self._folders = None if folders is None else tuple(os.path.realpath(f).rstrip("/") + "/" for f in folders)

    def admits(self, path: Path | str) -> bool:
        return self._folders is None or f"{os.path.realpath(path)}/".startswith(self._folders)

    def require[P: Path | str](self, path: P) -> P:
        if not self.admits(path):
            raise BadFileError(path, OUTSIDE)
        return path


ANYWHERE = Boundary(None)
