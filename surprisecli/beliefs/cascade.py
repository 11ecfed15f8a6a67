"""A chain of Gamma beliefs that work at ever longer time scales."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surprisecli.arrays import Floats64
from surprisecli.beliefs.gamma import FORGETTING, positive, rate_surprise
from surprisecli.errors import CallError, InputError

FRAME_SECONDS = 0.033185
"""The time between two observations in the paper."""
TIME_CONSTANT = -FRAME_SECONDS / math.log(FORGETTING)
"""The paper's forgetting factor as a time: 93 ms."""
STAGES = 5


class GammaCascade:
    """Gamma beliefs about every element of an array of positive rates, in several stages.

    The first stage observes the data, and each later one the updated mean of the stage before.
    When a stage with the mean m observes x, dt seconds after the last observation::

        surprise = rate_surprise(m, x, forgetting)
        m       += (1 - exp(-dt / time_constant)) * (x - m)

    `time_constants` is in seconds: one number for all `stages`, or one for each. `forgetting` sets
    how firm a belief is, and so the scale of surprise, which then depends on neither dt nor the
    time constants. The defaults are those of Itti and Baldi (2005). `prior` is the mean that all
    stages start from; without it they start from the first observation.

    Example::

        cascade = GammaCascade(time_constants=[0.1, 1, 10])
        for spike_rates in recording:
            surprise = cascade.update(spike_rates, dt=0.01)
    """

    def __init__(
        self,
        *,
        stages: int | None = None,
        time_constants: float | Sequence[float] = TIME_CONSTANT,
        forgetting: float = FORGETTING,
        prior: ArrayLike | None = None,
    ) -> None:
        times = np.asarray(time_constants, np.float64)
        if stages is None:
            stages = times.size if times.ndim else STAGES
        if stages < 1 or times.shape not in ((), (stages,)) or not (times > 0).all():
            raise CallError(
                f"there are {stages} stages with the time constants {time_constants}; "
                "give seconds above 0, once for all stages or once for each"
            )
        if not 0 < forgetting < 1:
            raise CallError(f"forgetting is {forgetting}; give a share between 0 and 1")
        self.time_constants: Floats64 = np.full(stages, times)
        self.forgetting = forgetting
        self.means: NDArray[Any] | None = None
        """Each stage's beliefs as (stages, *shape), once the shape is known."""
        self._prior = None if prior is None else positive(prior)

    def learning_rates(self, dt: float) -> Floats64:
        """The share of the way that each stage moves toward what it observes, in `dt` seconds."""
        return -np.expm1(-dt / self.time_constants)

    def update(self, x: ArrayLike, dt: float = FRAME_SECONDS) -> Floats64:
        """Learn from the next array, and give each stage's surprise in nats, (stages, *shape)."""
        observed = positive(x)
        if not dt >= 0:
            raise InputError(f"dt is {dt}; give the seconds since the last observation")
        if self.means is None:
            start = observed if self._prior is None else self._prior
            self.means = np.full((len(self.time_constants), *observed.shape), start)
        if observed.shape != self.means.shape[1:]:
            raise InputError(f"x is {observed.shape} after {self.means.shape[1:]}; keep one shape")
        surprise = np.empty(self.means.shape)
        for stage, rate in enumerate(self.learning_rates(dt)):
            surprise[stage] = rate_surprise(self.means[stage], observed, self.forgetting)
            self.means[stage] = observed = (1 - rate) * self.means[stage] + rate * observed
        return surprise
