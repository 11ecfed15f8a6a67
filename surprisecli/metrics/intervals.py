"""Confidence intervals and t-tests by the jackknife, which leaves out one unit at a time.

For a plain mean this is Student's t-test. Unlike a percentile bootstrap, it keeps its level with
the handful of clips or observers that many studies have.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from surprisecli.arrays import Floats64

CONFIDENCE = 0.95
_DIGITS = 10  # Smaller differences are rounding, and no evidence.


class Estimate(NamedTuple):
    """Values with their standard errors and degrees of freedom, which are NaN under two units."""

    value: Floats64
    error: Floats64
    df: Floats64

    def interval(self) -> tuple[Floats64, Floats64]:
        """The low and high ends."""
        reach = self.error * stdtrit(self.df, (1 + CONFIDENCE) / 2)
        return self.value - reach, self.value + reach

    def t(self, expected: float = 0) -> Floats64:
        """Student's t against an expected value. It is 0 where nothing differs or varies."""
        excess, error = np.round(self.value - expected, _DIGITS), np.round(self.error, _DIGITS)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where((excess == 0) & (error == 0), 0, excess / error)

    def p_above(self, expected: float) -> Floats64:
        """One-sided: the p-value of being higher than `expected`."""
        return stdtr(self.df, -self.t(expected))

    def p_nonzero(self) -> Floats64:
        """Two-sided: the p-value of being other than 0."""
        return 2 * stdtr(self.df, -np.abs(self.t()))


def mean(values: Floats64) -> Floats64:
    """The mean along the first axis, of the values that are not NaN."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.count_nonzero(~np.isnan(values), axis=0)


def jackknife(value: Floats64, without: Floats64) -> Estimate:
    """Estimate from the values without each unit, along the first axis. NaN is no unit."""
    count = np.count_nonzero(~np.isnan(without), axis=0)
    df = np.where(count > 1, count - 1, np.nan)
    return Estimate(value, np.sqrt(df * mean((without - mean(without)) ** 2)), df)


def means_without(values: Floats64) -> Floats64:
    """The mean along the first axis without each of its entries in turn."""
    count = np.count_nonzero(~np.isnan(values), axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return (np.nansum(values, axis=0) - values) / (count - 1)


def holm(p: Floats64) -> Floats64:
    """Holm's adjustment of a family of p-values."""
    order, adjusted = np.argsort(p), np.empty_like(p)
    factors = np.count_nonzero(~np.isnan(p)) - np.arange(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * factors), 1)
    return adjusted
