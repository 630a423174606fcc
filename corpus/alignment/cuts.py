"""Choosing where to cut a passage."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.alignment.edit import Passage
from corpus.alignment.heard import Heard
from corpus.alignment.script import Script, Stop
from corpus.alignment.tokens import Floats, Indices
from voxloom.speech.spans import Span, to_samples

_SHORTEST = to_samples(0.5)
_SEGMENT_COST = 0.6
_STOP_COST = np.array([1.2, 0.6, 0, 0])
_WRONG_SEGMENT_COST = 4
"""A wrong segment loses its own words, and harms more than that by being wrong."""
_CLIPPING_RISK = (0, 0.08, 0.13, 0.2, 0.3, 0.6), (0.3, 0.15, 0.05, 0.015, 0.003, 0)
"""The chance that a cut lies within a word, by the seconds of quiet there."""
_MISHEARD_DOUBT = (0.3, 0.8), (0.15, 0)
"""The chance that a word is paired with the wrong one, by how alike they are."""
_UNPAIRED_DOUBT = 0.2


@dataclass(frozen=True, slots=True)
class Stretch:
    """Some words of the draft, and the words of the transcript that go with them."""

    heard: range
    written: range
    span: Span


def choose_cuts(passage: Passage, heard: Heard, script: Script, *, max_samples: int) -> Iterator[Stretch]:
    """Segments that keep the most words, less those that their cuts put at risk."""
    i, j = passage.places.T
    words, written = heard.tokens.word[i], script.tokens.word[j]
    is_place = (heard.tokens.word[i - 1] != words) & (script.tokens.word[j - 1] != written)
    risk = _risk(passage, heard.pause[words], script.stop[written])
    words, written, risk = words[is_place], written[is_place], risk[is_place]
    for first, last in _best_segments(words, written, risk, heard, script, max_samples):
        kept = range(words[first], words[last])
        yield Stretch(kept, range(written[first], written[last]), heard.span_of(kept))


def _risk(passage: Passage, pause: Floats, stop: Indices) -> Floats:
    """The chance that a cut at each place clips a word, or leaves one on the wrong side."""
    likeness = passage.likeness
    doubt = np.where(likeness < 0, _UNPAIRED_DOUBT, np.interp(likeness, *_MISHEARD_DOUBT))
    # Beyond its ends the passage vouches for nothing. If the sentence goes on there, its next word is an unpaired one.
    before, after = np.where(stop[[0, -1]] >= Stop.SENTENCE, 0.04, _UNPAIRED_DOUBT)
    padded = np.concatenate([[0, before], doubt, [after, 0]])
    misplaced = padded[1:-2] + padded[2:-1] + (padded[:-3] + padded[3:]) / 8
    # Where the voice and the text both stop, that is better evidence than the words nearby.
    both_stop = np.minimum(pause / 0.35, 1) * np.array([0, 0.4, 0.85, 0.95])[stop]
    # But a word that was not heard, next to a passage that was not spoken, may belong to either.
    is_unheard = np.diff(passage.places[:, 0]) == 0
    both_stop[[0, -1]] *= ~is_unheard[[0, -1]] | (stop[[0, -1]] == Stop.TURN)
    return np.asarray(
        misplaced * (1 - both_stop) + np.interp(pause, *_CLIPPING_RISK) * np.array([1, 0.8, 0.5, 0.5])[stop]
    )


def _best_segments(
    words: Indices, written: Indices, risk: Floats, heard: Heard, script: Script, max_samples: int
) -> list[tuple[int, int]]:
    if len(words) < 2 or words[0] == words[-1]:
        return []
    starts, ends = heard.starts[words.clip(max=words[-1] - 1)], heard.ends[(words - 1).clip(min=words[0])]
    earliest = np.maximum(_after_last(words, heard.is_break), _after_last(written, script.stop == Stop.TURN))
    edge_cost = _STOP_COST[script.stop[written]] + _SEGMENT_COST / 2
    worth = 0.5 - _WRONG_SEGMENT_COST * risk
    can_start = ~heard.is_curated[words.clip(max=words[-1] - 1)]
    progress = (words + written) / 2
    best, source = np.zeros(len(words)), np.full(len(words), -1)
    first = 0
    for last in range(1, len(words)):
        first = max(first, earliest[last])
        while first < last and ends[last] - starts[first] > max_samples:
            first += 1
        best[last] = best[last - 1]
        if first < last:
            near = slice(first, last)
            value = best[near] + (progress[last] - progress[near]) * (worth[near] + worth[last]) - edge_cost[near]
            length = ends[last] - starts[near]
            fits = can_start[near] & (length >= _SHORTEST) & (length <= max_samples)
            value[~(fits & (words[near] < words[last]) & (written[near] < written[last]))] = -np.inf
            choice = value.argmax()
            if value[choice] - edge_cost[last] > best[last]:
                best[last], source[last] = value[choice] - edge_cost[last], first + choice
    segments, last = [], len(words) - 1
    while last:
        if source[last] >= 0:
            segments.append((int(source[last]), last))
        last = int(source[last]) if source[last] >= 0 else last - 1
    return segments[::-1]


def _after_last(positions: Indices, is_barrier: NDArray[np.bool_]) -> Indices:
    """For each place, the first place from which a segment can reach it without crossing a barrier."""
    barriers = positions[0] + np.append(0, np.flatnonzero(is_barrier[positions[0] : positions[-1]]))
    return np.asarray(positions.searchsorted(barriers[(barriers.searchsorted(positions) - 1).clip(min=0)]))
