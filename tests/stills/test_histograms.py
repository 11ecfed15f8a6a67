"""The histogram core. Source: SciPy's softmax and entropy, in float64."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from surprisecli.models.histograms import entropy, kl_divergence, l1_distance, soft_bins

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
    np.testing.assert_allclose(kl_divergence(p, q), stats.entropy(p + 1e-3, q + 1e-3), atol=1e-5)
    np.testing.assert_allclose(entropy(p), stats.entropy(p), atol=1e-5)
    np.testing.assert_allclose(l1_distance(p, q), np.abs(p - q).sum(axis=0), atol=1e-6)


def test_equal_histograms_give_no_surprise():
    p, _ = histograms(0, (9, 9))
    assert kl_divergence(p, p).max() < 1e-7


def test_unequal_shapes_are_refused():
    p, q = histograms(0, (9, 9))
    with pytest.raises(ValueError, match="shapes"):
        kl_divergence(p, q[:8])
