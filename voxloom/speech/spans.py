"""Time, as whole samples at 16 kHz."""

from typing import NamedTuple

SAMPLE_RATE = 16_000
MAX_CLIP = 30 * SAMPLE_RATE


def to_samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)


def to_seconds(samples: int) -> float:
    return samples / SAMPLE_RATE


def to_hours(samples: int) -> float:
    """Rounded, for a report."""
    return round(samples / SAMPLE_RATE / 3600, 4)


class Span(NamedTuple):
    """The samples from `start` up to, but not including, `end`."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def shifted(self, samples: int) -> "Span":
        return Span(self.start + samples, self.end + samples)
