"""The tilted family: p(δ) = p₀(δ)·exp(θᵀT(δ)) / Z(θ), with T = [1(δ<0), δ, max(0,δ), min(0,δ)].

It lives on a bounded grid that has a cell edge at 0, and is even within each cell.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import logsumexp, ndtr

from simulation.timing.measuring import TARGETS, shape_of
from voxloom.speech.errors import VoxloomError

type Values = NDArray[np.float64]

CELL_S = 0.05
EDGES: Values = np.arange(-100, 201, dtype=np.float64) * np.float64(CELL_S)
CENTRES: Values = (EDGES[:-1] + EDGES[1:]) / 2
FLAGS = dict(zip(TARGETS, ("--overlap-rate", "--mean-gap", "--mean-overlap"), strict=True))

_OVERLAPS = CENTRES < 0
_FEATURES = np.stack([_OVERLAPS, CENTRES.clip(min=0), CENTRES.clip(max=0)])
_TO_PHI = np.array([[1, 0, 0, 0], [0, 1, 1, 0], [0, 1, 0, 1]], float)
_SIDES = {"mean_gap_s": ~_OVERLAPS, "mean_overlap_s": _OVERLAPS}
_STEEPEST = 40.0
_RATES = 0.001, 0.999
_FLOOR = 1e-9


def phi_of(theta: Sequence[float]) -> Values:
    """All of θ that matters, since δ = max(0,δ) + min(0,δ)."""
    return np.asarray(_TO_PHI @ np.array(theta, float))


def least_norm_theta(phi: Values) -> list[float]:
    return list((np.linalg.pinv(_TO_PHI) @ phi).tolist())


@dataclass(frozen=True, slots=True, eq=False)
class Density:
    log_masses: Values

    @classmethod
    def of(cls, masses: Sequence[float] | Values) -> Self:
        """No cell is left empty, so that every divergence is finite."""
        logs = np.log(np.maximum(np.array(masses) / np.sum(masses), _FLOOR))
        return cls(logs - logsumexp(logs))

    @classmethod
    def estimated(cls, offsets: Values, *, keeps_sides: bool = False) -> Self:
        """By Gaussian kernels of Silverman's bandwidth, from the δ that lie on the grid.

        With `keeps_sides`, what a kernel would spread across 0 is reflected back, so that a short gap is never
        taken for an overlap. Each side also gets half a δ at 0, so that one with none has a shape.
        """
        values, counts = np.unique(inside := offsets[(offsets > EDGES[0]) & (offsets < EDGES[-1])], return_counts=True)
        spread = min(inside.std(), float(np.ptp(np.percentile(inside, [25, 75]))) / 1.34)
        bandwidth = max(0.9 * spread * len(inside) ** -0.2, CELL_S / 2)

        def kernels(at: Values) -> Values:
            return np.asarray(np.diff(ndtr((EDGES[:, None] - at) / bandwidth), axis=0))

        if not keeps_sides:
            return cls.of(kernels(values) @ counts)
        folded = (kernels(values) + kernels(-values)) * (_OVERLAPS[:, None] == (values < 0))
        return cls.of(folded @ counts + kernels(np.zeros(1))[:, 0])

    @property
    def masses(self) -> Values:
        return np.exp(self.log_masses)

    @property
    def heights(self) -> Values:
        """Per second, at `CENTRES`."""
        return self.masses / CELL_S

    def log_normaliser(self, theta: Sequence[float]) -> float:
        return float(logsumexp(self.log_masses + phi_of(theta) @ _FEATURES))

    def tilted(self, theta: Sequence[float]) -> "Density":
        return Density(self.log_masses + phi_of(theta) @ _FEATURES - self.log_normaliser(theta))

    def gaps(self) -> "Density":
        logs = np.where(_OVERLAPS, -np.inf, self.log_masses)
        return Density(logs - logsumexp(logs))

    def quantiles(self, shares: Values) -> Values:
        """The δ below which each share lies. Of uniform shares, this is a sample."""
        return np.interp(shares, np.append(0, self.masses.cumsum()), EDGES)

    def statistics(self) -> dict[str, Any]:
        return shape_of(CENTRES, self.masses) | {name: self._mean(name, 0) for name in _SIDES}

    def divergence_from(self, other: "Density") -> float:
        """Kullback and Leibler's, in nats."""
        return max(float(self.masses @ (self.log_masses - other.log_masses)), 0)

    def distance_to(self, other: "Density") -> float:
        """Wasserstein's: how far, in seconds, its δ would have to move on average."""
        return float(np.abs((self.masses - other.masses).cumsum()).sum() * CELL_S)

    def projection_of(self, other: "Density") -> list[float]:
        """The θ that comes closest to `other` by KL. In such a family, that is the one with the same statistics."""
        return self.theta_for(self.within_reach(other.statistics()))

    def reach(self, name: str) -> tuple[float, float]:
        return (self._mean(name, -_STEEPEST), self._mean(name, _STEEPEST)) if name in _SIDES else _RATES

    def within_reach(self, statistics: Mapping[str, float]) -> dict[str, float]:
        return {name: float(np.clip(statistics[name], *self.reach(name))) for name in TARGETS}

    def theta_for(self, targets: Mapping[str, float]) -> list[float]:
        """The least θ with these `TARGETS`. One that is not given keeps this density's value."""
        for name, value in targets.items():
            if not (reach := self.reach(name))[0] <= value <= reach[1]:
                raise unreachable(name, value, reach, "with this profile")
        gap, overlap = (self._slope_for(name, targets[name]) if name in targets else 0 for name in _SIDES)
        rate, logs = (
            (self.statistics() | dict(targets))["overlap_rate"],
            self.log_masses + [0, gap, -overlap] @ _FEATURES,
        )
        odds = math.log(rate / (1 - rate)) - logsumexp(logs[_OVERLAPS]) + logsumexp(logs[~_OVERLAPS])
        return least_norm_theta(np.array([odds, gap, -overlap]))

    def _slope_for(self, name: str, mean: float) -> float:
        return float(brentq(lambda slope: self._mean(name, slope) - mean, -_STEEPEST, _STEEPEST))

    def _mean(self, name: str, slope: float) -> float:
        lengths = np.abs(CENTRES[_SIDES[name]])
        logs = self.log_masses[_SIDES[name]] + slope * lengths
        return float((weights := np.exp(logs - logs.max())) @ lengths / weights.sum())


def unreachable(name: str, value: float, reach: Sequence[float], where: str) -> VoxloomError:
    return VoxloomError(f"{FLAGS[name]} {value:g} cannot be reached {where}; ask for {reach[0]:.3g} to {reach[1]:.3g}")
