"""Gamma beliefs about a Poisson rate, and their surprise (Itti and Baldi, CVPR 2005)."""

import numpy as np
from numpy.typing import ArrayLike

from surprisecli.arrays import Floats64
from surprisecli.errors import InputError

FORGETTING = 0.7
"""The paper's zeta: the share of a belief that survives one observation."""

_LARGE_SHAPE = 1e3  # From here on, Stirling's series is exact in double precision.


def gamma_update(
    a: ArrayLike, b: ArrayLike, x: ArrayLike, forgetting: float = FORGETTING
) -> tuple[Floats64, Floats64]:
    """The belief that Gamma(a, b) becomes when it observes the rate x::

    a' = forgetting * a + x
    b' = forgetting * b + 1
    """
    return np.add(np.multiply(forgetting, a), x), np.multiply(forgetting, b) + 1


def gamma_kl(a: ArrayLike, b: ArrayLike, a_new: ArrayLike, b_new: ArrayLike) -> Floats64:
    """Bayesian surprise: KL(Gamma(a, b) || Gamma(a_new, b_new)), in nats.

    `a` is the shape and `b` the rate. All four may be any positive numbers, or arrays that
    broadcast together. This is Eq. 7 of Itti and Baldi (2005), with the term -a that it lacks::

        a' ln(b / b') + lnGamma(a') - lnGamma(a) + b' a / b - a + (a - a') digamma(a)
    """
    from scipy.special import digamma, gammaln  # Clips use the fast form, and need not wait.

    a, b, a_new, b_new = (positive(values) for values in (a, b, a_new, b_new))
    shapes = gammaln(a_new) - gammaln(a) + (a - a_new) * digamma(a)
    kl = a_new * np.log(b / b_new) + shapes + a * (b_new / b - 1)
    if (large := np.minimum(a, a_new) > _LARGE_SHAPE).any():
        kl = np.where(large, _kl_of_large_shapes(a, b, a_new, b_new), kl)
    return np.maximum(kl, 0)


def _kl_of_large_shapes(a: Floats64, b: Floats64, a_new: Floats64, b_new: Floats64) -> Floats64:
    """The same by Stirling's series, in which the huge terms have cancelled beforehand."""
    growth = a_new / a
    means, shapes = (ratio - 1 - np.log(ratio) for ratio in (b_new / b / growth, growth))
    return a_new * means + shapes / 2 + (growth - 1) * (1 - 1 / growth) / (12 * a)


def rate_surprise(mean: ArrayLike, x: ArrayLike, forgetting: float = FORGETTING) -> Floats64:
    """The surprise of a settled belief with this mean when it observes the rate x, in nats.

    Whatever a belief observes, its b settles at 1 / (1 - forgetting). From then on, its mean
    a / b says all about it.
    """
    b = 1 / (1 - forgetting)
    a = np.asarray(mean, np.float64) * b
    return gamma_kl(a, b, *gamma_update(a, b, x, forgetting))


def positive(values: ArrayLike) -> Floats64:
    """The values in double precision. Refuses any that is 0 or less, infinite or NaN."""
    array = np.asarray(values, np.float64)
    if (wrong := ~((array > 0) & (array < np.inf))).any():
        raise InputError(f"a Gamma belief got {array[wrong].flat[0]}; give finite numbers above 0")
    return array
