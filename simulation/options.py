"""The options of timing, simulation and studies."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from corpus.filters import CORPORA, Split
from corpus.option_types import DATASET_NAMES, DatasetName, Encoding, IsFromWeb, ModelName, Name, SourcePath
from simulation.models import TimingProfile
from simulation.timing import DEFAULT_PROFILE
from training.options import MODEL_NAMES, NormaliserName, Tuning
from voxloom.jobs.filtering import Id, Text
from voxloom.jobs.registry import Options, Positional, Suggesting

_LARGEST_THETA = 1000


def _theta(given: Any) -> str:
    parts = given if isinstance(given, list) else str(given).strip("[]() ").replace(",", " ").replace("−", "-").split()
    try:
        values = [float(part) for part in parts]
    except (TypeError, ValueError):
        values = []
    if parts and (len(values) != 4 or not all(abs(value) <= _LARGEST_THETA for value in values)):
        raise ValueError(f"give four numbers of at most {_LARGEST_THETA:,} in size, as in --theta=-0.5,1,0,2")
    return ",".join(map(str, values))


Seconds = Annotated[float, Field(ge=0, le=30)]
Decibels = Annotated[float, Field(ge=-20, le=80)]
Hours = Annotated[float, Field(gt=0, le=20_000)]


class TimingOptions(Options):
    files: Annotated[list[SourcePath], Positional] = []
    """RTTM, STM, SegLST or TextGrid files, or folders of them."""
    corpus: Annotated[list[Name], CORPORA] = []
    """A corpus of conversations in the database."""
    dataset: list[Name] = []
    """A dataset of conversations, real or simulated."""
    name: Name | None = None
    """Fit a profile to them, and store it under this name."""
    credit: Text = ""
    """Whose data they are, for the profile."""
    tier: list[str] = []
    """A TextGrid tier to read (default: those that hold speech)."""
    encoding: Encoding = ""
    """That of the files, such as cp1250 (default: detected)."""
    is_from_web: IsFromWeb = False

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not (self.files or self.corpus or self.dataset):
            raise ValueError("name a file of who speaks when, a --corpus or a --dataset")
        return self


class Setting(Options):
    """What a study passes on to each simulation."""

    profile: Annotated[Name, Suggesting(lambda: TimingProfile.objects.values_list("name", flat=True))] = DEFAULT_PROFILE
    """As `timing --name` stored it."""
    speakers: list[Annotated[int, Field(ge=2, le=8)]] = Field([], max_length=100)
    """How many are in a conversation, from 2 to 8 (default: 2). Several numbers are drawn evenly."""
    turns: int = Field(30, ge=2, le=1000)
    """The most utterances in a conversation."""
    backchannels: bool = False
    """Put short utterances inside others' turns, at the profile's rate."""
    level_spread: float = Field(4, ge=0, le=20)
    """Speakers are up to this many decibels louder or softer than usual."""
    noise: SourcePath | None = None
    """A folder of background noise."""
    min_snr: Decibels = 10
    """The speech stands this many decibels above that noise, or more."""
    max_snr: Decibels = 25
    seed: int = Field(0, ge=0, lt=2**62)
    is_from_web: IsFromWeb = False

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.min_snr > self.max_snr:
            raise ValueError(f"--min-snr is above --max-snr, which is {self.max_snr:g}; give both")
        return self

    @property
    def setting(self) -> dict[str, Any]:
        return self.model_dump(include=set(Setting.model_fields))


class _Simulated(Options):
    dataset: Annotated[Name, Positional, DATASET_NAMES]
    """The utterances of single speakers, as NAME or NAME@VERSION."""
    name: DatasetName
    """What to call the dataset of conversations."""
    hours: Hours
    """Of all its splits together."""
    overlap_rate: float | None = None
    """The share of changes of speaker that overlap (default: the profile's)."""
    mean_gap: float | None = None
    """In seconds (default: the profile's)."""
    mean_overlap: float | None = None
    """In seconds (default: the profile's)."""
    theta: Annotated[str, BeforeValidator(_theta)] = ""
    """Instead of those three, as in --theta=-0.5,1,0,2."""
    fixed_gap: Seconds | None = None
    """Instead of any density: this many seconds between all turns."""


class SimulateOptions(Setting, _Simulated):
    simulator: Literal["tilted", "published"] = "tilted"
    """The published one tilts each speaker's mean δ, and adds a residual."""
    split: list[Split] = []
    """One to simulate (default: all that have enough speakers)."""
    hours_of: Literal["audio", "speech"] = "audio"
    """With `speech`, the gaps are not counted, so that any timing gets the same utterances."""

    @model_validator(mode="after")
    def _has_one_timing(self) -> Self:
        if sum([bool(self.targets), bool(self.theta), self.fixed_gap is not None]) > 1:
            raise ValueError("give target statistics, or --theta, or --fixed-gap, and not two of them")
        return self

    @property
    def targets(self) -> dict[str, float]:
        given = {"overlap_rate": self.overlap_rate, "mean_gap_s": self.mean_gap, "mean_overlap_s": self.mean_overlap}
        return {name: value for name, value in given.items() if value is not None}


class _Studied(Options):
    name: Annotated[DatasetName, Positional, StringConstraints(max_length=60)]
    """What to call it. With its name alone, it goes on as it was set up."""
    dataset: Annotated[Name | None, DATASET_NAMES] = None
    """The utterances of single speakers. Its train split is used."""
    dev: Annotated[Name | None, DATASET_NAMES] = None
    """Windows of real conversations. Its dev split steers the search."""
    test: Annotated[Name | None, DATASET_NAMES] = None
    """The dataset whose test split is scored, and steers nothing (default: the same)."""
    model: Annotated[ModelName, MODEL_NAMES] = ""
    """The Whisper or NeMo model that each trial starts from."""
    hours: Hours | None = None
    """Of speech in each trial (default: one pass over the utterances)."""
    real: Annotated[Name | None, DATASET_NAMES] = None
    """A dataset whose train split is added to each trial's."""
    trials: Annotated[int, Field(ge=1, le=500)] | None = None
    """How many to search, besides the controls (default: 25). Raise it to extend a study."""
    initial: Annotated[int, Field(ge=2, le=500)] | None = None
    """How many of them are a Latin hypercube (default: 6; 10 if published)."""
    protocol: Literal["statistics", "published"] = "statistics"
    """`published` is the paper's simulator, θ box and rule for the next point."""
    seeds: Annotated[int, Field(ge=0, le=20)] | None = None
    """How many the base and the winner are trained with. 0 runs no controls (default: 3)."""
    parallel: Annotated[int, Field(ge=1, le=64)] | None = None
    """Trials at once (default: as many as the workers can take)."""
    external: bool = False
    """Train nothing here: ask for each θ, and report its scores, through the API."""
    pause: bool = False
    """Stop it. Its trials go on from their checkpoints when it is started again."""
    preset: Literal["timing"] | None = None
    """The paper's training set-up, for FastConformer."""
    normaliser: NormaliserName = "basic@1"
    share_speakers: bool = False
    """Accept speakers who are both in the utterances and in the real conversations."""


class StudyOptions(Tuning, Setting, _Studied):
    pass


class TrialOptions(Options):
    study: Id
    number: Id


class Scores(Options):
    scwer: float = Field(ge=0, le=100)
    """As a share: 0.177 for 17.7%."""
    sccer: float = Field(ge=0, le=100)


class TrialResult(Options):
    dev: Scores | None = None
    test: Scores | None = None
    error: Text = ""
    """Why it has no scores."""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if bool(self.dev) == bool(self.error):
            raise ValueError("give the dev scores, or else an error")
        return self
