"""From feature maps to the master map: the model of Itti and Baldi (2005), and our default."""

from typing import ClassVar

import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.beliefs.cascade import FRAME_SECONDS
from surprisecli.models.base import Maps, Model
from surprisecli.models.video.change import ChangeRecipe
from surprisecli.models.video.channels import CHANNEL_SIZES, CHANNELS, N_MAPS
from surprisecli.models.video.feature_beliefs import FeatureBeliefs
from surprisecli.models.video.front_end import Observation
from surprisecli.models.video.master_map import MasterMap
from surprisecli.models.video.recipes import DEFAULT, PAPER, Recipe
from surprisecli.models.video.settings import VideoSettings

f32 = np.float32

_LEAST_WARM_UP = 2.0


class PaperModel(Model):
    """Temporal and spatial surprise of 72 feature maps, at five time scales.

    For each map, cell and stage, with x what the stage observes, m its mean, n the mean of its
    neighborhood and D the `rate_surprise`::

        S = (D(m, x) + spatial_weight * D(n, x))^(1/3)

    The geometric mean of S over stages is averaged over the maps, saturated, and low-passed in
    time. The channels are that average over one channel's maps, and the parts are the means of
    D(m, x) ("temporal") and of D(n, x) ("spatial") over all maps and stages, in nats.
    """

    channels = CHANNELS
    parts = ("temporal", "spatial")
    suits_stills = False
    recipe: ClassVar[Recipe] = PAPER

    def __init__(self, display_size: tuple[int, int], settings: VideoSettings) -> None:
        super().__init__(display_size, settings := self.recipe.complete(settings))
        compensated = bool(settings.camera_compensation)
        self.change: ChangeRecipe = self.recipe.change._replace(compensated=compensated)
        self._beliefs = FeatureBeliefs(self.grid, self.recipe, settings)
        self._master = MasterMap(self.grid, self.recipe, settings)
        self.warm_up = max(_LEAST_WARM_UP, self._beliefs.memory + self._master.memory)
        weights = np.array([settings.channel_weights[name] for name in CHANNELS])
        self._weights = (weights / (weights @ CHANNEL_SIZES)).astype(f32)
        self._time: float | None = None

    def update(self, observation: Observation) -> Maps:
        """Learn from the next frame and give its surprise."""
        dt = FRAME_SECONDS if self._time is None else observation.time - self._time
        self._time, change = observation.time, observation.changes[self.change]
        by_channel, *parts = self._beliefs.update(observation.static, change, dt)
        master = self._master.update(np.einsum("yxc,c->yx", by_channel, self._weights), change, dt)
        channels = [by_channel[..., n] / f32(size) for n, size in enumerate(CHANNEL_SIZES)]
        channels += [part.sum(axis=2) / f32(N_MAPS * (self.settings.stages or 1)) for part in parts]
        return Maps(master, dict(zip(CHANNELS + self.parts, channels, strict=False)))

    def for_display(self, channels: dict[str, Floats32]) -> dict[str, Floats32]:
        """About what the master map would be if it had only that channel or part."""
        weights = {"temporal": f32(1), "spatial": f32(self.settings.spatial_weight)}
        return {
            name: self._master.drive(np.cbrt(weights[name] * values) if name in weights else values)
            for name, values in channels.items()
        }


class SurpriseModel(PaperModel):
    """The same model, set to keep up with what moves and to discount the camera's motion."""

    suits_stills = True
    recipe = DEFAULT

    @classmethod
    def map_still(cls, picture: Picture) -> tuple[Maps, tuple[int, int]]:
        """A still has the spatial surprise of Gkioulekas et al. (2010)."""
        from surprisecli.models.still.surprise import spatial_surprise  # Clips do without OpenCV.

        master, channels = spatial_surprise(picture)
        return Maps(master, channels), (2 * master.shape[1], 2 * master.shape[0])
