"""Agreement with opinion scores. Sources: SciPy's fits, correlations and bootstrap."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

from surprisecli.metrics.agreement import agreement, fit_logistic

TRUE = (60, -14, 0.8, -20, 65)


def logistic(x, b1, b2, b3, b4, b5):
    return b1 * (0.5 - special.expit(-b2 * (x - b3))) + b4 * x + b5


def ratings(seed, count=120, noise=5):
    random = np.random.default_rng(seed)
    x = random.uniform(0.5, 1, count).round(2)
    return x, (logistic(x, *TRUE) + random.normal(0, noise, count)).round()


def test_an_exact_curve_is_recovered():
    x = np.linspace(0.5, 1, 40)
    np.testing.assert_allclose(
        fit_logistic(x, logistic(x, *TRUE))(x), logistic(x, *TRUE), atol=0.01
    )


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_figures_match_scipy(seed):
    x, y = ratings(seed)
    fitted = logistic(x, *optimize.curve_fit(logistic, x, y, TRUE, maxfev=10**5)[0])
    found = agreement({"m": x}, y, np.arange(120) % 12, higher_is_better=False)["m"]
    assert found["pearson"].value == pytest.approx(stats.pearsonr(fitted, y)[0], abs=1e-4)
    assert found["rmse"].value == pytest.approx(np.sqrt(np.mean((fitted - y) ** 2)), rel=1e-3)
    assert found["spearman"].value == pytest.approx(-stats.spearmanr(x, y)[0], abs=1e-12)


def test_the_interval_resamples_references():
    """Ten copies of each pair under one reference are no more evidence than the pair alone."""
    x, y = ratings(0, count=40, noise=15)
    expected = stats.bootstrap(
        (x, -y),
        lambda a, b: stats.spearmanr(a, b)[0],
        paired=True,
        method="percentile",
        n_resamples=1000,
        rng=0,
    ).confidence_interval
    copies = {"m": x.repeat(10)}, y.repeat(10), np.arange(40).repeat(10)
    found = agreement(*copies, higher_is_better=False)["m"]["spearman"]
    assert found[1:] == pytest.approx(expected, abs=0.02)


def test_the_gain_is_paired():
    x, y = ratings(0)
    found = agreement({"a": x, "b": x**3}, y, np.arange(120), higher_is_better=False)
    assert found["gain"]["spearman"] == (0, 0, 0)


@pytest.mark.parametrize(
    ("x", "y"), [(range(5), range(5)), ([1] * 9, range(9)), (range(9), [1] * 9)]
)
def test_too_few_or_constant_scores_give_no_figures(x, y):
    found = agreement({"a": x, "b": range(len(x))}, y, range(len(x)), higher_is_better=True)
    assert np.isnan([*found["a"].values(), *found["gain"].values()]).all()
