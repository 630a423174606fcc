"""The options of the corpus's jobs."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from voxloom.jobs.registry import Options, Positional
from voxloom.speech.recognisers.interface import Device, Precision


def _absolute(path: Path) -> Path:
    return path.expanduser().resolve()


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError("it may not hold control characters")
    return name


AbsolutePath = Annotated[Path, AfterValidator(_absolute)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_printable)
]


class CutOptions(Options):
    """What can change without the recogniser's running again."""

    matcher: Literal["global", "slopal"] = "global"
    """slopal is the published rule of local anchors."""
    max_seconds: float = Field(30, ge=2, le=30)
    """The longest segment."""
    max_cer: float | None = Field(None, ge=0)
    """Reject a segment whose CER against the draft is higher (default: 0.5; none with slopal)."""
    max_wer: float | None = Field(None, ge=0)
    """The same for WER (default: none; 0.4 with slopal)."""
    max_edge_cer: float | None = Field(None, ge=0)
    """The same for the CER of its first and last 15 characters (default: none)."""


class AlignOptions(CutOptions):
    recogniser: str = ""
    """A Whisper or Parakeet TDT model, by hub name or folder, or whisperx:MODEL (default: by language)."""
    second_recogniser: str = "whisper"
    """Redoes the blocks that Parakeet writes in another language; `none` leaves them."""
    decode_as: str = ""
    """A related language to give the recogniser, if it does not know the corpus's."""
    device: Device = "auto"
    """Where the recogniser runs."""
    precision: Precision = "auto"
    """auto takes the fastest that the processor supports."""


class FolderOptions(Options):
    folder: Annotated[AbsolutePath, Positional]
    """The recordings and transcripts."""
    corpus: Name
    """The corpus to create or add to."""
    language: str
    """Its ISO 639 code, such as en or sk."""
    roster: AbsolutePath | None = None
    """A CSV of the people who may speak (default: roster.csv in the folder)."""
    sessions: AbsolutePath | None = None
    """A CSV that pairs files and gives dates and titles (default: sessions.csv in the folder)."""
    licence: str = ""
    """The licence of the material, which exports carry."""


class BuildOptions(AlignOptions, FolderOptions):
    pass


class ExportOptions(Options):
    name: Annotated[Name, Positional]
    """The corpus."""
    format: Literal["nemo"]
    """A NeMo manifest."""
    out: AbsolutePath
    """The folder to write."""
    no_audio: bool = False
    """Write no clips; give offsets into the source recordings."""
