"""What ties cuts together, so that they must be in one split: a speaker, a stretch of audio, a session."""

from array import array
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Numbers = NDArray[np.int64]


class Members(NamedTuple):
    """Pairs of a cut's index and the number of something that it has."""

    cuts: Numbers
    keys: Numbers

    def strays(self, ranks: Numbers) -> Iterator[tuple[int, int, int]]:
        """Each cut that shares a key with one of a higher rank, that other cut, and the key."""
        by_rank = np.argsort(ranks[self.cuts], kind="stable")
        highest = np.zeros(self.keys.max(initial=0) + 1, np.int64)
        highest[self.keys[by_rank]] = self.cuts[by_rank]
        witnesses = highest[self.keys]
        found = ranks[self.cuts] < ranks[witnesses]
        return zip(self.cuts[found].tolist(), witnesses[found].tolist(), self.keys[found].tolist(), strict=True)


class Sharing:
    """Which cuts have which of some keys."""

    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}
        self._pairs = array("q")

    def add(self, cut: int, key: Hashable) -> None:
        self._pairs.extend((cut, self.numbers.setdefault(key, len(self.numbers))))

    def members(self) -> Members:
        return Members(*np.array(self._pairs, np.int64).reshape(-1, 2).T)


class Overlaps:
    """Which cuts lie in one unbroken stretch of overlapping spans of a file."""

    def __init__(self) -> None:
        self._files, self._spans = Sharing(), array("q")

    def add(self, cut: int, checksum: str, start: int, end: int) -> None:
        self._files.add(cut, checksum)
        self._spans.extend((start, end))

    def members(self) -> Members:
        cuts, files = self._files.members()
        spans = np.array(self._spans, np.int64).reshape(-1, 2)
        # With the files laid end to end, one sweep serves them all.
        starts, ends = (spans + (files * (spans.max(initial=0) + 1))[:, None]).T
        order = np.argsort(starts, kind="stable")
        reach = np.maximum.accumulate(ends[order])
        return Members(cuts[order], np.cumsum(starts[order] >= np.append(0, reach)[:-1]))


def groups(count: int, bonds: Sequence[Members]) -> Numbers:
    """A number for each of `count` cuts, the same for those that any chain of bonds joins."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    firsts = np.cumsum([count, *(members.keys.max(initial=0) + 1 for members in bonds)])
    cuts = np.concatenate([members.cuts for members in bonds])
    keys = np.concatenate([members.keys + first for members, first in zip(bonds, firsts, strict=False)])
    graph = coo_array((np.ones(len(cuts), bool), (cuts, keys)), shape=(firsts[-1], firsts[-1]))
    return np.asarray(connected_components(graph, directed=False)[1][:count], np.int64)
