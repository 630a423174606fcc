"""What the loop asks of an engine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from training.engines.batches import Batching
from training.engines.loader import Tensors
from voxloom.speech.cuts import Cut
from voxloom.speech.samples import Audio


class Engine(Protocol):
    notes: list[str]
    """What it decided that a user should know."""
    batching: Batching
    learning_rate: float
    """Its choice, for a recipe that has none."""

    def build(self) -> Any:
        """The model before training, the same each time."""

    def suit_cpu_bfloat16(self, model: Any, examples: int) -> None:
        """Choose what is fastest there, for so many examples at a time."""

    def blocks(self, model: Any) -> Sequence[Any]:
        """The modules that FSDP shards one by one."""

    def label_length(self, cut: Cut) -> int | None:
        """In tokens, or None if this cut cannot be learnt from."""

    def collate(self, cuts: Sequence[Cut], audio: Sequence[Audio]) -> Tensors: ...

    def loss(self, model: Any, batch: Tensors) -> Any: ...

    def transcribe(self, model: Any, clips: Sequence[Audio], language: str) -> list[str]: ...

    def save(self, model: Any, folder: Path) -> int:
        """In the form that its own library loads. Returns the number of its weights."""
