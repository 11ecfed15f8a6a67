"""Frames in, maps out: the video models for a camera, a notebook or a file."""

import math
from collections.abc import Sequence

from surprisecli.arrays import Picture
from surprisecli.models.base import Maps, Model
from surprisecli.models.catalog import model_class
from surprisecli.models.pictures import checked_picture, checked_time, display_size_of, fit_frame
from surprisecli.models.video.front_end import FrontEnd, Observation
from surprisecli.models.video.settings import DEFAULTS, VideoSettings


class Engine:
    """Several models on one set of features, for a clip displayed at (width, height).

    `observe` and `respond` share no state, so one thread can observe a frame while another
    responds to the one before.
    """

    def __init__(
        self, models: Sequence[str], display_size: tuple[int, int], settings: VideoSettings
    ) -> None:
        self.size = settings.working_size(*display_size)
        """The working (width, height)."""
        self.models: dict[str, Model] = {
            name: model_class(name)(display_size, settings) for name in models
        }
        self.warm_up = max((model.warm_up for model in self.models.values()), default=0.0)
        """The seconds that the slowest model needs."""
        self.observe = FrontEnd(self.size, [model.change for model in self.models.values()]).observe

    def respond(self, observation: Observation) -> dict[str, Maps]:
        """Each model's maps for the next observation."""
        return {name: model.update(observation) for name, model in self.models.items()}


class VideoStream:
    """One model, fed one frame at a time.

    Example::

        stream = VideoStream()
        for time, frame in camera:
            master = stream.update(frame, time).master
    """

    def __init__(self, model: str = "surprise", settings: VideoSettings = DEFAULTS) -> None:
        self._model, self._settings = model, settings
        self._engine: Engine | None = None
        self._time = -math.inf

    def update(self, frame: Picture, time: float) -> Maps:
        """Give the maps of a uint8 frame, RGB or gray and of any size, shown at `time` seconds."""
        self._engine = self._engine or Engine([self._model], display_size_of(frame), self._settings)
        picture = fit_frame(checked_picture(frame), self._engine.size)
        self._time = checked_time(time, after=self._time)
        maps = self._engine.respond(self._engine.observe(picture, time))[self._model]
        return maps if self._settings.channels else Maps(maps.master)
