"""The data home: the folder that holds all that Voxloom keeps."""

import functools
import os
import secrets
from collections import UserString
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from voxloom.speech.files import locked, written_whole


def default_home() -> Path:
    # PostgreSQL will not run as root, and its own account cannot enter root's home.
    return Path("/var/lib/voxloom") if os.geteuid() == 0 else user_data_path("voxloom")


def chosen_home() -> Path:
    return Path(os.environ.get("VOXLOOM_HOME") or default_home()).expanduser().resolve()


def make_home(home: Path) -> Path:
    """Create the home, or take over an empty folder. The database's account may pass through; nobody may look in."""
    for folder in [*reversed(home.parents), home]:
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            folder.chmod(folder.stat().st_mode | 0o111)
    if not any(home.iterdir()) and home.stat().st_uid == os.geteuid():
        home.chmod(0o711)
    return home


class SecretKey(UserString):
    """Made or read on first use, so that commands which sign nothing leave the disk alone."""

    def __init__(self, home: Path) -> None:
        self._home = home

    def __bool__(self) -> bool:
        return True

    @functools.cached_property
    def data(self) -> str:  # type: ignore[override]
        path = self._home / "secret-key"
        if not path.exists():
            with locked(make_home(self._home) / "secret-key.lock"):
                if not path.exists():
                    with written_whole(path) as file:
                        os.fchmod(file.fileno(), 0o600)
                        file.write(secrets.token_urlsafe(50).encode())
        return path.read_text().strip()

    def __iter__(self) -> Iterator[Any]:
        return iter(self.data)
