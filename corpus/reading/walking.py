"""The files under a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from corpus.reading.boundary import OUTSIDE, Boundary
from voxloom.speech.errors import BadFileError

MEDIA = set(
    ".3gp .aac .ac3 .aif .aiff .amr .asf .avi .caf .flac .flv .m4a .m4b .m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpeg .mpg "
    ".mts .mxf .oga .ogg .ogv .opus .sph .ts .w64 .wav .webm .wma .wmv".split()
)


def files_under(folder: Path, boundary: Boundary, problems: list[BadFileError]) -> Iterator[str]:
    """Less hidden files and Word's lock files. Links are followed, once, and not past the boundary."""

    def refused(error: OSError) -> None:
        problems.append(BadFileError(error.filename, f"it cannot be listed ({error.strerror}); check its permissions"))

    def is_open(parent: str, name: str) -> bool:
        if _is_hidden(name):
            return False
        if not (is_within := boundary.admits(path := f"{parent}/{name}")):
            problems.append(BadFileError(path, OUTSIDE))
        return is_within

    seen = {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=refused, followlinks=True):
        for name in sorted(folders):
            real = Path(parent, name).resolve()
            # A browser keeps a saved page's scripts and frames in NAME_files.
            is_page_parts = name.endswith("_files") and any(f"{name[:-6]}{end}" in names for end in (".html", ".htm"))
            if real in seen or is_page_parts or not is_open(parent, name):
                folders.remove(name)
            seen.add(real)
        yield from (f"{parent}/{name}" for name in names if is_open(parent, name))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in {"__macosx", "thumbs.db", "desktop.ini"}
