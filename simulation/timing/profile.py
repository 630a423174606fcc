"""A base density for δ, fitted to real corpora, with all else that a simulator draws from."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from scipy.optimize import minimize
from scipy.special import ndtri, softmax

from simulation.timing.measuring import TARGETS, Timing
from simulation.timing.tilt import EDGES, Density, Values
from voxloom.speech.errors import VoxloomError

FEWEST_CHANGES = 30
_SHARES = np.linspace(0.005, 0.995, 34)


class Embedded(Struct):
    """One corpus."""

    name: str
    statistics: dict[str, Any]
    weight: float
    theta: list[float]
    """Its projection onto the family."""
    divergence: float
    """What that projection misses, by KL."""
    masses: list[float]

    @property
    def density(self) -> Density:
        return Density.of(self.masses)


class Profile(Struct):
    corpora: list[Embedded]
    theta_box: list[tuple[float, float]]
    statistics_box: list[tuple[float, float]]
    """For each of `TARGETS`."""
    habit: float
    """ρ: the share of the variance of δ's normal score that lies between speakers."""
    keeps_floor: float
    """The chance that a turn is followed by another of the same speaker."""
    contained_per_minute: float
    pauses_s: list[float]
    """Even quantiles of the pause before such a turn."""
    speaker_means: list[float]
    """For the published simulator: the masses of speakers' mean δ."""
    residuals_s: list[float]
    """And even quantiles of what a turn adds to that."""
    credit: str = ""

    @property
    def base(self) -> Density:
        return _mixed([corpus.density for corpus in self.corpora], np.array([corpus.weight for corpus in self.corpora]))


def fit_profile(corpora: Mapping[str, Timing], *, credit: str = "") -> Profile:
    offsets = [np.array(timing.offsets) / 1000 for timing in corpora.values()]
    for name, own in zip(corpora, offsets, strict=True):
        if (count := int(np.sum((own > EDGES[0]) & (own < EDGES[-1])))) < FEWEST_CHANGES:
            raise VoxloomError(f"{name} has {count} changes of speaker, and a fit needs {FEWEST_CHANGES}; leave it out")
    densities = [Density.estimated(own, keeps_sides=True) for own in offsets]
    base = _mixed(densities, weights := _weights(densities))
    embedded = [
        Embedded(name, timing.statistics(), weight, theta, own.divergence_from(base.tilted(theta)), _short(own.masses))
        for (name, timing), own, weight in zip(corpora.items(), densities, _short(weights), strict=True)
        for theta in [base.projection_of(own)]
    ]
    clipped, speakers = [own.clip(EDGES[0], EDGES[-1]) for own in offsets], [t.entrants for t in corpora.values()]
    means = [_by_speaker(*pair) for pair in zip(clipped, speakers, strict=True)]

    def averaged(values: Sequence[Any]) -> Any:
        return np.average(values, axis=0, weights=weights)

    return Profile(
        embedded,
        [(_widened(min(own), -1), _widened(max(own), 1)) for own in zip(*(c.theta for c in embedded), strict=True)],
        _statistics_box(base, densities),
        habit=float(averaged([_habit(*pair) for pair in zip(offsets, speakers, strict=True)])),
        keeps_floor=float(averaged([len(t.pauses) / (len(t.pauses) + len(t.offsets)) for t in corpora.values()])),
        contained_per_minute=float(averaged([corpus.statistics["contained_per_minute"] for corpus in embedded])),
        pauses_s=_short(
            averaged([np.quantile(t.pauses or [500], _SHARES) / 1000 for t in corpora.values()]).clip(max=EDGES[-1])
        ),
        speaker_means=_short(averaged([Density.estimated(np.unique(own * 0.999)).masses for own in means])),
        residuals_s=_short(averaged([np.quantile(own - m, _SHARES) for own, m in zip(clipped, means, strict=True)])),
        credit=credit,
    )


def _mixed(densities: Sequence[Density], weights: Values) -> Density:
    return Density.of(weights @ np.stack([density.masses for density in densities]))


def _weights(densities: Sequence[Density]) -> Values:
    """Those that leave the least mean KL once each corpus is projected onto the family."""

    def missed(logits: Values) -> float:
        base = _mixed(densities, softmax(logits))
        return float(np.mean([own.divergence_from(base.tilted(base.projection_of(own))) for own in densities]))

    return np.asarray(softmax(minimize(missed, np.zeros(len(densities)), bounds=[(-4, 4)] * len(densities)).x))


def _widened(bound: float, outwards: int) -> float:
    return round(bound + outwards * (1 if abs(bound) < 1 else abs(bound) / 2), 3)


def _statistics_box(base: Density, densities: Sequence[Density]) -> list[tuple[float, float]]:
    """Well past the corpora on each side, since the best timing to train on need not be a real one."""
    rate, gap, overlap = np.array([[own.statistics()[name] for name in TARGETS] for own in densities]).T
    low = max(rate.min() - 0.35, 0.05), gap.min() / 6, overlap.min() / 2.5
    high = min(rate.max() + 0.45, 0.9), gap.max() * 2, overlap.max() * 2.5
    corners = [base.within_reach(dict(zip(TARGETS, corner, strict=True))) for corner in (low, high)]
    return [(corners[0][name], corners[1][name]) for name in TARGETS]


def _by_speaker(values: Values, speakers: Sequence[int]) -> Values:
    """For each value, the mean of its speaker's."""
    return np.asarray((np.bincount(speakers, values) / np.bincount(speakers).clip(min=1))[list(speakers)])


def _habit(offsets: Values, speakers: Sequence[int]) -> float:
    """One less the variance that is left within speakers."""
    scores = ndtri((offsets.argsort(kind="stable").argsort() + 0.5) / len(offsets))
    freedom = len(offsets) - len(set(speakers))
    within = np.sum((scores - _by_speaker(scores, speakers)) ** 2) / freedom if freedom else 1
    return float(np.clip(1 - within / scores.var(ddof=1), 0, 0.9))


def _short(values: Values) -> list[float]:
    return [float(f"{value:.4g}") for value in values]
