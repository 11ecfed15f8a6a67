"""The kernels' own log and exp. Source: NumPy in float64."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surprisecli.vector_math import exp, log


@given(st.floats(-80, 80))
def test_log_matches_numpy(power):
    x = np.float32(np.exp(power))
    assert log(x) == pytest.approx(np.log(float(x)), rel=2e-7, abs=2e-7)


@given(st.floats(-87, 87, width=32))
def test_exp_matches_numpy(x):
    assert exp(np.float32(x)) == pytest.approx(np.exp(x), rel=1e-5, abs=0)
