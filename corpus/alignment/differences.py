"""A segment's text beside what the recogniser heard, word by word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from voxloom.speech.drafting import DraftWord
from voxloom.speech.spans import Span
from voxloom.speech.text import find_words, text_keys


class Piece(NamedTuple):
    text: str
    differs: bool


def mark_differences(written: str, heard: str, language: str) -> tuple[list[Piece], list[Piece]]:
    """Each text whole, in pieces. Case, accents, punctuation and the spelling of numerals are no difference."""
    places = [list(find_words(text)) for text in (written, heard)]
    words = [[text[start:end] for start, end in own] for text, own in zip((written, heard), places, strict=True)]
    _, lone_written, lone_heard = _paired(words[0], words[1], language)
    return _pieces(written, places[0], lone_written), _pieces(heard, places[1], lone_heard)


def time_words(text: str, span: Span, heard: Sequence[DraftWord], language: str) -> list[tuple[str, Span]]:
    """Words that were heard take the draft's times. The others share the time between, by their lengths."""
    words = text.split()
    pairs, _, _ = _paired(words, [word.text for word in heard], language)
    letters = np.cumsum([0, *map(len, words)])
    # Each word has a start and an end, a hair apart from its neighbours' so that a pause can lie between.
    edges = np.stack([letters[:-1] + 0.01, letters[1:] - 0.01], axis=1)
    known = {0.0: span.start}
    for mine, theirs in pairs:
        known.setdefault(edges[mine, 0], heard[theirs].start)
        known[edges[mine, 1]] = heard[theirs].end
    known[letters[-1]] = span.end
    times = np.interp(edges, list(known), np.maximum.accumulate(np.clip(list(known.values()), *span)))
    return [(word, Span(*map(round, pair))) for word, pair in zip(words, times.tolist(), strict=True)]


def _paired(
    written: Sequence[str], heard: Sequence[str], language: str
) -> tuple[list[tuple[int, int]], set[int], set[int]]:
    """The pairs of words that agree, and on each side the words that are not matched whole."""
    mine, theirs = (
        [(key, n) for n, word in enumerate(side) for key in text_keys(word, language)] for side in (written, heard)
    )
    pairs, lone_mine, lone_theirs = list[tuple[int, int]](), set[int](), set[int]()
    for step in Indel.opcodes([k for k, _ in mine], [k for k, _ in theirs]):
        left, right = (
            [n for _, n in mine[step.src_start : step.src_end]],
            [n for _, n in theirs[step.dest_start : step.dest_end]],
        )
        if step.tag == "equal":
            pairs += zip(left, right, strict=True)
        else:
            lone_mine.update(left)
            lone_theirs.update(right)
    return pairs, lone_mine, lone_theirs


def _pieces(text: str, places: Sequence[tuple[int, int]], lone: set[int]) -> list[Piece]:
    pieces, done = [], 0
    for start, end in (places[number] for number in sorted(lone)):
        pieces += [Piece(text[done:start], False), Piece(text[start:end], True)]
        done = end
    return [piece for piece in [*pieces, Piece(text[done:], False)] if piece.text]
