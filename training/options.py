"""The options of training and evaluation."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from corpus.filters import Split
from corpus.option_types import DATASET_NAMES, MOST_SUGGESTED, Encoding, IsFromWeb, Language, ModelName, Name
from training.models import TrainedModel
from training.presets import PRESETS
from voxloom.jobs.filtering import YesNo
from voxloom.jobs.registry import Options, Positional, Suggesting
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers.interface import Device, Precision
from voxloom.speech.scoring import Metric, normaliser_named

Count = Annotated[int, Field(ge=1, le=10**9)]
Share = Annotated[float, Field(ge=0, le=1)]


def _normaliser(name: str) -> str:
    try:
        return normaliser_named(name).name
    except VoxloomError as error:
        raise ValueError(str(error)) from error


def _model_names() -> list[str]:
    trained = TrainedModel.objects.filter(report__isnull=False).values_list("name", flat=True)[:MOST_SUGGESTED]
    return [*trained, *(f"openai/whisper-{size}" for size in ("tiny", "base", "small", "medium", "large-v3-turbo"))]


MODEL_NAMES = Suggesting(_model_names)
NormaliserName = Annotated[str, AfterValidator(_normaliser)]


class _Trained(Options):
    dataset: Annotated[Name, Positional, DATASET_NAMES]
    """As NAME or NAME@VERSION."""
    model: Annotated[ModelName, MODEL_NAMES] = ""
    """What to start from: a Whisper or NeMo model by hub name, folder or .nemo file, a trained model's name,
    a NeMo YAML config, or fastconformer-large, -small or -tiny with no weights."""
    name: Name
    """What to call the result. The same command again goes on where it stopped."""
    preset: Literal["slopal", "slopal-large", "elderly", "elderly-specaugment", "timing"] | None = None
    """A paper's set-up."""


class Tuning(Options):
    """What an experiment passes on to each of its trainings."""

    epochs: Annotated[float, Field(gt=0, le=10**5)] | None = None
    """(default: 3 for Whisper, 50 for NeMo)"""
    steps: Count | None = None
    """Instead of epochs."""
    batch_size: Annotated[int, Field(ge=1, le=4096)] | None = None
    """For each process. A packed window counts as one (default: 16, or less for a small dataset)."""
    accumulate: int = Field(1, ge=1, le=4096)
    """Batches in each step."""
    learning_rate: Annotated[float, Field(gt=0)] | None = None
    """(default: by the model's size and kind)"""
    lora_rank: int = Field(0, ge=0, le=512)
    """For Whisper: train LoRA adapters of this rank, and merge them at the end. 0 trains every weight."""
    packing: YesNo | None = None
    """For Whisper: fill each 30 s window with several cuts (default: yes)."""
    gradient_checkpointing: bool = False
    """For Whisper: less memory, for about a third more time."""
    decode_as: Language | None = None
    """A related language to give Whisper, if it does not know the dataset's."""
    dev_cuts: Count = 500
    """How many of the dev cuts each of those decodes."""
    device: Device = "auto"

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if self.epochs and self.steps:
            raise ValueError("give either epochs or steps")
        return self

    @property
    def tuning(self) -> dict[str, Any]:
        return self.model_dump(include=set(Tuning.model_fields))


class TrainOptions(Tuning, _Trained):
    schedule: Literal["linear", "cosine", "constant"] | None = None
    """(default: linear)"""
    warmup: float = Field(0.1, ge=0, lt=1)
    """The share of the steps in which the rate rises."""
    weight_decay: Share | None = None
    """(default: 0)"""
    timestamp_share: Share | None = None
    """For Whisper: the share of windows that are taught with timestamps (default: 0.2)."""
    spec_augment: YesNo | None = None
    """(default: no for Whisper, yes for NeMo)"""
    speed_perturb: bool = False
    """Play each cut at 0.9, 1 or 1.1 times its speed."""
    new_tokenizer: bool = False
    """For NeMo: make a new tokenizer and head even if the model's own can write the texts."""
    vocabulary: Annotated[int, Field(ge=16, le=65536)] | None = None
    """The size of that tokenizer (default: up to 1,024, by the amount of text)."""
    eval_every: Count | None = None
    """Steps between evaluations on dev (default: an epoch, within limits)."""
    patience: int = Field(3, ge=0, le=10**6)
    """Stop after this many evaluations with no new best. 0 never stops early."""
    checkpoint_every: Count = 200
    """Steps between checkpoints, besides one at each evaluation."""
    seed: int = Field(0, ge=0, lt=2**63)
    precision: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    """The first two are mixed with float32. auto takes the fastest that the processor has."""
    processes: Annotated[int, Field(ge=1, le=64)] | None = None
    """How many train together under torchrun (default: one for each GPU that a worker reserved, or 1)."""
    fsdp: YesNo | None = None
    """Shard the model between the processes, instead of copying it (default: no)."""
    restart: bool = False
    """Discard an unfinished training of this name."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if not (self.model or self.preset):
            raise ValueError("name a model to start from, such as openai/whisper-small, or a preset")
        return self

    def settled(self, name: str, default: Any = None) -> Any:
        """As given, or else as the preset has it."""
        given = getattr(self, name)
        return PRESETS.get(self.preset or "", {}).get(name, default) if given in (None, "") else given


class ScoringOptions(Options):
    no_spaces: bool = False
    """Do not count spaces in character error rates."""
    encoding: Encoding = ""
    """That of the text files, such as cp1250 (default: detected)."""


class _Subjects(Options):
    model: Annotated[ModelName, Positional, Field(min_length=1), MODEL_NAMES]
    """A hub name, a folder, a .nemo file, a trained model's name, or a file of hypotheses."""
    dataset: Annotated[Name, Positional, DATASET_NAMES]
    """As NAME or NAME@VERSION."""


class EvaluateOptions(ScoringOptions, _Subjects):
    and_model: list[ModelName] = []
    """Another for the same table."""
    and_dataset: list[Name] = []
    """Another for the same table."""
    split: Split = "test"
    normaliser: NormaliserName = "basic@1"
    """none, basic or english, with @VERSION if you like."""
    decode_as: Language | None = None
    """The language to give the recogniser (default: the dataset's)."""
    share_speakers: bool = False
    """Accept speakers whom the model was trained on."""
    device: Device = "auto"
    precision: Precision = "auto"
    """auto takes the fastest that the processor supports."""
    is_from_web: IsFromWeb = False


class CompareOptions(Options):
    a: Annotated[str, Positional, Field(max_length=1000)]
    """The baseline: a model as it was named to `evaluate`, or an evaluation's number."""
    b: Annotated[str, Positional, Field(max_length=1000)]
    dataset: Name | None = None
    """Needed only if both were evaluated on several."""
    split: Split = "test"
    normaliser: NormaliserName | None = None
    """(default: the latest that both were scored with)"""
    metric: Metric = "wer"
