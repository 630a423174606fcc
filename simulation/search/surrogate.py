"""Gaussian processes over the trials' dev errors, through BoTorch."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from simulation.search.space import Point, Protocol

FEWEST_MODELLED = 3

_PLACES = 21
_SAMPLES, _RESTARTS, _RAW = 64, 4, 128


@dataclass(frozen=True, slots=True)
class Observations:
    protocol: Protocol
    points: Sequence[Sequence[float]]
    errors: Sequence[Sequence[float]]
    """For each point, one for each objective. Lower is better."""
    seed: int


def propose(seen: Observations, count: int, unscored: Sequence[Point]) -> list[Point]:
    """By expected improvement in hypervolume. It keeps away from the `unscored`, which failed or are under way."""
    import torch
    from botorch.acquisition.multi_objective import logei
    from botorch.optim import optimize_acqf
    from botorch.sampling import SobolQMCNormalSampler
    from botorch.utils.multi_objective.box_decompositions import FastNondominatedPartitioning

    # BoTorch would compile a kernel for this processor into a cache that hosts may share and a kill leaves locked.
    # It has no public switch for that, so a test holds it to this one.
    logei._load_attempted = True
    with warnings.catch_warnings(action="ignore"):
        model, points, gains = _fitted(seen)
        worst = gains.min(dim=0).values - 0.1
        shared = {
            "sampler": SobolQMCNormalSampler(torch.Size([_SAMPLES]), seed=seen.seed % 2**31),
            "X_pending": torch.tensor(unscored, dtype=torch.double) if unscored else None,
        }
        if seen.protocol == "published":
            front = FastNondominatedPartitioning(worst, gains)
            promise = logei.qLogExpectedHypervolumeImprovement(model, worst, front, **shared)
        else:
            promise = logei.qLogNoisyExpectedHypervolumeImprovement(model, worst, points, prune_baseline=True, **shared)
        cube = _cube(points.shape[1])
        found, _ = optimize_acqf(promise, cube, count, _RESTARTS, _RAW, options={"maxiter": 40}, sequential=True)
    return list(found.tolist())


def best_of(seen: Observations) -> int:
    """By the model's view of each, since the lowest score is partly luck. The published protocol takes that."""
    if seen.protocol == "published" or len(seen.points) < FEWEST_MODELLED:
        return _lowest(seen)
    return view_of(seen)[0]


def view_of(seen: Observations) -> tuple[int, list[dict[str, list[float]]]]:
    """The best point, and along each axis through it, the first objective's mean and standard deviation."""
    import torch

    places, slices = torch.linspace(0, 1, _PLACES, dtype=torch.double), []
    first = torch.tensor(seen.errors, dtype=torch.double)[:, 0]
    with warnings.catch_warnings(action="ignore"):
        model, points, _ = _fitted(seen)
        best = _lowest(seen) if seen.protocol == "published" else int(model.posterior(points).mean.sum(dim=1).argmax())
        for axis in range(points.shape[1]):
            (line := points[best].repeat(_PLACES, 1))[:, axis] = places
            belief, scale = model.posterior(line), first.std(correction=0)
            errors, deviations = first.mean() - scale * belief.mean[:, 0], scale * belief.variance[:, 0].sqrt()
            slices.append({"places": places.tolist(), "errors": errors.tolist(), "deviations": deviations.tolist()})
    return best, slices


def _lowest(seen: Observations) -> int:
    return min(range(len(seen.points)), key=lambda number: list(seen.errors[number]))


def _fitted(seen: Observations) -> tuple[Any, Any, Any]:
    """BoTorch maximises, so it is given each error's standard score with the sign turned."""
    import torch
    from botorch.exceptions import ModelFittingError
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.set_num_threads(1)
    torch.manual_seed(seen.seed + len(seen.points))
    points, errors = (torch.tensor(values, dtype=torch.double) for values in (seen.points, seen.errors))
    gains = (errors.mean(dim=0) - errors) / errors.std(dim=0, correction=0).clamp(min=1e-9)
    model = SingleTaskGP(
        points, gains, outcome_transform=None, **({} if seen.protocol == "published" else _priors(points, gains))
    )
    # The seed would fail the same way on every run. After a failure, the model is as its priors began it.
    with suppress(ModelFittingError):
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    return model.eval(), points, gains


def _priors(points: Any, gains: Any) -> dict[str, Any]:
    """BoTorch's own expect little noise. Seeds give much, and a trend shows through it long before any bend does."""
    import torch
    from botorch.models.transforms import Normalize
    from botorch.models.utils.gpytorch_modules import get_covar_module_with_dim_scaled_prior
    from gpytorch.constraints import GreaterThan
    from gpytorch.kernels import LinearKernel, ScaleKernel
    from gpytorch.likelihoods import GaussianLikelihood
    from gpytorch.priors import GammaPrior

    each, dimensions = {"batch_shape": torch.Size([gains.shape[1]])}, points.shape[1]
    bends = ScaleKernel(
        get_covar_module_with_dim_scaled_prior(dimensions, **each), outputscale_prior=GammaPrior(2, 6), **each
    )
    return {
        "covar_module": LinearKernel(variance_prior=GammaPrior(2, 1), **each) + bends,
        "likelihood": GaussianLikelihood(GammaPrior(2, 4), GreaterThan(1e-4), **each),
        "input_transform": Normalize(dimensions, bounds=_cube(dimensions), center=0),
    }


def _cube(dimensions: int) -> Any:
    import torch

    return torch.tensor([[0.0], [1.0]], dtype=torch.double).repeat(1, dimensions)
