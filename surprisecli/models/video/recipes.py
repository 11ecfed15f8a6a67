"""The constants that tell the default model from the paper's."""

import dataclasses
from typing import NamedTuple

from surprisecli.beliefs.cascade import STAGES, TIME_CONSTANT
from surprisecli.models.video.change import ChangeRecipe
from surprisecli.models.video.channels import CHANNELS
from surprisecli.models.video.settings import VideoSettings


class Recipe(NamedTuple):
    """All that tells the two models apart. The defaults are the paper's; docs/model.md has why."""

    change: ChangeRecipe = ChangeRecipe()
    gains: tuple[float, ...] = (1, 1, 1 / 4, 1, 1)
    """From each channel's features to firing rates."""
    stage_ratio: float = 1
    """Each stage's time constant over that of the stage before."""
    present: bool = False
    """Whether every stage measures the present feature, against the present neighborhood."""
    inhibition: float = 0
    """Motion in each direction loses this multiple of its neighborhood's root mean square."""
    habituation: float = 0
    """Surprise is divided by 1 plus this multiple of its recent mean at the same place."""
    blur: float = 0
    """A sigma in cells, before the sigmoid."""
    half_saturation: float = 0.5
    """The mean surprise of the 72 maps at which the sigmoid gives one half."""
    afterglow: float = 0
    """The share of the map that lingers and spreads around where it was high."""
    leak: float = 0.075

    def complete(self, settings: VideoSettings) -> VideoSettings:
        """The user's settings, with this recipe's value for each that is not given."""
        times = settings.time_constants or [TIME_CONSTANT]
        if len(times) == 1:
            times = [times[0] * self.stage_ratio**n for n in range(settings.stages or STAGES)]
        compensated = settings.camera_compensation
        return dataclasses.replace(
            settings,
            stages=len(times),
            time_constants=times,
            leak=self.leak if settings.leak is None else settings.leak,
            channel_weights=dict.fromkeys(CHANNELS, 1.0) | dict(settings.channel_weights),
            camera_compensation=self.change.compensated if compensated is None else compensated,
        )


PAPER = Recipe()
DEFAULT = Recipe(
    change=ChangeRecipe(band_pass=True, compensated=True),
    gains=(1, 1, 1 / 4, 1, 300),
    stage_ratio=1.5,
    present=True,
    inhibition=1.5,
    habituation=1.5,
    blur=1.3,
    half_saturation=0.53,
    afterglow=0.18,
    leak=0.01,
)
