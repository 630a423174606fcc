"""The Cut: one shape for everything that can be played, exported or trained on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxloom.speech.audio import Audio
from voxloom.speech.spans import SAMPLE_RATE, Span


@dataclass(frozen=True, slots=True)
class Source:
    """A recording: where it is, and the checksum that identifies it."""

    path: Path
    checksum: str


@dataclass(frozen=True, slots=True)
class Track:
    """A span of a recording, placed in a cut."""

    source: Source
    span: Span
    offset: int = 0
    gain_db: float = 0
    speed: float = 1

    @property
    def length(self) -> int:
        return round(self.span.length / self.speed)


@dataclass(frozen=True, slots=True)
class Supervision:
    """Who says what, on the cut's own clock."""

    span: Span
    text: str
    speaker: str | None = None
    speaker_id: int | None = None
    segment_id: int | None = None


@dataclass(frozen=True, slots=True)
class Cut:
    """A plain segment has one track and one supervision. A conversation may have several of each."""

    tracks: tuple[Track, ...]
    supervisions: tuple[Supervision, ...]

    @property
    def length(self) -> int:
        return max(track.offset + track.length for track in self.tracks)

    def render(self, read: Callable[[Source, Span], Audio]) -> Audio:
        """Mix the tracks. A mix that would clip is turned down as a whole."""
        mix = np.zeros(self.length, np.float32)
        for track in self.tracks:
            audio = _at_speed(read(track.source, track.span), track.speed)[: track.length]
            mix[track.offset : track.offset + len(audio)] += audio * np.float32(10 ** (track.gain_db / 20))
        mix /= np.abs(mix).max(initial=1)
        return mix


def _at_speed(audio: Audio, speed: float) -> Audio:
    if speed == 1:
        return audio
    import soxr

    return np.asarray(soxr.resample(audio, SAMPLE_RATE * speed, SAMPLE_RATE))
