"""What every speech synthesiser takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from voxloom.speech.samples import Audio, resampled


class Sound(NamedTuple):
    audio: Audio
    rate: int

    @property
    def at_16k(self) -> Audio:
        return resampled(self.audio, self.rate)


@dataclass(frozen=True, slots=True, eq=False)
class Reference:
    """A speaker's cleanest clips, with their texts."""

    sounds: Sequence[Sound]
    texts: Sequence[str]
    base_voice: str
    """The synthesiser's own voice to start from."""


class Line(NamedTuple):
    text: str
    reference: Reference
    settings: Mapping[str, Any]
    """What `fit` gave for the reference."""
    seed: int


class Synthesiser(Protocol):
    def fit(self, references: Sequence[Reference]) -> list[dict[str, Any]]:
        """What it needs to know of each voice, as JSON."""

    def speak(self, lines: Sequence[Line]) -> list[Sound]:
        """A line that it cannot say gives an empty sound."""


class Phrase(NamedTuple):
    text: str
    voice: str
    slowness: float
    seed: int


class FixedVoices(Protocol):
    def say(self, phrases: Sequence[Phrase]) -> list[Sound]: ...
