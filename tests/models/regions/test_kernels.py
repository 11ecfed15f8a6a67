"""The detector's kernels against plain versions."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats

from surprisecli.models.regions import peaks, windows
from tests.models.regions.scenes import lens_overlap


@given(sigma=st.floats(0.3, 5), spare=st.tuples(st.integers(0, 30), st.integers(0, 70)))
def test_widening_matches_scipy(sigma, spare):
    """Source: scipy.ndimage.gaussian_filter and scipy.stats.entropy."""
    reach = math.ceil(3 * sigma)
    shape = (reach + spare[0], reach + spare[1])
    narrow = np.random.default_rng(0).dirichlet([0.3] * windows.BINS, shape).transpose(2, 0, 1)
    wide = ndimage.gaussian_filter(narrow, sigma, radius=reach, axes=(1, 2), mode="reflect")
    histograms = np.ascontiguousarray(narrow, np.float32)
    surprise, change = windows.widen(histograms, sigma)
    assert np.allclose(histograms, wide, atol=1e-6)
    assert np.allclose(change, np.abs(wide - narrow).sum(axis=0), atol=1e-5)
    expected = stats.entropy(wide + windows.FLOOR, narrow + windows.FLOOR)
    assert np.allclose(surprise, expected, atol=1e-5)


@given(x=st.floats(2, 8), y=st.floats(2, 6), level=st.floats(-0.49, 0.49))
def test_a_gaussian_bump_is_located_exactly(x, y, level):
    """Source: the logarithm of a Gaussian is a parabola."""
    k, i, j = np.mgrid[-1:2, :9, :11]
    bump = np.exp(-((k - level) ** 2 + (i - y) ** 2 + (j - x) ** 2) / 8).astype(np.float32)
    rows = peaks.scale_peaks(*bump, crests=bump[1], least=0)
    assert rows[rows[:, 3].argmax(), :3] == pytest.approx([x, y, level], abs=1e-3)


@given(seed=st.integers(0, 1000), count=st.integers(1, 150))
def test_suppression_matches_trying_every_pair(seed, count):
    random = np.random.default_rng(seed)
    circles = random.uniform((0, 0, 3), (200, 120, 70), (120, 3)).astype(np.float32)
    order = random.permutation(len(circles))
    kept = []
    for index in order:
        x, y, radius = circles[index].tolist()
        overlaps = (lens_overlap(math.hypot(x - u, y - v), radius, r) for u, v, r in circles[kept])
        if all(overlap <= peaks.MAX_OVERLAP for overlap in overlaps):
            kept.append(index)
    assert peaks.suppress(circles, order, count=count).tolist() == kept[:count]
