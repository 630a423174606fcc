"""Source utterances: trimmed to their sound, and split at pauses if they are long."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from corpus.alignment.differences import time_words
from voxloom.speech.activity import clip_activity
from voxloom.speech.cuts import Cut, Source, Supervision
from voxloom.speech.drafting import DraftWord
from voxloom.speech.errors import BadFileError
from voxloom.speech.pcm import PcmCache
from voxloom.speech.spans import SAMPLE_RATE, Span, to_samples

MS = SAMPLE_RATE // 1000
MARGIN = 40 * MS
"""Kept on each side of the sound, so that its faintest edges are heard. It is not counted as speech."""

SPLIT_OVER = to_samples(10)

_NEAR = to_samples(0.25)


class Sounding(NamedTuple):
    edges: list[int]
    """The start and the end of each stretch between pauses, from the start of the cut."""
    level_db: float


class Utterance(Struct, frozen=True, gc=False):
    source: Source
    span: Span
    """Of its sound, in the source."""
    room: Span
    """How far a margin may reach."""
    length_ms: int
    level_db: float
    label: Supervision


def sounding_of(cache: PcmCache, cut: Cut) -> Sounding | BadFileError:
    """It goes through the cache, where the mixes will look for it."""
    try:
        with cache.open(cut.tracks[0].source) as pcm:
            audio = pcm.read(cut.tracks[0].span)
    except BadFileError as problem:
        return problem
    if not (spans := clip_activity(audio).sounding() if len(audio) else []):
        return Sounding([], 0)
    power = np.mean(np.concatenate([audio[span.start : span.end] for span in spans]) ** 2)
    return Sounding(list(itertools.chain(*spans)), round(10 * float(np.log10(power + 1e-12)), 2))


def utterances_of(cut: Cut, sounding: Sounding, heard: Sequence[DraftWord]) -> list[Utterance]:
    """`heard` has the recogniser's words, if it was aligned."""
    (track,), (label,) = cut.tracks, cut.supervisions
    edges = [track.span.start + edge for edge in sounding.edges]
    whole, utterances = Span(edges[0], edges[-1]), []
    if heard and whole.length > SPLIT_OVER:
        words, label = label.text.split(), replace(label, source_text=None)
        pauses = _safe_pauses(list(map(Span, edges[1:-1:2], edges[2::2])), label.text, track.span, heard, cut.language)
        pieces = [(span, " ".join(words[first:last])) for span, first, last in _split(whole, 0, len(words), pauses)]
    else:
        pieces = [(whole, label.text)]
    for (start, end), text in pieces:
        span = Span(start, end - (end - start) % MS)
        own = replace(label, text=text)
        utterances.append(Utterance(track.source, span, track.span, span.length // MS, sounding.level_db, own))
    return utterances


def _safe_pauses(
    pauses: Sequence[Span], text: str, span: Span, heard: Sequence[DraftWord], language: str
) -> dict[int, Span]:
    """By the number of words before it, each pause that lies between two words that were both recognised."""
    times = [own for _, own in time_words(text, span, heard, language)]
    starts, ends = {word.start for word in heard}, {word.end for word in heard}
    return {
        number: pause
        for number, (before, after) in enumerate(itertools.pairwise(times), 1)
        if before.end in ends and after.start in starts
        for pause in pauses
        if sum(before) / 2 < pause.start < before.end + _NEAR and after.start - _NEAR < pause.end < sum(after) / 2
    }


def _split(span: Span, first: int, last: int, pauses: dict[int, Span]) -> list[tuple[Span, int, int]]:
    """At the longest pause, again and again."""
    inside = [n for n in pauses if first < n < last and span.start < pauses[n].start and pauses[n].end < span.end]
    if span.length <= SPLIT_OVER or not inside:
        return [(span, first, last)]
    pause = pauses[number := max(inside, key=lambda n: pauses[n].length)]
    before, after = Span(span.start, pause.start), Span(pause.end, span.end)
    return _split(before, first, number, pauses) + _split(after, number, last, pauses)
