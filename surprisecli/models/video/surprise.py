"""The model of Itti and Baldi (2005), from feature maps to the master map."""

import math

import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.beliefs.cascade import FRAME_SECONDS, STAGES, GammaCascade
from surprisecli.models.base import Maps, Model
from surprisecli.models.gaussians import SeparableSum, gaussian_rows
from surprisecli.models.video.cascade import FLOOR, update_cascade
from surprisecli.models.video.channels import CHANNEL_MAPS, CHANNELS, N_MAPS
from surprisecli.models.video.front_end import Observation
from surprisecli.models.video.settings import VideoSettings

f32 = np.float32

HALF_SATURATION = 0.5
"""The mean surprise of the 72 maps at which the sigmoid gives one half."""
LEAK_SECONDS = 0.075
_WIDE, _NARROW = 20, 3  # The neighborhood's two sigmas, in cells.

# From features to firing rates. At full gain the 24 orientation maps would drown out the rest.
_GAINS = np.ones((N_MAPS, 1, 1), f32)
_GAINS[CHANNEL_MAPS["orientation"]] = 1 / 4


def saturate(surprise: Floats32) -> Floats32:
    """The sigmoid u^4 / (u^4 + 0.5^4), which brings mean surprise u to the range 0 to 1."""
    power: Floats32 = np.square(np.square(surprise))
    return power / (power + f32(HALF_SATURATION**4))


class SurpriseModel(Model):
    """Temporal and spatial surprise of 72 feature maps, at five time scales.

    For each map, cell and stage, with x what the stage observes, m its mean, n the mean of its
    neighborhood and D the `rate_surprise`::

        S = (D(m, x) + spatial_weight * D(n, x))^(1/3)

    The geometric mean of S over stages is averaged over the maps, saturated, and low-passed in
    time. The channels are that average over one channel's maps, and the mean of D(m, x)
    ("temporal") and of D(n, x) ("spatial") over all maps and stages, in nats.
    """

    channels = CHANNELS
    parts = ("temporal", "spatial")
    uses_features = True
    warm_up = 2.0

    def __init__(self, display_size: tuple[int, int], settings: VideoSettings) -> None:
        super().__init__(display_size, settings)
        grid, self._cascade = self.grid, GammaCascade()
        wide, narrow = (
            [gaussian_rows(range(n), sigma, n) for n in grid] for sigma in (_WIDE, _NARROW)
        )
        self._neighborhood = SeparableSum([(wide[0], wide[1]), (-narrow[0], narrow[1])])
        self._normalizer = 1 / self._neighborhood(np.ones((1, *grid), f32))
        self._beliefs = np.full((N_MAPS, STAGES, 2, math.prod(grid)), FLOOR, f32)
        black = settings.prior == "black"
        self._started = N_MAPS if black else 0  # The maps that hold beliefs so far.
        self._master = np.zeros(grid, f32) if black else None
        self._time: float | None = None

    def update(self, observation: Observation) -> Maps:
        """Learn from the next frame and give its surprise."""
        dt = FRAME_SECONDS if self._time is None else observation.time - self._time
        self._time = observation.time
        count, *grid = observation.features.shape
        features = observation.features * _GAINS[:count]
        around = self._neighborhood(features)
        around *= self._normalizer
        features, around = features.reshape(count, -1), around.reshape(count, -1)
        if self._started < count:
            new = slice(self._started, count)
            self._beliefs[new] += np.stack([features[new], around[new]], axis=1)[:, None]
            self._started = count

        rate = f32(self._cascade.learning_rates(dt)[0])
        weight = f32(self.settings.spatial_weight)
        sums = np.zeros((len(CHANNEL_MAPS), features.shape[1]), f32)
        parts = np.zeros((2 * self.settings.channels, features.shape[1]), f32)
        for maps, total in zip(CHANNEL_MAPS.values(), sums, strict=True):
            beliefs = self._beliefs[maps]
            update_cascade(features[maps], around[maps], beliefs, rate, weight, total, parts)

        drive = saturate(sums.sum(axis=0).reshape(grid) / f32(N_MAPS))
        previous = drive if self._master is None else self._master
        self._master = drive + f32(math.exp(-dt / LEAK_SECONDS)) * (previous - drive)
        channels = {}
        if self.settings.channels:
            for (name, maps), total in zip(CHANNEL_MAPS.items(), sums, strict=True):
                channels[name] = total.reshape(grid) / f32(maps.stop - maps.start)
            temporal, spatial = parts.reshape(2, *grid) / f32(N_MAPS * STAGES)
            channels |= {"temporal": temporal, "spatial": spatial}
        return Maps(self._master.copy(), channels)

    def for_display(self, channels: dict[str, Floats32]) -> dict[str, Floats32]:
        """About what the master map would be if it had only that channel or part."""
        weights = {"temporal": f32(1), "spatial": f32(self.settings.spatial_weight)}
        return {
            name: saturate(np.cbrt(weights[name] * values) if name in weights else values)
            for name, values in channels.items()
        }

    @classmethod
    def map_still(cls, picture: Picture) -> tuple[Maps, tuple[int, int]]:
        """A still has the spatial surprise of Gkioulekas et al. (2010)."""
        from surprisecli.models.still.surprise import spatial_surprise  # Clips do without OpenCV.

        master, channels = spatial_surprise(picture)
        return Maps(master, channels), (2 * master.shape[1], 2 * master.shape[0])
