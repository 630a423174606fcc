"""What a training process is told, and what it tells."""

from typing import Literal

from msgspec import Struct

from voxloom.speech.cuts import Cut

type EngineName = Literal["whisper", "nemo"]

EVENT = "voxloom-event "
"""Starts each line of a training process's output that is for its parent."""
OUT_OF_MEMORY = (
    "training ran out of memory; lower --batch-size and raise --accumulate as much, "
    "or for Whisper add --gradient-checkpointing or --lora-rank 16"
)
WEIGHTS = "model.nemo"
FASTCONFORMERS = {
    "fastconformer-large": (17, 512, 8, 256),
    "fastconformer-small": (16, 176, 4, 176),
    "fastconformer-tiny": (2, 96, 4, 32),
}
"""Those that start from no weights: layers, width, heads, and channels in the subsampling."""


class Recipe(Struct, frozen=True, kw_only=True):
    """All that decides the weights, given the cuts. What is None, the engine chooses."""

    engine: EngineName
    base: str
    epochs: float
    steps: int | None
    batch_size: int | None
    accumulate: int
    learning_rate: float | None
    schedule: Literal["linear", "cosine", "constant"]
    warmup: float
    weight_decay: float
    lora_rank: int
    packing: bool
    timestamp_share: float
    spec_augment: bool
    speed_perturb: bool
    new_tokenizer: bool
    vocabulary: int | None
    precision: str
    processes: int
    eval_every: int | None
    patience: int
    metric: Literal["wer", "cer"]
    seed: int


class Plan(Struct, frozen=True, kw_only=True):
    recipe: Recipe
    train: list[Cut]
    dev: list[Cut]
    checkpoints: str
    out: str
    cache: str
    cache_bytes: int
    device: str
    fsdp: bool
    gradient_checkpointing: bool
    checkpoint_every: int


class Begun(Struct, tag=True):
    step: int
    """Past 0 if it goes on from a checkpoint."""
    steps: int


class Stepped(Struct, tag=True):
    step: int
    loss: float | None = None
    learning_rate: float | None = None
    dev_error: float | None = None


class Finished(Struct, tag=True):
    report: dict[str, object]


class Failed(Struct, tag=True):
    sentence: str


type Event = Begun | Stepped | Finished | Failed
