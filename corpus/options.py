"""The options of the corpus's jobs."""

from typing import Annotated, Literal

from pydantic import Field

from corpus.option_types import Language, ModelName, Name, SourcePath, TargetPath
from voxloom.jobs.registry import Options, Positional
from voxloom.speech.recognisers.interface import Device, Precision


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
    recogniser: ModelName = ""
    """A Whisper or Parakeet TDT model, by hub name or folder, or whisperx:MODEL (default: by language)."""
    second_recogniser: ModelName = "whisper"
    """Redoes the blocks that Parakeet writes in another language; `none` leaves them."""
    decode_as: Language | None = None
    """A related language to give the recogniser, if it does not know the corpus's."""
    device: Device = "auto"
    """Where the recogniser runs."""
    precision: Precision = "auto"
    """auto takes the fastest that the processor supports."""


class FolderOptions(Options):
    folder: Annotated[SourcePath, Positional]
    """The recordings and transcripts."""
    corpus: Name
    """The corpus to create or add to."""
    language: Language
    """Its ISO 639 code, such as en or sk."""
    roster: SourcePath | None = None
    """A CSV of the people who may speak (default: roster.csv in the folder)."""
    sessions: SourcePath | None = None
    """A CSV that pairs files and gives dates and titles (default: sessions.csv in the folder)."""
    licence: str = ""
    """The licence of the material, which exports carry."""


class BuildOptions(AlignOptions, FolderOptions):
    pass


class HearOptions(AlignOptions):
    recording: int


class LocateOptions(AlignOptions):
    corpus: int


class SessionOptions(AlignOptions):
    session: int
    inputs: str = ""
    """A digest of the transcript and recordings, so that a step that has ended is not taken for this one."""


class ExportOptions(Options):
    name: Annotated[Name, Positional]
    """The corpus."""
    format: Literal["nemo"]
    """A NeMo manifest."""
    out: TargetPath
    """The folder to write. From the admin, a name for one under exports/ in the data home."""
    no_audio: bool = False
    """Write no clips; give offsets into the source recordings."""
