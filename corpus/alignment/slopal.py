"""The rule published with the SloPal corpus: local anchors, and cuts on them."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from corpus.alignment.cuts import Stretch
from corpus.alignment.heard import Heard
from corpus.alignment.scores import Limits
from corpus.alignment.script import Script
from voxloom.speech.spans import Span

LIMITS = Limits(max_wer=0.4)
_FEWEST_LETTERS = 3
_LOOK_AHEAD = 50
_CONTEXT = 4
_SCORE_TO_BEAT = 2


def find_anchors(heard: Sequence[str], written: Sequence[str]) -> Iterator[tuple[int, int]]:
    ahead = 0
    for i, word in enumerate(heard):
        if len(word) < _FEWEST_LETTERS:
            continue
        for j in range(ahead, min(ahead + _LOOK_AHEAD, len(written))):
            if Levenshtein.distance(word, written[j], score_cutoff=1) <= 1:
                before = set(heard[max(i - _CONTEXT, 0) : i]) & set(written[max(j - _CONTEXT, 0) : j])
                after = set(heard[i + 1 : i + 1 + _CONTEXT]) & set(written[j + 1 : j + 1 + _CONTEXT])
                if len(before) + len(after) > _SCORE_TO_BEAT:
                    ahead = j + 1
                    yield i, j
                    break


def cut_on_anchors(heard: Heard, script: Script, *, max_samples: int) -> Iterator[Stretch]:
    """Each segment runs from one anchor's start to the start of the furthest that is in reach."""
    pairs = find_anchors(heard.tokens.keys, script.tokens.keys)
    anchors = [(int(heard.tokens.word[i]), int(script.tokens.word[j])) for i, j in pairs]

    def is_in_reach(start: int, end: int) -> bool:
        return (
            heard.recording[start] == heard.recording[end]
            and heard.words[end].start - heard.words[start].start <= max_samples
            and not heard.is_curated[start:end].any()
        )

    first = 0
    while first < len(anchors) - 1:
        last = first
        while last + 1 < len(anchors) and is_in_reach(anchors[first][0], anchors[last + 1][0]):
            last += 1
        (i, j), (end_i, end_j) = anchors[first], anchors[last]
        span = Span(heard.words[i].start, heard.words[end_i].start)
        if span.length > 0 and j < end_j:
            yield Stretch(range(i, end_i), range(j, end_j), span)
        first = max(last, first + 1)
