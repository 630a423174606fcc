"""An edit alignment that tells a small edit from a break.

A word that one side lacks costs its weight. A *jump* skips any amount of both sides for a flat
price, paid where it leaves and where it lands, and is cheapest at a pause that ends a sentence.
So a dropped word stays inside a passage, and an unspoken sentence parts two passages.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from corpus.alignment.tokens import Floats, Indices

_GAP = 0.8
_AGREED_STOP = 0.7
_TOLERANCE = 1e-6


@dataclass(frozen=True, slots=True)
class Side:
    """Some tokens of the draft or the transcript, with figures for the places around them."""

    keys: Sequence[str]
    weight: Floats
    edge_cost: Floats
    """The price of a jump's end at each place."""
    stop: Floats
    """How surely speech stops at each place, from 0 to 1."""

    def taking(self, tokens: Indices) -> "Side":
        places = np.append(tokens, tokens[-1] + 1 if len(tokens) else 0)
        keys = [self.keys[token] for token in tokens.tolist()]
        return Side(keys, self.weight[tokens], self.edge_cost[places], self.stop[places])


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch over which draft and transcript agree but for small edits."""

    places: Indices
    """Each step's place in the heard and in the written tokens, and then the last step's end."""
    likeness: Floats
    """For each step, how alike its two tokens are, from 0 to 1; -1 if it takes from one side only."""

    @property
    def evidence(self) -> float:
        return float(np.where(self.likeness < 0, -_GAP / 2, _pair_score(self.likeness)).sum())


def edit_align(heard: Side, written: Side) -> list[Passage]:
    """The passages of the best path from the start of both sides to the end of both."""
    if not heard.keys and not written.keys:
        return []
    likeness = process.cdist(heard.keys, written.keys, scorer=Indel.normalized_similarity, dtype=np.float64)
    lengths = np.fromiter(map(len, written.keys), float, len(written.keys))
    # Short words agree by chance.
    pairs = _pair_score(likeness) * np.where(likeness > 0.5, np.minimum(0.5 + lengths / 8, 1.1), 1)
    pairs *= np.minimum.outer(heard.weight, written.weight) ** 0.5
    bonus = _AGREED_STOP * np.outer(heard.stop, written.stop[:-1])
    pairs += bonus[:-1]
    skips = bonus - _GAP * written.weight
    edges = np.add.outer(heard.edge_cost, written.edge_cost)
    score, aloft = _fill(pairs, skips, _GAP * heard.weight, edges)

    passages = []
    i, j = len(heard.keys), len(written.keys)
    places, steps = [(i, j)], []
    while i or j:
        here = score[i, j] - _TOLERANCE
        if i and j and score[i - 1, j - 1] + pairs[i - 1, j - 1] >= here:
            i, j = i - 1, j - 1
            steps.append(likeness[i, j])
        elif i and score[i - 1, j] - _GAP * heard.weight[i - 1] >= here:
            i -= 1
            steps.append(-1)
        elif j and score[i, j - 1] + skips[i, j - 1] >= here:
            j -= 1
            steps.append(-1)
        else:
            passages.append(Passage(np.array(places[::-1]), np.array(steps[::-1], float)))
            i, j = _take_off(aloft, i, j)
            places, steps = [], []
        places.append((i, j))
    passages.append(Passage(np.array(places[::-1]), np.array(steps[::-1], float)))
    return [passage for passage in reversed(passages) if len(passage.likeness)]


def _pair_score(likeness: Floats) -> Floats:
    return np.maximum(2 * likeness - 1, -0.6)


def _fill(pairs: Floats, skips: Floats, extras: Floats, edges: Floats) -> tuple[Floats, Floats]:
    """The best score on reaching each place, on the path and in mid-jump, a row at a time."""
    score, aloft = np.empty(edges.shape), np.empty(edges.shape)
    along = np.zeros(edges.shape)
    np.cumsum(skips, axis=1, out=along[:, 1:])
    row, above = np.full(edges.shape[1], -np.inf), np.full(edges.shape[1], -np.inf)
    row[0] = 0
    for i, (edge, slide) in enumerate(zip(edges, along, strict=True)):
        if i:
            row = score[i - 1] - extras[i - 1]
            np.maximum(row[1:], score[i - 1, :-1] + pairs[i - 1], out=row[1:])
        row = np.maximum.accumulate(row - slide) + slide
        aloft[i] = above = np.maximum(above, np.maximum.accumulate(row - edge))
        score[i] = np.maximum.accumulate(np.maximum(row, above - edge) - slide) + slide
    return score, aloft


def _take_off(aloft: Floats, i: int, j: int) -> tuple[int, int]:
    """Where the jump that landed at (i, j) left from."""
    height = aloft[i, j] - _TOLERANCE
    i = int((aloft[: i + 1, j] >= height).argmax())
    return i, int((aloft[i, : j + 1] >= height).argmax())
