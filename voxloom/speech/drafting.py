"""One pass of a recogniser over the speech of a long recording."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxloom.speech.activity import FRAME, Activity, true_runs
from voxloom.speech.pcm import Pcm
from voxloom.speech.recognisers.interface import Recogniser, Word, usual_length
from voxloom.speech.spans import MAX_CLIP, Span, to_samples

_MARGIN = to_samples(0.25)
_LONGEST_SILENCE = to_samples(3)
_SHORTEST_BLOCK = to_samples(0.5)
_SHORTEST_HOLES = to_samples(0.7), to_samples(1.2), to_samples(1.2)
"""For each further hearing, the least speech without words that it is worth."""
_LOOP_CHARACTERS = 150


class DraftWord(NamedTuple):
    """A recognised word, on the recording's clock."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Draft:
    """What was heard in one recording."""

    words: Sequence[DraftWord]
    activity: Activity


def plan_blocks(activity: Activity) -> list[Span]:
    """Stretches of at most 30 s that cover all the speech and end in pauses."""
    stretches: list[Span] = []
    for speech in activity.speech():
        start = speech.start
        if stretches and start - stretches[-1].end <= _LONGEST_SILENCE:
            start = stretches.pop().start
        stretches.append(Span(start, speech.end))
    blocks = [block for stretch in stretches for block in _split(_widened(stretch, activity), activity)]
    return [block for block in blocks if block.length >= _SHORTEST_BLOCK and activity.voiced(block)]


@dataclass(frozen=True, slots=True)
class Drafter:
    recogniser: Recogniser
    has_drifted: Callable[[str], bool] = lambda _: False
    """Whether a block's text is in the wrong language."""
    second: Callable[[], Recogniser] | None = None
    """Loads the recogniser that redoes such blocks."""

    def draft(self, pcm: Pcm, activity: Activity, blocks: Sequence[Span]) -> Iterator[dict[Span, list[DraftWord]]]:
        """Yield the words of `blocks`, a batch at a time. Blocks of like length share a batch."""
        for batch in itertools.batched(sorted(blocks, key=lambda block: -block.length), self.recogniser.batch_size):
            heard = _hear_closely(self.recogniser, pcm, activity, batch)
            if self.second:
                drifted = [block for block in batch if self.has_drifted(" ".join(word.text for word in heard[block]))]
                if drifted:
                    heard |= _hear_closely(self.second(), pcm, activity, drifted)
            yield heard


def _widened(span: Span, activity: Activity) -> Span:
    return Span(max(span.start - _MARGIN, 0), min(span.end + _MARGIN, activity.length))


def _split(stretch: Span, activity: Activity) -> Iterator[Span]:
    start = stretch.start
    while stretch.end - start > MAX_CLIP:
        latest = min(start + MAX_CLIP, stretch.end - MAX_CLIP // 10)
        end = activity.quietest(Span(start + MAX_CLIP * 2 // 3, latest))
        yield Span(start, end)
        start = end
    yield Span(start, stretch.end)


def _hear_closely(
    recogniser: Recogniser, pcm: Pcm, activity: Activity, blocks: Sequence[Span]
) -> dict[Span, list[DraftWord]]:
    """Recognisers skip sentences at a new voice, run out of tokens, and repeat themselves. Less at a time cures all."""
    heard = _hear(recogniser, pcm, blocks)
    looping = [block for block in blocks if block.length >= MAX_CLIP // 5 and _is_looping(heard[block])]
    for block in looping:
        middle = activity.quietest(Span(block.start + block.length // 3, block.end - block.length // 3))
        first, second = _hear(recogniser, pcm, [Span(block.start, middle), Span(middle, block.end)]).values()
        heard[block] = first + second
    tried = set(blocks)
    for least in _SHORTEST_HOLES:
        holes = {
            hole: block
            for block in blocks
            for hole in _holes(block, heard[block], activity, least)
            if hole not in tried
        }
        tried |= holes.keys()
        for hole, words in _hear(recogniser, pcm, sorted(holes, key=lambda hole: hole.length)).items():
            heard[holes[hole]] = _filled(heard[holes[hole]], hole, words)
    return heard


def _is_looping(words: Sequence[DraftWord]) -> bool:
    """Whether the end of the text is one phrase over and over."""
    ending = "".join(word.text for word in words)[-_LOOP_CHARACTERS:]
    return len(ending) == _LOOP_CHARACTERS and ending.find(ending[: _LOOP_CHARACTERS * 2 // 3], 1) > 0


def _filled(around: list[DraftWord], hole: Span, words: Sequence[DraftWord]) -> list[DraftWord]:
    if not words:
        return around
    before = [word._replace(end=min(word.end, words[0].start)) for word in around if word.start < hole.start]
    after = [word._replace(start=max(word.start, words[-1].end)) for word in around[len(before) :]]
    return [*before, *words, *(word for word in after if word.end > hole.end - _MARGIN)]


def _hear(recogniser: Recogniser, pcm: Pcm, spans: Sequence[Span]) -> dict[Span, list[DraftWord]]:
    heard = {}
    for batch in itertools.batched(spans, recogniser.batch_size):
        for span, words in zip(batch, recogniser.recognise([pcm.read(span) for span in batch]), strict=True):
            heard[span] = _placed(words, span)
    return heard


def _placed(words: Sequence[Word], clip: Span) -> list[DraftWord]:
    """Move words to the recording's clock. Those with no time share the room between their neighbours."""
    known = [(-0.5, 0), (2 * len(words) - 0.5, clip.length)]
    known[1:1] = [(2 * i + side, at) for i, word in enumerate(words) if word.span for side, at in enumerate(word.span)]
    places, times = zip(*known, strict=True)
    edges = np.maximum.accumulate(np.interp(np.arange(2 * len(words)), places, times).clip(0, clip.length))
    spans = (edges.astype(int) + clip.start).reshape(-1, 2).tolist()
    return [DraftWord(word.text, start, end) for word, (start, end) in zip(words, spans, strict=True)]


def _holes(block: Span, words: Sequence[DraftWord], activity: Activity, least: int) -> list[Span]:
    """The stretches of `block` that hold speech but no word."""
    first = block.start // FRAME
    bare = np.ones(block.end // FRAME - first, bool)
    for text, start, end in words:
        bare[start // FRAME - first : min(end, start + 2 * usual_length(text)) // FRAME - first + 1] = False
    gaps = (Span((first + start) * FRAME, (first + end) * FRAME) for start, end in true_runs(bare).tolist())
    return [gap for gap in gaps if activity.voiced(gap) >= least]
