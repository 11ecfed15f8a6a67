"""`rate_surprise` for the inner loops of kernels, in single precision and over a limited range."""

import numpy as np

from surprisecli.jit import inline

f32 = np.float32

LEAST_MEAN = 5.0
GREATEST_RATIO = 220.0
LEAST_FORGETTING = 0.7


@inline
def fast_rate_surprise(mean: f32, x: f32, forgetting: f32) -> f32:
    """`rate_surprise` within 3e-4 of its value, however small that is, and never negative.

    It holds only for a `mean` of at least `LEAST_MEAN`, an x from 0 to `GREATEST_RATIO` times the
    mean, and `forgetting` from `LEAST_FORGETTING` up to 1. It checks none of these, and outside
    them it is wrong: use `rate_surprise` there.

    With the shape a = mean / (1 - forgetting) and d = x - mean, the surprise is the rest of a
    Taylor series::

        lnGamma(a + d) - lnGamma(a) - d digamma(a) = d^2 int_0^1 (1 - s) trigamma(a + s d) ds

    In this range, trigamma(z) is close to 1 / (z - 0.496). With c = a - 0.496 and t = d / c, the
    integral is then ((1 + t) ln(1 + t) - t) / (c t^2). The ratio of cubics below is a minimax fit
    to that for t from -0.32 to 69, in which nothing cancels.
    """
    d = x - mean
    t = d / (mean * (f32(1) / (f32(1) - forgetting)) - f32(0.496))
    top = f32(0.50009913) + t * (f32(0.24364251) + t * (f32(0.013106373) + t * f32(1.7967469e-5)))
    bottom = f32(1) + t * (f32(0.82095776) + t * (f32(0.1354684) + t * f32(0.0032926226)))
    return d * t * top / bottom
