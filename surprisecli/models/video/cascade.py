"""`GammaCascade` for the feature maps and their neighborhoods, fused into one kernel."""

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.beliefs.cascade import STAGES
from surprisecli.beliefs.gamma import FORGETTING
from surprisecli.beliefs.gamma_fast import LEAST_MEAN, fast_rate_surprise
from surprisecli.jit import inline, kernel
from surprisecli.vector_math import exp, log

f32 = np.float32

FLOOR = LEAST_MEAN
"""Added to every feature, to keep the shape of a belief away from 0."""

# The product of five stages' surprise would leave float32's range. So each stage is at least
# _NEGLIGIBLE and is multiplied by _BOOST, and a product near the resulting minimum counts as 0.
_NEGLIGIBLE, _BOOST = 1e-11, 4e3
_LEAST_PRODUCT = 2 * (_NEGLIGIBLE * _BOOST) ** STAGES
_UNBOOST = _BOOST ** (-1 / 3)


@inline
def _observe(means: Floats32, x: Floats32, target: Floats32, rate: f32, surprise: Floats32) -> None:
    """Find how x would surprise each mean, and then move the mean toward its target."""
    for i in range(len(means)):
        mean = means[i]
        surprise[i] = fast_rate_surprise(mean, x[i], f32(FORGETTING))
        means[i] = mean + rate * (target[i] - mean)


@kernel
def update_cascade(
    features: Floats32,
    around: Floats32,
    beliefs: Floats32,
    rate: f32,
    spatial_weight: f32,
    surprise: Floats32,
    parts: Floats32,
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
            surprise[i] += root if product[i] > f32(_LEAST_PRODUCT) else f32(0)
