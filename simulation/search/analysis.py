"""What a search's trials show."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from simulation.search.space import OBJECTIVES
from simulation.timing.measuring import SHAPE
from simulation.timing.tilt import Values
from voxloom.speech.cuts import DEV, TEST

_BEYOND = 1.1


class Tried(NamedTuple):
    number: int
    kind: str
    theta: Sequence[float]
    statistics: Mapping[str, Any]
    scores: Mapping[str, Mapping[str, float]]
    """By split, then by objective."""


def analyse(trials: Sequence[Tried]) -> dict[str, Any]:
    if not trials:
        return {}
    errors = np.array([[trial.scores[DEV][name] for name in OBJECTIVES] for trial in trials])
    reference, splits = errors.max(axis=0) * _BEYOND, [s for s in (DEV, TEST) if all(s in t.scores for t in trials)]
    columns = {
        name: np.array([trial.statistics[name] or 0 for trial in trials], float) for name in (*SHAPE, "divergence")
    }
    for corpus in trials[0].statistics["distances"]:
        columns[f"distance to {corpus}"] = np.array([trial.statistics["distances"][corpus] for trial in trials])
    shapes, thetas = np.stack([columns[name] for name in SHAPE], axis=1), np.array([trial.theta for trial in trials])
    rates = {split: np.array([trial.scores[split][OBJECTIVES[0]] for trial in trials]) for split in splits}
    return {
        "pareto": [trials[index].number for index in pareto_front(errors)],
        "hypervolume": [[t.number, hypervolume(errors[: n + 1], reference)] for n, t in enumerate(trials)],
        "reference": reference.tolist(),
        "by_kind": {
            kind: _summary([t for t in trials if t.kind == kind], splits)
            for kind in dict.fromkeys(t.kind for t in trials)
        },
        "correlations": {
            split: {name: correlation(own, rates[split]) for name, own in columns.items()} for split in splits
        },
        "r_squared": {
            s: {"statistics": r_squared(shapes, rates[s]), "theta": r_squared(thetas, rates[s])} for s in splits
        },
        "pca": principal_components(shapes),
    }


def pareto_front(errors: Values) -> list[int]:
    return [n for n, own in enumerate(errors) if not ((errors <= own).all(axis=1) & (errors < own).any(axis=1)).any()]


def hypervolume(errors: Values, reference: Values) -> float:
    """The area between two errors' front and a point that is worse than all. It grows as the errors fall."""
    first, second = errors[errors[:, 0].argsort()].T
    return float(np.diff(first, append=reference[0]) @ (reference[1] - np.minimum.accumulate(second)))


def correlation(first: Values, second: Values) -> dict[str, Any]:
    """Pearson's, with Fisher's 95% interval."""
    if len(first) < 3 or not (np.ptp(first) and np.ptp(second)):
        return {"r": None, "interval": None}
    r = float(np.corrcoef(first, second)[0, 1])
    if len(first) == 3:
        return {"r": r, "interval": None}
    z, spread = math.atanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)), 1.96 / math.sqrt(len(first) - 3)
    return {"r": r, "interval": [math.tanh(z - spread), math.tanh(z + spread)]}


def r_squared(predictors: Values, rates: Values) -> dict[str, float | None]:
    """Of a linear fit, and of the same with each trial predicted from the others. None with too few trials."""
    design = np.column_stack([np.ones(len(rates)), _standard(predictors)])
    if len(rates) < np.linalg.matrix_rank(design, tol=1e-6) + 2 or not np.ptp(rates):
        return {"fitted": None, "left_out": None}
    hat, total = design @ np.linalg.pinv(design, rtol=1e-7), np.sum((rates - rates.mean()) ** 2)
    missed = rates - hat @ rates
    left_out = missed / np.maximum(1 - hat.diagonal(), 1e-9)
    return {"fitted": float(1 - missed @ missed / total), "left_out": float(1 - left_out @ left_out / total)}


def principal_components(shapes: Values) -> dict[str, Any] | None:
    """The first two, each turned so that more overlap lies along it."""
    if len(shapes) < 3 or not (standard := _standard(shapes)).any():
        return None
    _, strengths, axes = np.linalg.svd(standard, full_matrices=False)
    axes = axes[:2] * np.where(axes[:2, :1] < 0, -1, 1)
    return {
        "explained": (strengths[:2] ** 2 / np.sum(strengths**2)).tolist(),
        "loadings": [dict(zip(SHAPE, axis, strict=True)) for axis in axes.tolist()],
        "points": (standard @ axes.T).tolist(),
    }


def _standard(columns: Values) -> Values:
    return np.asarray((columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-9))


def _summary(trials: Sequence[Tried], splits: Sequence[str]) -> dict[str, Any]:
    rates = {(s, name): [trial.scores[s][name] for trial in trials] for s in splits for name in OBJECTIVES}
    return {"trials": len(trials)} | {
        split: {
            name: {"median": float(np.median(rates[split, name])), "best": min(rates[split, name])}
            for name in OBJECTIVES
        }
        for split in splits
    }
