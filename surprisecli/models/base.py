"""What every model of attention declares, and what it answers."""

import abc
from dataclasses import dataclass, field
from typing import ClassVar

from surprisecli.arrays import Floats32, Picture
from surprisecli.models.pictures import fit_frame
from surprisecli.models.video.change import ChangeRecipe
from surprisecli.models.video.channels import STATIC_CHANNELS
from surprisecli.models.video.front_end import FrontEnd, Observation
from surprisecli.models.video.settings import VideoSettings, grid_of


@dataclass(frozen=True)
class Maps:
    """A model's answer to one frame. Each map has a cell for 16x16 working pixels."""

    master: Floats32
    """From 0 to 1."""
    channels: dict[str, Floats32] = field(default_factory=dict)
    """The maps behind the master map, if the model has any and the settings ask for them."""


class Model(abc.ABC):
    """Turns pictures into maps. Callers ask it what it can do, and never go by its name.

    One instance follows one clip, which is displayed at `display_size` (width, height).
    """

    channels: ClassVar[tuple[str, ...]] = ()
    """The features whose maps make up the master map."""
    parts: ClassVar[tuple[str, ...]] = ()
    """Other maps that it gives among its channels, if the settings ask for channels."""
    change: ChangeRecipe | None = None
    """If it reads the 72 feature maps: how it wants those of flicker and motion made."""
    suits_stills: ClassVar[bool] = True
    """Whether it is offered for still images as well as for clips."""
    warm_up = 0.0
    """The seconds of a clip that it must see before its maps equal those of a whole run."""

    def __init__(self, display_size: tuple[int, int], settings: VideoSettings) -> None:
        self.display_size, self.settings = display_size, settings
        self.size = settings.working_size(*display_size)
        """The working (width, height)."""
        self.grid = grid_of(self.size)
        """The (rows, columns) of its maps."""

    @abc.abstractmethod
    def update(self, observation: Observation) -> Maps:
        """Take the next frame of the clip."""

    def for_display(self, channels: dict[str, Floats32]) -> dict[str, Floats32]:
        """Its channels and parts on a scale of about 0 to 1."""
        return channels

    @classmethod
    def map_still(cls, picture: Picture) -> tuple[Maps, tuple[int, int]]:
        """The maps of a still of any size, and the (width, height) at which the model saw it.

        Unless a model has a method of its own, it sees the still as the first frame of a clip.
        """
        model = cls((picture.shape[1], picture.shape[0]), VideoSettings())
        front_end = FrontEnd(model.size, [model.change])
        maps = model.update(front_end.observe(fit_frame(picture, model.size), 0.0))
        channels = {name: maps.channels[name] for name in STATIC_CHANNELS if name in cls.channels}
        return Maps(maps.master, channels), model.size
