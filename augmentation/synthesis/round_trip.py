"""Transcribing clips whose texts are known."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from corpus.alignment.scores import Scores, score
from voxloom.speech.recognisers import Recogniser
from voxloom.speech.samples import Audio
from voxloom.speech.spans import to_samples
from voxloom.speech.text import find_words, text_keys

_WINDOW, _GAP = to_samples(28), to_samples(0.2)


def round_trip(
    recogniser: Recogniser, clips: Sequence[Audio], texts: Sequence[str], language: str, *, good_cer: float
) -> list[tuple[str, Scores]]:
    """What was heard in each clip, and its errors. Case, punctuation and the spelling of numerals are none.

    A recogniser that pads hears several clips at once. Any that is then worse than `good_cer` is heard again alone.
    """
    heard: dict[int, tuple[str, Scores]] = {}

    def note(number: int, said: str) -> None:
        written = text_keys(texts[number], language) or [texts[number]]
        heard[number] = (
            said.replace("\0", "").strip(),
            score(written, text_keys(said, language), samples=len(clips[number])),
        )

    longest_first = sorted(range(len(clips)), key=lambda number: -len(clips[number]))
    if recogniser.pads and (windows := [own for own in _windows(clips, longest_first) if own[1:]]):
        joined = [np.concatenate([np.pad(clips[number], (0, _GAP)) for number in own]) for own in windows]
        for own, said in zip(windows, recogniser.transcribe(joined), strict=True):
            for number, part in zip(own, shared_out(said, [texts[number] for number in own], language), strict=True):
                note(number, part)
    if alone := [number for number in longest_first if number not in heard or heard[number][1].cer > good_cer]:
        for number, said in zip(alone, recogniser.transcribe([clips[number] for number in alone]), strict=True):
            note(number, said)
    return [heard[number] for number in range(len(clips))]


def shared_out(said: str, texts: Sequence[str], language: str) -> Iterator[str]:
    """The part of `said` that goes with each text. Stray words between two count against both."""
    places = list(find_words(said))
    mine = [(key, n) for n, text in enumerate(texts) for key in text_keys(text, language)]
    theirs = [(key, n) for n, (start, end) in enumerate(places) for key in text_keys(said[start:end], language)]
    matched: list[list[int]] = [[] for _ in texts]
    for block in Levenshtein.editops([key for key, _ in mine], [key for key, _ in theirs]).as_matching_blocks():
        for step in range(block.size):
            matched[mine[block.a + step][1]].append(theirs[block.b + step][1])
    for number in range(len(texts)):
        first = max(itertools.chain(*matched[:number]), default=-1) + 1
        last = min(itertools.chain(*matched[number + 1 :]), default=len(places)) - 1
        yield said[places[first][0] : places[last][1]] if first <= last else ""


def _windows(clips: Sequence[Audio], order: Sequence[int]) -> list[list[int]]:
    windows, filled = list[list[int]](), list[int]()
    for number in order:
        length = len(clips[number]) + _GAP
        if (place := next((n for n, own in enumerate(filled) if own + length <= _WINDOW), len(windows))) == len(
            windows
        ):
            windows.append([])
            filled.append(0)
        windows[place].append(number)
        filled[place] += length
    return windows
