"""The rough path through draft and transcript, from the rare n-grams that they share."""

import bisect
import itertools

import numpy as np

from corpus.alignment.tokens import Indices

_SEEDS_A_TOKEN = 2
_LONGEST_STEP = 60
_SUPPORT = 3
_PIN_SPACING = 40


def find_pins(heard: Indices, written: Indices) -> list[tuple[int, int]]:
    """Places (in heard, in written) that the alignment can be trusted to pass through, in order.

    A pin has agreeing seeds on both sides, so none lies next to a break and none rests on one chance match.
    """
    chain = _longest_chain(*_seeds(heard, written))
    steps = np.diff(chain, axis=0)
    parts = (steps.max(axis=1, initial=0) > _LONGEST_STEP) | (np.abs(steps[:, 0] - steps[:, 1]) > 2 + steps[:, 0] // 5)
    pins: list[tuple[int, int]] = []
    for run in np.split(chain, np.flatnonzero(parts) + 1):
        inner = run[_SUPPORT:-_SUPPORT] + 1
        _, spaced = np.unique(inner[:, 0] // _PIN_SPACING, return_index=True)
        pins += [(i, j) for i, j in inner[np.union1d(spaced, [len(inner) - 1])].tolist()] if len(inner) else []
    return pins


def _seeds(heard: Indices, written: Indices) -> tuple[Indices, Indices]:
    """Every pair of places that hold one n-gram, for the rarest n-grams that a linear budget allows."""
    order = written.argsort(kind="stable")
    first, last = written[order].searchsorted(heard), written[order].searchsorted(heard, side="right")
    _, kind, repeats = np.unique(heard, return_inverse=True, return_counts=True)
    counts = last - first
    rarest = np.lexsort((heard, counts * repeats[kind]))
    chosen = np.sort(rarest[counts[rarest].cumsum() <= _SEEDS_A_TOKEN * len(heard) + 1000])
    counts = counts[chosen]
    # Within one heard place the written places fall, so that a rising chain takes at most one.
    behind = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    return chosen.repeat(counts), order[last[chosen].repeat(counts) - 1 - behind]


def _longest_chain(heard: Indices, written: Indices) -> Indices:
    """The most seeds that rise on both sides, by patience sorting."""
    tails: list[int] = []
    depths = np.empty(len(written), np.int64)
    for seed, place in enumerate(map(int, written)):
        depths[seed] = depth = bisect.bisect_left(tails, place)
        tails[depth : depth + 1] = [place]
    order = depths.argsort(kind="stable")
    bounds = depths[order].searchsorted(np.arange(len(tails) + 1)).tolist()
    chain: list[tuple[int, int]] = []
    # Walk back through the piles. Of equally long chains, take the one that keeps its diagonal.
    for start, end in reversed(list(itertools.pairwise(bounds))):
        options = [(int(heard[seed]), int(written[seed])) for seed in order[start:end]]
        if chain and len(options) > 1:
            i, j = chain[-1]
            options = [min((o for o in options if o[0] < i and o[1] < j), key=lambda o: abs(i - o[0] - j + o[1]))]
        chain.append(options[-1])
    return np.array(chain[::-1], np.int64).reshape(-1, 2)
