"""What a folder holds."""

from dataclasses import dataclass, field
from pathlib import Path

from natsort import natsorted, ns

from corpus.reading.boundary import ANYWHERE, Boundary
from corpus.reading.walking import MEDIA, files_under
from corpus.transcripts.turns import READERS, UNREADABLE
from voxloom.speech.audio import probe
from voxloom.speech.errors import BadFileError, VoxloomError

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


def list_folder(folder: Path, boundary: Boundary = ANYWHERE) -> Contents:
    """Every file under `folder` in natural order, less hidden files and Word's lock files."""
    if not folder.is_dir():
        raise VoxloomError(f"{folder}: this is not a folder; name the folder that holds the recordings and transcripts")
    contents = Contents()
    for path in natsorted(map(Path, files_under(folder, boundary, contents.problems)), alg=ns.PATH | ns.IGNORECASE):
        suffix = path.suffix.lower()
        if any("\ud800" <= character <= "\udfff" for character in str(path)):
            contents.problems.append(BadFileError(path, "its name is not valid UTF-8; rename it"))
        elif not path.is_file():
            contents.problems.append(
                BadFileError(path, "it is a broken link, or not an ordinary file; mend or remove it")
            )
        elif suffix in READERS | UNREADABLE and path.stem.lower() not in _ABOUT_THE_FOLDER:
            contents.transcripts.append(path)
        # A file that ends as media do is reported if it cannot be read. Any other is a recording only if it can.
        elif suffix in MEDIA or (suffix not in _NOT_MEDIA and _has_sound(path)):
            contents.recordings.append(path)
        else:
            contents.others.append(path)
    return contents


def _has_sound(path: Path) -> bool:
    try:
        probe(path)
    except BadFileError:
        return False
    return True
