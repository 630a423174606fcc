"""What was said, by whom, and how a metric paired it with what was heard."""

from collections.abc import Sequence
from typing import NamedTuple

from voxloom.speech.cuts import SPEAKER_CHANGE
from voxloom.speech.scoring.counts import Counts, Step, Tokens, align


class Said(NamedTuple):
    text: str
    speaker: str = ""
    start: float | None = None
    """In seconds."""
    end: float | None = None


class Stream(NamedTuple):
    """A reference speaker's words, and those of the hypothesis speaker whom they were scored against."""

    speakers: tuple[str | None, str | None]
    reference: Tokens
    hypothesis: Tokens
    steps: list[Step] | None = None
    """Given where the metric does not allow just any alignment."""

    def aligned(self) -> list[Step]:
        return align(self.reference, self.hypothesis) if self.steps is None else self.steps


class Scored(NamedTuple):
    counts: Counts
    streams: list[Stream]


def joined(said: Sequence[Said]) -> str:
    return " ".join([part[0] for part in said]).replace(SPEAKER_CHANGE, " ")


def by_speaker(said: Sequence[Said]) -> dict[str, list[Said]]:
    speakers: dict[str, list[Said]] = {}
    for part in said:
        speakers.setdefault(part[1], []).append(part)
    return speakers
