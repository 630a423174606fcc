"""What every reader gives."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import regex
from msgspec import Struct, field

from corpus.formats.rows import fault
from corpus.reading.people import Ages
from voxloom.speech.cuts import DEV, TEST, TRAIN
from voxloom.speech.errors import BadFileError


class Utterance(Struct, gc=False):
    file: Path
    place: str
    """Where it stands in that file, such as `line 7`."""
    audio: str
    text: str
    start: float | None = None
    """In seconds. With no start, it is a clip: the whole of its file."""
    end: float | None = None
    channel: int | None = None
    speaker: str = ""
    gender: str = ""
    ages: Ages | None = None
    accent: str = ""
    split: str = ""
    language: str = ""
    recording: str = ""
    """The source's name for the audio, where that is not the file's."""
    is_synthetic: bool = False
    is_unlabelled: bool = False
    """A stretch that the source says to ignore, since what is spoken in it was not written down."""
    attributes: dict[str, Any] = field(default_factory=dict)

    def fault(self, cause: object) -> BadFileError:
        return fault(self.file, self.place, cause)


type Found = Iterator[Utterance | BadFileError]

_SPLITS = {"train": TRAIN, "training": TRAIN, "test": TEST, "eval": TEST}
_SPLITS |= dict.fromkeys(["dev", "val", "valid", "validation", "development"], DEV)


@functools.lru_cache(maxsize=1024)
def split_named(*names: str) -> str:
    """The split that the first of these file or folder names speaks of, as in `cuts_dev-clean`."""
    words = (word for name in names for word in regex.findall(r"[a-z]+", name.lower()))
    return next((_SPLITS[word] for word in words if word in _SPLITS), "")
