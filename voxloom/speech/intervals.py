"""Confidence intervals, at 95%."""

import functools
import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

FEWEST_GROUPS = 5

_DRAWS, _MOST_REMEMBERED = 10_000, 600
_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """For a share. Unlike the normal approximation, it holds when `count` is 0."""
    middle, spread = count + _Z**2 / 2, _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return max((middle - spread) / (total + _Z**2), 0), min((middle + spread) / (total + _Z**2), 1)


class Difference(NamedTuple):
    """The second system's rate less the first's, and that as a share of the first's."""

    absolute: tuple[float, float]
    relative: tuple[float, float] | None


def paired_bootstrap(groups: ArrayLike) -> Difference | None:
    """Each group, such as a speaker, has the first system's errors, the second's, and its length.

    Whole groups are drawn, since one speaker's utterances are not independent. With few groups, plain percentiles
    are too narrow, so they are taken as far out as Student's t asks. With fewer than `FEWEST_GROUPS` it gives None.
    """
    from scipy.special import stdtrit

    table = np.array(groups, float).reshape(-1, 3)
    if (count := int(np.count_nonzero(table[:, 2]))) < FEWEST_GROUPS:
        return None
    table = table[np.lexsort(table.T[::-1])]
    draws = _remembered_draws(len(table)) if len(table) <= _MOST_REMEMBERED else _draws(len(table))
    first, second, length = np.concatenate([times @ table for times in draws]).T
    tail = NormalDist().cdf(math.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025))

    def interval(over: NDArray[np.float64]) -> tuple[float, float]:
        low, high = np.quantile((second - first)[over > 0] / over[over > 0], [tail, 1 - tail]).tolist()
        return low, high

    return Difference(interval(length), interval(first) if first.all() else None)


def _draws(groups: int) -> Iterator[NDArray[np.float64]]:
    """How many times each group is in each draw, for some draws at a time."""
    random = np.random.default_rng(0)
    for rows in map(len, np.array_split(np.arange(_DRAWS), 1 + _DRAWS * groups // 10**6)):
        drawn = random.integers(groups, size=(rows, groups)) + groups * np.arange(rows)[:, None]
        yield np.bincount(drawn.ravel(), minlength=rows * groups).reshape(rows, groups).astype(float)


@functools.lru_cache(maxsize=4)
def _remembered_draws(groups: int) -> list[NDArray[np.float64]]:
    """A table of many systems draws the same groups for each."""
    return list(_draws(groups))
