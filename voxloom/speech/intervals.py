"""Confidence intervals, at 95%."""

import math
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """For a share. Unlike the normal approximation, it holds when `count` is 0."""
    middle, spread = count + _Z**2 / 2, _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return max((middle - spread) / (total + _Z**2), 0), min((middle + spread) / (total + _Z**2), 1)
