"""What a folder holds."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from natsort import natsorted, ns

from corpus.transcripts.turns import READERS, UNREADABLE
from voxloom.speech.audio import probe
from voxloom.speech.errors import BadFileError, VoxloomError

# A file with one of these endings is reported if it cannot be read. Any other is a recording only if it can.
_MEDIA = set(
    ".3gp .aac .ac3 .aif .aiff .amr .asf .avi .caf .flac .flv .m4a .m4b .m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpeg .mpg "
    ".mts .mxf .oga .ogg .ogv .opus .sph .ts .w64 .wav .webm .wma .wmv".split()
)
_NOT_MEDIA = set(
    ".csv .tsv .json .jsonl .md .pdf .xls .xlsx .xml .jpg .jpeg .png .gif .css .js .zip .m3u .m3u8".split()
)
_ABOUT_THE_FOLDER = {"readme", "licence", "license", "copying"}


@dataclass(slots=True)
class Contents:
    recordings: list[Path] = field(default_factory=list)
    transcripts: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    problems: list[BadFileError] = field(default_factory=list)


def list_folder(folder: Path) -> Contents:
    """Every file under `folder` in natural order, less hidden files and Word's lock files."""
    if not folder.is_dir():
        raise VoxloomError(f"{folder}: this is not a folder; name the folder that holds the recordings and transcripts")
    contents = Contents()
    for path in natsorted(_files(folder, contents.problems), alg=ns.PATH | ns.IGNORECASE):
        suffix = path.suffix.lower()
        if any("\ud800" <= character <= "\udfff" for character in str(path)):
            contents.problems.append(BadFileError(path, "its name is not valid UTF-8; rename it"))
        elif not path.is_file():
            contents.problems.append(
                BadFileError(path, "it is a broken link, or not an ordinary file; mend or remove it")
            )
        elif suffix in READERS | UNREADABLE and path.stem.lower() not in _ABOUT_THE_FOLDER:
            contents.transcripts.append(path)
        elif suffix in _MEDIA or (suffix not in _NOT_MEDIA and _has_sound(path)):
            contents.recordings.append(path)
        else:
            contents.others.append(path)
    return contents


def _files(folder: Path, problems: list[BadFileError]) -> Iterator[Path]:
    def refused(error: OSError) -> None:
        problems.append(BadFileError(error.filename, f"it cannot be listed ({error.strerror}); check its permissions"))

    seen = {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=refused, followlinks=True):
        for name in sorted(folders):
            real = Path(parent, name).resolve()
            # A browser keeps a saved page's scripts and frames in NAME_files.
            is_page_parts = any(f"{name.removesuffix('_files')}{suffix}" in names for suffix in (".html", ".htm"))
            if _is_hidden(name) or real in seen or (name.endswith("_files") and is_page_parts):
                folders.remove(name)
            seen.add(real)
        yield from (Path(parent, name) for name in names if not _is_hidden(name))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in {"__macosx", "thumbs.db", "desktop.ini"}


def _has_sound(path: Path) -> bool:
    try:
        probe(path)
    except BadFileError:
        return False
    return True
