"""Gamma beliefs. Sources: numerical integration with SciPy, and closed forms."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from surprisecli import GammaCascade, InputError, gamma_kl, rate_surprise
from surprisecli.beliefs.gamma_fast import (
    GREATEST_RATIO,
    LEAST_FORGETTING,
    LEAST_MEAN,
    fast_rate_surprise,
)

f32 = np.float32
magnitudes = st.floats(-12, 12).map(lambda power: 10**power)


def integrated_kl(a, b, a_new, b_new):
    """Over the logarithm of the rate, where even a shape under 1 has no pole."""
    prior, posterior = stats.loggamma(a, -math.log(b)), stats.loggamma(a_new, -math.log(b_new))
    return integrate.quad(
        lambda u: prior.pdf(u) * (prior.logpdf(u) - posterior.logpdf(u)),
        *prior.ppf([1e-14, 1 - 1e-14]),
        points=[prior.median()],
    )[0]


@pytest.mark.parametrize(
    "beliefs",
    [
        (5, 10 / 3, 12, 10 / 3),
        (2, 1, 9, 2),
        (0.3, 2, 0.8, 0.5),
        (999, 3, 1100, 4),
        (2e3, 3, 3e3, 4),
    ],
)
def test_the_divergence_matches_numerical_integration(beliefs):
    assert gamma_kl(*beliefs) == pytest.approx(integrated_kl(*beliefs), rel=1e-8)


@pytest.mark.parametrize(("mean", "x"), [(0.1, 0.5), (5, 6), (5, 300), (300, 5), (40, 41)])
def test_a_settled_belief_matches_numerical_integration(mean, x):
    b = 1 / 0.3
    expected = integrated_kl(mean * b, b, 0.7 * mean * b + x, b)
    assert rate_surprise(mean, x) == pytest.approx(expected, rel=1e-7)


@given(magnitudes, magnitudes, st.floats(0.01, 100))
def test_a_change_of_rate_alone_has_its_closed_form_at_any_magnitude(a, b, ratio):
    expected = a * (ratio - 1 - math.log(ratio))
    assert gamma_kl(a, b, a, b * ratio) == pytest.approx(expected, rel=1e-6, abs=a * 1e-15)
    assert gamma_kl(a, b, a, b) == 0


@pytest.mark.parametrize("a", [1e6, 1e10, 1e14])
def test_huge_shapes_tend_to_the_divergence_of_two_gaussians(a):
    """A step of one standard deviation costs half a nat."""
    assert gamma_kl(a, 1, a + math.sqrt(a), 1) == pytest.approx(0.5, rel=1e-3)


@pytest.mark.parametrize("wrong", [0, -1, np.nan, np.inf])
def test_what_is_not_positive_is_refused(wrong):
    with pytest.raises(InputError, match="above 0"):
        gamma_kl([1, 2], 1, [1, wrong], 1)
    with pytest.raises(InputError, match="above 0"):
        GammaCascade().update([1, wrong])


@given(st.floats(LEAST_MEAN, 2000), st.floats(0, GREATEST_RATIO), st.floats(LEAST_FORGETTING, 0.99))
def test_the_fast_form_holds_over_its_stated_range(mean, ratio, forgetting):
    arguments = f32(mean), f32(mean * ratio), f32(forgetting)
    exact = rate_surprise(*map(float, arguments))
    assert 0 <= fast_rate_surprise(*arguments) == pytest.approx(exact, rel=3e-4, abs=1e-10)


@given(st.floats(5, 1000, width=32), st.integers(-8, 8))
def test_the_fast_form_does_not_cancel_for_tiny_changes(mean, steps):
    """Source: the first term of the series, d^2 trigamma(a) / 2."""
    x = f32(mean) + steps * np.spacing(f32(mean))
    expected = (float(x) - mean) ** 2 * special.polygamma(1, mean / 0.3) / 2
    assert fast_rate_surprise(f32(mean), x, f32(0.7)) == pytest.approx(expected, rel=3e-4, abs=0)


@pytest.mark.parametrize("shape", [(), (3,), (2, 1, 4)])
def test_the_cascade_follows_the_papers_update_in_any_shape(shape):
    """Source: a' = 0.7 a + x and b' = 0.7 b + 1 for each stage, written out."""
    data = np.random.default_rng(0).uniform(0.01, 50, (6, *shape))
    cascade, b = GammaCascade(stages=3), 1 / 0.3
    shapes = [data[0] * b] * 3
    for x in data:
        found = cascade.update(x)
        assert found.shape == (3, *shape)
        for stage, a in enumerate(shapes):
            shapes[stage] = new = 0.7 * a + x
            expected = special.gammaln(new) - special.gammaln(a) - (new - a) * special.digamma(a)
            np.testing.assert_allclose(found[stage], expected, atol=1e-11)
            x = new / b


@given(st.lists(st.floats(0.001, 0.3), min_size=1, max_size=9))
def test_the_first_stage_forgets_by_time_and_not_by_count(steps):
    cascade = GammaCascade(time_constants=[0.5, 4], prior=1)
    for dt in steps:
        cascade.update(3.0, dt)
    assert cascade.means[0] == pytest.approx(3 - 2 * math.exp(-sum(steps) / 0.5))


@pytest.mark.parametrize(
    "options",
    [
        {"stages": 0},
        {"stages": 3, "time_constants": [1, 2]},
        {"time_constants": 0},
        {"forgetting": 1},
    ],
)
def test_impossible_cascades_are_refused(options):
    with pytest.raises(InputError, match="give"):
        GammaCascade(**options)
