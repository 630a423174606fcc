"""Confidence intervals, at 95%."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FEWEST_GROUPS = 5

_DRAWS = 10_000
_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """For a share. Unlike the normal approximation, it holds when `count` is 0."""
    middle, spread = count + _Z**2 / 2, _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return max((middle - spread) / (total + _Z**2), 0), min((middle + spread) / (total + _Z**2), 1)


class Difference(NamedTuple):
    """The second system's rate less the first's, and that as a share of the first's."""

    absolute: tuple[float, float]
    relative: tuple[float, float] | None


def paired_bootstrap(groups: Sequence[tuple[int, int, int]]) -> Difference | None:
    """Each group, such as a speaker, has the first system's errors, the second's, and its length.

    Whole groups are drawn, since one speaker's utterances are not independent. With few groups, plain percentiles
    are too narrow, so they are taken as far out as Student's t asks. With fewer than `FEWEST_GROUPS` it gives None.
    """
    from scipy.special import stdtrit

    if (count := sum(bool(group[2]) for group in groups)) < FEWEST_GROUPS:
        return None
    table, random = np.array(sorted(groups), float), np.random.default_rng(0)
    rounds = np.array_split(np.arange(_DRAWS), 1 + _DRAWS * len(table) // 10**6)
    first, second, length = np.concatenate(
        [table[random.integers(len(table), size=(len(r), len(table)))].sum(1) for r in rounds]
    ).T
    tail = NormalDist().cdf(math.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025))

    def interval(over: NDArray[np.float64]) -> tuple[float, float]:
        low, high = np.quantile((second - first)[over > 0] / over[over > 0], [tail, 1 - tail]).tolist()
        return low, high

    return Difference(interval(length), interval(first) if first.all() else None)
