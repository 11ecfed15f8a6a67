"""Five Gamma beliefs in each cell of each feature map, and the surprise that moves them."""

import numpy as np

from surprisecli.jit import inline, kernel
from surprisecli.models.vector_math import exp, log
from surprisecli.models.video.maps import Floats

f32 = np.float32

STAGES = 5
FORGETTING = 0.7
"""The paper's zeta, for each frame of 33.185 ms."""
FLOOR = 5.0
"""Added to every feature, to keep the shape of a belief away from 0."""

# The product of five stages' surprise would leave float32's range. So each stage is at least
# _NEGLIGIBLE and is multiplied by _BOOST, and a product near the resulting minimum counts as 0.
_NEGLIGIBLE, _BOOST = 1e-11, 4e3
_NOTHING = 2 * (_NEGLIGIBLE * _BOOST) ** STAGES
_UNBOOST = _BOOST ** (-1 / 3)


@inline
def divergence(mean: f32, x: f32) -> f32:
    """KL(prior || posterior), in nats, when a Gamma belief with this mean observes x.

    With the shape a = mean / (1 - zeta) and d = x - mean, it is the rest of a Taylor series::

        lnGamma(a + d) - lnGamma(a) - d digamma(a) = d^2 int_0^1 (1 - s) trigamma(a + s d) ds

    For a mean of 5 or more, trigamma(z) is close to 1 / (z - 0.496). With b = a - 0.496 and
    t = d / b the integral is then ((1 + t) ln(1 + t) - t) / (b t^2), and the ratio of cubics
    below is a minimax fit to that for t from -0.32 to 69. Nothing cancels, the result is never
    negative, and it is within 3e-4 of its true value, however small.
    """
    d = x - mean
    t = d / (mean * f32(1 / (1 - FORGETTING)) - f32(0.496))
    top = f32(0.50009913) + t * (f32(0.24364251) + t * (f32(0.013106373) + t * f32(1.7967469e-5)))
    bottom = f32(1) + t * (f32(0.82095776) + t * (f32(0.1354684) + t * f32(0.0032926226)))
    return d * t * top / bottom


@inline
def _observe(means: Floats, x: Floats, target: Floats, rate: f32, surprise: Floats) -> None:
    """Find how x would surprise each mean, and then move the mean toward its target."""
    for i in range(len(means)):
        mean = means[i]
        surprise[i], means[i] = divergence(mean, x[i]), mean + rate * (target[i] - mean)


@kernel
def update_cascade(
    features: Floats,
    around: Floats,
    beliefs: Floats,
    rate: f32,
    spatial_weight: f32,
    surprise: Floats,
    parts: Floats,
) -> None:
    """Pass one frame of some feature maps through their beliefs.

    `features` and their neighborhood averages `around` are (maps, cells). `beliefs` is
    (maps, stages, 2, cells): each cell's own mean and its neighborhood's, which both move the
    fraction `rate` toward what they observe. `surprise` (cells) gains each map's geometric mean
    of (ST + spatial_weight SS)^(1/3) over the stages. If `parts` has rows, the first gains every
    ST and the second every SS.
    """
    cells = len(surprise)
    scratch = np.empty((5, cells), f32)
    product, temporal, spatial = scratch[2], scratch[3], scratch[4]
    for index in range(len(features)):
        x, x_around = scratch[0], scratch[1]
        for i in range(cells):
            x[i], x_around[i] = features[index, i] + f32(FLOOR), around[index, i] + f32(FLOOR)
            product[i] = 1
        for stage in range(STAGES):
            own, neighborhood = beliefs[index, stage, 0], beliefs[index, stage, 1]
            _observe(own, x, x, rate, temporal)
            _observe(neighborhood, x, x_around, rate, spatial)
            for i in range(cells):
                both = temporal[i] + spatial_weight * spatial[i] + f32(_NEGLIGIBLE)
                product[i] *= both * f32(_BOOST)
            for part in range(len(parts)):
                for i in range(cells):
                    parts[part, i] += scratch[3 + part, i]
            x, x_around = own, neighborhood
        for i in range(cells):
            root = exp(log(product[i]) * f32(1 / (3 * STAGES))) * f32(_UNBOOST)
            surprise[i] += root if product[i] > f32(_NOTHING) else f32(0)
