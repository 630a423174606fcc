"""A session as a folder lays it out, before anything is read."""

import datetime
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(slots=True)
class SessionPlan:
    name: str
    transcript: Path
    recordings: list[Path] = field(default_factory=list)
    title: str = ""
    date: datetime.date | None = None
    attributes: dict[str, str] = field(default_factory=dict)


def comparable(name: object) -> str:
    """A file's name, whichever system wrote it down."""
    return unicodedata.normalize("NFC", str(name)).casefold().replace("\\", "/").removeprefix("./").strip()


def default_name(transcript: Path, folder: Path) -> str:
    path = transcript.relative_to(folder).with_suffix("")
    return str(path.parent if path.parent.name == path.name else path)
