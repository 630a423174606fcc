"""The timing of conversations, from who speaks when."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

type Spoken = tuple[int, int, Any]
"""Start, end and speaker. Times are whole milliseconds, so that exact ties always fall the same way."""

JOINED_MS = 200
"""A speaker's own segments that are no further apart are one turn."""
TAIL_S = 1.0
TARGETS = "overlap_rate", "mean_gap_s", "mean_overlap_s"
SHAPE = (*TARGETS, "overlap_tail", "gap_tail", "deviation_s")


@dataclass(slots=True)
class Timing:
    recordings: int = 0
    offsets: list[int] = field(default_factory=list)
    """δ at each change of speaker. It is negative for an overlap."""
    entrants: list[int] = field(default_factory=list)
    """For each δ, a number for the speaker, in that recording, who came in."""
    pauses: list[int] = field(default_factory=list)
    """δ where the same speaker went on."""
    contained: int = 0
    span_ms: int = 0
    speech_ms: int = 0
    overlapped_ms: int = 0

    def add(self, recording: Iterable[Spoken]) -> None:
        if not (turns := _turns(recording)):
            return
        first, floor, holder = turns[0]
        numbers: dict[Hashable, int] = {}
        counted, self.speech_ms = first, self.speech_ms + floor - first
        for start, end, speaker in turns[1:]:
            if (shared := min(end, floor)) > (since := max(start, counted)):
                self.overlapped_ms, counted = self.overlapped_ms + shared - since, shared
            if end <= floor:
                self.contained += 1
                continue
            if speaker == holder:
                self.pauses.append(start - floor)
            else:
                self.entrants.append(numbers.setdefault(speaker, len(self.offsets)))
                self.offsets.append(start - floor)
            self.speech_ms += end - max(start, floor)
            floor, holder = end, speaker
        self.recordings, self.span_ms = self.recordings + 1, self.span_ms + floor - first

    def statistics(self) -> dict[str, Any]:
        minutes = max(self.span_ms, 1) / 60_000
        return {
            "recordings": self.recordings,
            "hours": round(minutes / 60, 4),
            "speaker_changes": len(self.offsets),
            **shape_of(np.array(self.offsets) / 1000),
            "overlapped_share": self.overlapped_ms / max(self.speech_ms, 1),
            "contained_per_minute": self.contained / minutes,
            "changes_per_minute": len(self.offsets) / minutes,
        }


def shape_of(offsets: Any, weights: Any = None) -> dict[str, Any]:
    """The `SHAPE` of some δ in seconds. A mean of nothing is None."""
    weights = np.ones(len(offsets)) if weights is None else weights

    def mean(values: Any, among: Any = slice(None)) -> float | None:
        return float(np.average(values[among], weights=weights[among])) if weights[among].sum() else None

    variance = mean((offsets - (mean(offsets) or 0)) ** 2)
    found = (
        *(mean(offsets < 0), mean(offsets, offsets >= 0), mean(-offsets, offsets < 0)),
        *(mean(offsets < -TAIL_S), mean(offsets > TAIL_S), variance and variance**0.5),
    )
    return dict(zip(SHAPE, found, strict=True))


def _turns(recording: Iterable[Spoken]) -> list[list[Any]]:
    turns, latest = [], dict[Hashable, list[Any]]()
    for start, end, speaker in sorted(recording):
        if (own := latest.get(speaker)) and start - own[1] <= JOINED_MS:
            own[1] = max(own[1], end)
        elif end > start:
            latest[speaker] = [start, end, speaker]
            turns.append(latest[speaker])
    return sorted(turns)
