"""Matching a whole draft to a whole transcript, however much either lacks."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from corpus.alignment.edit import Passage, Side, edit_align
from corpus.alignment.heard import Heard
from corpus.alignment.script import Script
from corpus.alignment.seeds import find_pins
from corpus.alignment.tokens import Floats, Indices, Tokens, grams
from voxloom.speech.text import ends_sentence

# By `Stop`: none, clause, sentence, turn.
_TEXT_EDGE_COST = np.array([1.3, 0.9, 0.3, 0.15])
_TEXT_STOP = np.array([0, 0.3, 1, 1.5])
_INSIDE_WORD_COST = 2.5
_CLEAR_PAUSE_S = 0.35
_FULL_STOP = 0.6
_MOST_CELLS = 250_000
_OUT_OF_ORDER_EVIDENCE = 10
_MOST_ROUNDS = 50


def match(heard: Heard, script: Script) -> list[list[Passage]]:
    """The passages that follow the transcript's order, then those that each further round finds among the rest."""
    # In noise no pause is clear, but the recogniser's full stops still show where speech stopped.
    full_stops = np.array([True, *(ends_sentence(word.text) for word in heard.words)])
    stop = np.minimum(heard.pause / _CLEAR_PAUSE_S + _FULL_STOP * full_stops, 1)
    sides = (
        _side(heard.tokens, edge_cost=1.6 - 1.3 * stop, stop=stop),
        _side(script.tokens, edge_cost=_TEXT_EDGE_COST[script.stop], stop=_TEXT_STOP[script.stop]),
    )
    free = [np.ones(len(side.keys), bool) for side in sides]
    pins = find_pins(grams(heard.tokens.keys), grams(script.tokens.keys))
    rounds = [_convincing(_match_in_order(*sides, pins), ends=(len(heard.tokens), len(script.tokens)))]
    while rounds[-1] and len(rounds) < _MOST_ROUNDS:
        for passage in rounds[-1]:
            for flags, start, end in zip(free, passage.places[0], passage.places[-1], strict=True):
                flags[start:end] = False
        rounds.append(list(_match_leftovers(sides, [np.flatnonzero(flags) for flags in free])))
    return rounds


def _side(tokens: Tokens, *, edge_cost: Floats, stop: Floats) -> Side:
    between = tokens.starts_word
    return Side(
        tokens.keys,
        tokens.weight,
        np.where(between, edge_cost[tokens.word], _INSIDE_WORD_COST),
        between * stop[tokens.word],
    )


def _match_in_order(heard: Side, written: Side, pins: Sequence[tuple[int, int]]) -> list[Passage]:
    groups: list[list[Passage]] = []
    for (i, j), (end_i, end_j) in itertools.pairwise([(0, 0), *pins, (len(heard.keys), len(written.keys))]):
        rows, columns = _near_ends(i, end_i, other=end_j - j), _near_ends(j, end_j, other=end_i - i)
        for passage in _restored(edit_align(heard.taking(rows), written.taking(columns)), (rows, columns), (i, j)):
            if groups and (groups[-1][-1].places[-1] == passage.places[0]).all():
                groups[-1].append(passage)
            else:
                groups.append([passage])
    return [
        Passage(
            np.concatenate([group[0].places[:1], *(passage.places[1:] for passage in group)]),
            np.concatenate([passage.likeness for passage in group]),
        )
        for group in groups
    ]


def _near_ends(start: int, end: int, *, other: int) -> Indices:
    """The tokens between two pins. A vast stretch holds no pin and so no long match: only its ends are searched."""
    most = max(_MOST_CELLS // (other + 1), math.isqrt(_MOST_CELLS))
    if end - start <= most:
        return np.arange(start, end)
    return np.concatenate([np.arange(start, start + most // 2), np.arange(end - most // 2, end)])


def _restored(passages: Sequence[Passage], taken: Sequence[Indices], origin: Sequence[int]) -> Iterator[Passage]:
    """Passages among the `taken` tokens, on the scale of all tokens, and parted where tokens were left out."""
    for passage in passages:
        moves = np.diff(passage.places, axis=0)
        starts = np.column_stack(
            [
                np.append(tokens, tokens[-1] + 1 if len(tokens) else first)[places]
                for tokens, first, places in zip(taken, origin, passage.places[:-1].T, strict=True)
            ]
        )
        seams = np.flatnonzero((starts[1:] != starts[:-1] + moves[:-1]).any(axis=1)) + 1
        for start, end in itertools.pairwise([0, *seams.tolist(), len(moves)]):
            yield Passage(np.vstack([starts[start:end], starts[end - 1] + moves[end - 1]]), passage.likeness[start:end])


def _convincing(passages: Sequence[Passage], ends: tuple[int, int]) -> list[Passage]:
    """Drop what could be chance. The more that is unmatched around a passage, the more it must show."""
    while True:
        bounds = np.array([(0, 0), *(place for passage in passages for place in passage.places[[0, -1]]), ends])
        skipped = bounds[1::2] - bounds[::2]
        needed = 1 + np.log10(skipped[:-1] + skipped[1:] + 1.0) @ (1.5, 1)
        kept = [passage for passage, least in zip(passages, needed, strict=True) if passage.evidence >= least]
        if len(kept) == len(passages):
            return kept
        passages = kept


def _match_leftovers(sides: Sequence[Side], free: Sequence[Indices]) -> Iterator[Passage]:
    heard, written = (side.taking(tokens) for side, tokens in zip(sides, free, strict=True))
    if pins := find_pins(grams(heard.keys), grams(written.keys)):
        for passage in _restored(_match_in_order(heard, written, pins), free, (0, 0)):
            if passage.evidence >= _OUT_OF_ORDER_EVIDENCE:
                yield passage
