"""Scoring one recording by any metric."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from voxloom.speech.cuts import SPEAKER_CHANGE
from voxloom.speech.scoring import meetings
from voxloom.speech.scoring.counts import (
    Tokenise,
    characters,
    count_errors,
    letters,
    total,
    words,
)
from voxloom.speech.scoring.normalisers import Normaliser, normaliser_named
from voxloom.speech.scoring.permutations import best_assignment, best_order
from voxloom.speech.scoring.streams import Said, Scored, Stream, by_speaker, joined

type Metric = Literal["wer", "cer", "cpwer", "cpcer", "scwer", "sccer", "orcwer", "tcpwer"]
METRICS: tuple[Metric, ...] = get_args(Metric.__value__)


@dataclass(frozen=True, slots=True)
class Scorer:
    normaliser: Normaliser = field(default_factory=lambda: normaliser_named("none"))
    spaces: bool = True
    """Whether a character error rate counts the spaces between words."""
    collar_s: float = 5.0

    def normalised(self, said: Sequence[Said], language: str = "") -> list[Said]:
        """In the order spoken, where every part has a time."""
        ordered = said if any(part.start is None for part in said) else sorted(said, key=lambda part: part.start or 0)
        return [Said(self.normaliser(part[0], language), *part[1:]) for part in ordered]

    def score(
        self, metric: Metric, reference: Sequence[Said], hypothesis: Sequence[Said], language: str = ""
    ) -> Scored:
        return self.score_normalised(
            metric, self.normalised(reference, language), self.normalised(hypothesis, language)
        )

    def score_normalised(self, metric: Metric, reference: Sequence[Said], hypothesis: Sequence[Said]) -> Scored:
        tokenise = words if metric.endswith("wer") else characters if self.spaces else letters
        if metric in {"orcwer", "tcpwer"}:
            return (
                meetings.orc(reference, hypothesis)
                if metric == "orcwer"
                else meetings.tcp(reference, hypothesis, self.collar_s)
            )
        if metric in {"cpwer", "cpcer"}:
            streams = _by_speaker(reference, hypothesis, tokenise)
        else:
            said = joined(reference)
            heard = (
                best_order(said, _with_changes(hypothesis), tokenise) if metric.startswith("sc") else joined(hypothesis)
            )
            streams = [Stream((None, None), tokenise(said), tokenise(heard))]
        return Scored(total(count_errors(stream[1], stream[2]) for stream in streams), streams)


def _with_changes(said: Sequence[Said]) -> str:
    turns = itertools.groupby((part for part in said if part.text.strip()), key=lambda part: part.speaker)
    return SPEAKER_CHANGE.join(" ".join(part.text for part in turn) for _, turn in turns)


def _by_speaker(reference: Sequence[Said], hypothesis: Sequence[Said], tokenise: Tokenise) -> list[Stream]:
    mine, theirs = by_speaker(reference), by_speaker(hypothesis)
    said, heard = ([tokenise(joined(parts)) for parts in side.values()] for side in (mine, theirs))
    names, their_names = list(mine), list(theirs)
    return [
        Stream(
            (None if r is None else names[r], None if h is None else their_names[h]),
            () if r is None else said[r],
            () if h is None else heard[h],
        )
        for r, h in best_assignment(said, heard)
    ]
