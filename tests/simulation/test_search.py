import numpy as np
import pytest

from simulation.search.analysis import correlation, hypervolume, pareto_front, principal_components, r_squared
from simulation.search.space import Space
from simulation.search.surrogate import Observations, best_of, propose
from tests.simulation.cast import PROFILE


def test_the_hypervolume_is_botorchs_and_grows_as_errors_fall():
    import torch
    from botorch.utils.multi_objective.box_decompositions import DominatedPartitioning

    errors, reference = np.random.default_rng(0).random((12, 2)), np.array([1.1, 1.2])
    theirs = DominatedPartitioning(torch.tensor(-reference), torch.tensor(-errors))
    assert hypervolume(errors, reference) == pytest.approx(float(theirs.compute_hypervolume()))
    assert hypervolume(errors * 0.9, reference) > hypervolume(errors, reference)
    assert sorted(errors[pareto_front(errors)].tolist()) == sorted((-theirs.pareto_Y).tolist())


def test_r_squared_left_out_is_that_of_refitting_and_exposes_overfitting():
    random = np.random.default_rng(1)
    predictors, rates = random.random((10, 6)), random.random(10)
    design, missed = np.column_stack([np.ones(10), predictors]), []
    for n in range(10):
        fit = np.linalg.lstsq(np.delete(design, n, 0), np.delete(rates, n))[0]
        missed.append(rates[n] - design[n] @ fit)
    found = r_squared(predictors, rates)
    assert found["left_out"] == pytest.approx(1 - np.sum(np.square(missed)) / (10 * rates.var()))
    assert found["left_out"] < 0 < found["fitted"]
    assert r_squared(predictors[:7], rates[:7]) == {"fitted": None, "left_out": None}


def test_correlations_have_scipys_intervals_and_one_axis_shows_as_one():
    from scipy.stats import pearsonr

    first, second = np.random.default_rng(2).random((2, 15))
    assert correlation(first, second)["interval"] == pytest.approx(
        pearsonr(first, second).confidence_interval(), abs=1e-4
    )
    assert principal_components(np.outer(first, [-1, 2, 3, 1, -1, 1]))["explained"][0] == pytest.approx(1)


@pytest.mark.parametrize("protocol", ["statistics", "published"])
def test_the_search_goes_towards_lower_errors_and_compiles_nothing(protocol, monkeypatch):
    monkeypatch.setattr("torch.utils.cpp_extension.load", lambda **_: pytest.fail("BoTorch compiles its kernel"))
    points = Space(PROFILE, protocol).latin_hypercube(10, seed=0)
    seen = Observations(protocol, points, [[0.3 - 0.1 * point[0], 0.2 - 0.1 * point[0]] for point in points], 0)
    first, second = propose(seen, 2, [])
    assert first[0] > 0.9
    assert first != second
    assert points[best_of(seen)][0] > 0.8


def test_a_fit_that_fails_leaves_a_model_to_go_on_with(monkeypatch):
    from botorch.exceptions import ModelFittingError

    def fail(_):
        raise ModelFittingError

    monkeypatch.setattr("botorch.fit.fit_gpytorch_mll", fail)
    points = [[x, 0.5, 0.5] for x in (0, 0.5, 1)]
    assert best_of(Observations("statistics", points, [[0.3, 0.2], [0.2, 0.1], [0.1, 0.05]], 0)) == 2
