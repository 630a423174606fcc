"""The recordings' side of an alignment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.alignment.pauses import find_pauses, keep_clear_of
from corpus.alignment.tokens import Floats, Indices, Tokens
from voxloom.speech.drafting import Draft, DraftWord
from voxloom.speech.spans import Span
from voxloom.speech.text import is_unspaced

_LONGEST_PAUSE_S = 10.0


@dataclass(frozen=True, slots=True)
class Heard:
    """The words of a session's recordings, end to end."""

    words: list[DraftWord]
    recording: Indices
    """Which recording each word is in."""
    starts: Indices
    """Where a segment that begins with each word should start."""
    ends: Indices
    """Where a segment that ends with each word should end."""
    is_curated: NDArray[np.bool_]
    """The word lies in a segment that a person has touched."""
    pause: Floats
    """Seconds of quiet before each word, and after the last."""
    is_break: NDArray[np.bool_]
    """No segment may run across the place before each word, or after the last."""
    tokens: Tokens

    def __len__(self) -> int:
        return len(self.words)

    def span_of(self, words: range) -> Span:
        return Span(int(self.starts[words[0]]), int(self.ends[words[-1]]))

    def text_of(self, words: range) -> str:
        texts = [word.text for word in self.words[words.start : words.stop]]
        return "".join(text if is_unspaced(text) else f" {text}" for text in texts).strip()


def make_heard(drafts: Sequence[Draft], language: str, *, curated: Sequence[Sequence[Span]]) -> Heard:
    """`curated` gives, for each draft, the spans that new segments must stay out of."""
    starts, ends, inside, seconds, breaks = [], [], [], [], []
    for draft, spans in zip(drafts, curated, strict=True):
        pauses = find_pauses(draft.words, draft.activity)
        inside.append(keep_clear_of(pauses, spans))
        starts.append(pauses.starts[:-1])
        ends.append(pauses.ends[1:])
        seconds.append(np.append(_LONGEST_PAUSE_S, pauses.seconds[1:])[:-1])
        breaks.append(pauses.is_break[:-1])
    words = [word for draft in drafts for word in draft.words]
    return Heard(
        words=words,
        recording=np.arange(len(drafts)).repeat([len(draft.words) for draft in drafts]),
        starts=np.concatenate(starts),
        ends=np.concatenate(ends),
        is_curated=np.concatenate(inside),
        pause=np.concatenate([*seconds, [_LONGEST_PAUSE_S]]),
        is_break=np.concatenate([*breaks, [True]]),
        tokens=Tokens.of((word.text for word in words), language),
    )
