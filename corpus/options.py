"""The options of the corpus's jobs."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from corpus.filters import SegmentChoice
from corpus.option_types import (
    CORPUS_NAMES,
    DATASET_NAMES,
    DatasetName,
    Encoding,
    IsFromWeb,
    Language,
    ModelName,
    Name,
    SourcePath,
    TargetPath,
    TextRule,
)
from voxloom.jobs.registry import Options, Positional
from voxloom.speech.recognisers.interface import Device, Precision

type IngestFormat = Literal[
    "common-voice", "librispeech", "fleurs", "kaldi", "lhotse", "nemo", "huggingface", "csv", "stm", "seglst",
    "textgrid", "eaf", "subtitles",
]  # fmt: skip
type ExportFormat = Literal[
    "nemo", "lhotse", "kaldi", "parquet", "csv", "stm", "ctm", "rttm", "seglst", "textgrid", "turns", "turns-parquet"
]
Processes = Annotated[int, Field(ge=1, le=64)]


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
    """A Whisper, Parakeet TDT or NeMo model, by hub name or folder; a trained model's name; or whisperx:MODEL
    (default: by language)."""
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
    corpus: Annotated[Name, CORPUS_NAMES]
    """The corpus to create or add to."""
    language: Language
    """Its ISO 639 code, such as en or sk."""
    roster: SourcePath | None = None
    """A CSV of the people who may speak (default: roster.csv in the folder)."""
    sessions: SourcePath | None = None
    """A CSV that pairs files and gives dates and titles (default: sessions.csv in the folder)."""
    licence: str = ""
    """The licence of the material, which exports carry."""
    is_from_web: IsFromWeb = False


class BuildOptions(AlignOptions, FolderOptions):
    pass


class UploadOptions(Options):
    corpus: Annotated[Name, CORPUS_NAMES]
    """The corpus to create or add to."""
    language: Language | None = None
    """Its ISO 639 code, if the corpus is new."""
    recogniser: ModelName = ""
    """A Whisper or Parakeet TDT model (default: the one that the corpus was last aligned with, or by language)."""


class HearOptions(AlignOptions):
    recording: int


class LocateOptions(AlignOptions):
    corpus: int


class SessionOptions(AlignOptions):
    session: int
    inputs: str = ""
    """A digest of the transcript and recordings, so that a step that has ended is not taken for this one."""


class IngestOptions(Options):
    path: Annotated[SourcePath | None, Positional] = None
    """The folder or the manifest. Leave it out to apply --speakers alone."""
    corpus: Annotated[Name, CORPUS_NAMES]
    """The corpus to create or add to."""
    language: Language | None = None
    """Its ISO 639 code (default: the one that the source names)."""
    speakers: SourcePath | None = None
    """A CSV that sets speakers' gender, age, accent and consent."""
    encoding: Encoding = ""
    """That of the text files, such as cp1250 (default: detected)."""
    format: IngestFormat | None = None
    """For a folder that holds several (default: detected)."""
    tier: list[str] = []
    """A TextGrid or EAF tier to read (default: those that hold speech)."""
    licence: str = ""
    """The licence of the material, which exports carry."""
    processes: Processes | None = None
    """How many read audio at once (default: one for each core)."""
    is_from_web: IsFromWeb = False

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not (self.path or self.speakers):
            raise ValueError("name a folder or a manifest to take in, or a speakers CSV")
        return self


class _Named(Options):
    name: Annotated[DatasetName, Positional]
    """What to call it. Freezing a name again makes its next version."""


class DatasetOptions(SegmentChoice, _Named):
    accepted_only: bool = False
    """Take only segments that a person accepted."""
    include: list[Name] = []
    """A dataset to combine with, as NAME or NAME@VERSION. Its cuts keep their splits."""
    split_by: Literal["speaker", "session", "segment", "source"] = "speaker"
    """What stays within one split. `source` keeps the splits that the corpus came with."""
    dev: float = Field(0.1, ge=0, lt=1)
    """Its share of the hours."""
    test: float = Field(0.1, ge=0, lt=1)
    """Its share of the hours."""
    balance: list[Literal["gender", "age"]] = []
    """Give dev and test their shares of each gender, or of each decade of age."""
    splits_from: Annotated[Name | None, DATASET_NAMES] = None
    """Keep each speaker, session or segment in the split that this dataset gave it, and deal only the new ones."""
    seed: int = Field(0, ge=0, lt=2**63)
    benchmark: bool = False
    """Freeze the corpus whole, as test only."""
    rule: list[TextRule] = Field([], max_length=100)
    """A text rule, applied in order: nfc, nfd, nfkc, nfkd, tags, numerals, lower, upper, punctuation,
    replace:/PATTERN/TEXT/, drop:PATTERN or alphabet:CHARACTERS."""
    windows: bool = False
    """Join each conversation's segments into windows, which start and end where nobody speaks."""
    window_seconds: float = Field(30, ge=1, le=30)
    """The longest window."""
    share_speakers: bool = False
    """Accept a speaker who is in two of the splits that the source or an included dataset gave."""
    drop_leaks: bool = False
    """Leave out the training side of each leak, instead of refusing."""
    dry_run: bool = False
    """Show the splits and what each rule would do, and store nothing."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if not (self.corpus or self.include):
            raise ValueError("name a corpus to take segments from, or a dataset to include")
        if self.splits_from and (self.benchmark or self.split_by == "source"):
            raise ValueError("a benchmark's splits, and the source's, are not dealt; leave out splits_from")
        if self.dev + self.test >= 1:
            raise ValueError("dev and test leave nothing to train on; lower them, or freeze a benchmark")
        filters = {*SegmentChoice.model_fields, "accepted_only", "include"} - {"corpus", "source_split"}
        if self.benchmark and (used := self.model_dump(include=filters, exclude_defaults=True)):
            raise ValueError(f"a benchmark is frozen whole, so that its scores compare; leave out {', '.join(used)}")
        return self


class ExportOptions(Options):
    name: Annotated[Name, Positional, DATASET_NAMES]
    """A corpus, or a dataset as NAME or NAME@VERSION."""
    format: ExportFormat
    """`turns` and `turns-parquet` are the text corpus."""
    out: TargetPath
    """The folder to write. From the admin or the API, a name for one under exports/ in the data home."""
    no_audio: bool = False
    """Write no audio; give offsets into the source recordings."""
    rate: Literal["16000", "source"] = "16000"
    """The sample rate of the clips."""
    pseudonymise: bool = False
    """Replace the names of speakers and recordings with codes."""
    processes: Processes | None = None
    """How many write audio at once (default: one for each core)."""
