"""The histogram core. Source: SciPy's softmax and entropy, in float64."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from surprisecli.beliefs.histograms import entropy, histogram_kl, soft_bins

seeds = st.integers(0, 2**32 - 1)
shapes = st.sampled_from([(1, 1), (3, 7), (32, 32), (41, 53)])


def histograms(seed, shape):
    """Two stacks of 16 bins, many of them next to empty."""
    drawn = np.random.default_rng(seed).dirichlet(np.full(16, 0.1), (2, *shape))
    return np.moveaxis(drawn, -1, 1).astype(np.float32)


@given(seeds, shapes, st.floats(0.3, 4))
def test_soft_bins_are_a_normalized_gaussian(seed, shape, sigma):
    values = np.random.default_rng(seed).uniform(-20, 120, shape)
    distance = values.clip(0, 100) * 0.15 - np.arange(16)[:, None, None]
    expected = special.softmax(-(distance**2) / (2 * sigma**2), axis=0)
    found = soft_bins(values, bins=16, sigma=sigma, low=0, high=100)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@given(seeds, shapes)
def test_measures_match_scipy(seed, shape):
    p, q = histograms(seed, shape)
    np.testing.assert_allclose(
        histogram_kl(p, 7 * q + 0.01, axis=0), stats.entropy(p, 7 * q + 0.01), atol=1e-5
    )
    np.testing.assert_allclose(entropy(p), stats.entropy(p), atol=1e-5)


def test_equal_histograms_give_no_surprise():
    p, _ = histograms(0, (9, 9))
    assert histogram_kl(p, p, axis=0).max() < 1e-7


def test_empty_bins():
    assert histogram_kl([0, 5], [1, 1]) == pytest.approx(np.log(2))
    assert histogram_kl([1, 1], [0, 5]) == np.inf


@pytest.mark.parametrize("counts", [[0, 0], [2, -1], [1, np.nan]])
def test_what_is_no_histogram_is_refused(counts):
    with pytest.raises(ValueError, match="0 or more"):
        histogram_kl(counts, [1, 1])
