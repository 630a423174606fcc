"""How well a segment's text agrees with what the recogniser heard in it."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from voxloom.speech.spans import to_seconds

_EDGE_CHARACTERS = 15


class Reason(enum.StrEnum):
    """Why some audio or text is in no kept segment."""

    HIGH_WER = "high_wer"
    HIGH_CER = "high_cer"
    HIGH_EDGE_CER = "high_edge_cer"
    ODD_RATE = "odd_rate"
    NO_SAFE_CUT = "no_safe_cut"
    NOT_WRITTEN = "not_written"
    NOT_SPOKEN = "not_spoken"
    NO_SPEECH = "no_speech"
    CURATED = "curated"

    @property
    def words(self) -> str:
        return _IN_WORDS[self]


_IN_WORDS = {
    Reason.HIGH_WER: "WER too high",
    Reason.HIGH_CER: "CER too high",
    Reason.HIGH_EDGE_CER: "CER too high at an edge",
    Reason.ODD_RATE: "too much text for its length",
    Reason.NO_SAFE_CUT: "no safe place to cut",
    Reason.NOT_WRITTEN: "not in the transcript",
    Reason.NOT_SPOKEN: "not in the audio",
    Reason.NO_SPEECH: "no speech",
    Reason.CURATED: "in segments that a person touched",
}


@dataclass(frozen=True, slots=True)
class Scores:
    wer: float
    cer: float
    """Spaces are not counted."""
    edge_cer: float
    """The worse of the first and the last 15 characters."""
    characters_per_s: float


@dataclass(frozen=True, slots=True)
class Limits:
    max_wer: float | None = None
    max_cer: float | None = None
    max_edge_cer: float | None = None
    max_characters_per_s: float | None = None

    def objection(self, scores: Scores) -> Reason | None:
        checks = (
            (scores.wer, self.max_wer, Reason.HIGH_WER),
            (scores.cer, self.max_cer, Reason.HIGH_CER),
            (scores.edge_cer, self.max_edge_cer, Reason.HIGH_EDGE_CER),
            (scores.characters_per_s, self.max_characters_per_s, Reason.ODD_RATE),
        )
        return next((reason for score, limit, reason in checks if limit is not None and score > limit), None)


DEFAULT_LIMITS = Limits(max_cer=0.5, max_characters_per_s=40)


def score(written: Sequence[str], heard: Sequence[str], *, samples: int) -> Scores:
    text, draft = "".join(written), "".join(heard)
    edges = slice(_EDGE_CHARACTERS), slice(-_EDGE_CHARACTERS, None)
    return Scores(
        wer=Levenshtein.distance(written, heard) / len(written),
        cer=Levenshtein.distance(text, draft) / len(text),
        edge_cer=max(Levenshtein.normalized_distance(text[edge], draft[edge]) for edge in edges),
        characters_per_s=len(text) / to_seconds(samples),
    )
