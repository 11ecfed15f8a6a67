"""Frames in, maps out: the video models for a camera, a notebook or a file."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from surprisecli.errors import CallError, InputError
from surprisecli.models.pictures import checked_picture
from surprisecli.models.video.baselines import CenterModel, EntropyModel, SaliencyModel
from surprisecli.models.video.features import FeatureExtractor
from surprisecli.models.video.maps import Floats, Maps, Model, Observation
from surprisecli.models.video.settings import CELL, VideoSettings
from surprisecli.models.video.surprise import SurpriseModel


def _gaze_model(grid: tuple[int, int], settings: VideoSettings) -> Model:
    from surprisecli.models.gaze.model import GazeModel  # The others need not wait for OpenCV.

    return GazeModel(grid, settings)


_MODELS: dict[str, Callable[[tuple[int, int], VideoSettings], Model]] = {
    "surprise": SurpriseModel,
    "saliency": SaliencyModel,
    "entropy": EntropyModel,
    "center": CenterModel,
    "gaze": _gaze_model,
}
_DEFAULTS = VideoSettings()


class Engine:
    """Several models on one set of features.

    The two steps share no state, so one thread can observe a frame while another responds to the
    one before.
    """

    def __init__(
        self, models: Sequence[str], size: tuple[int, int], settings: VideoSettings
    ) -> None:
        if unknown := [name for name in models if name not in _MODELS]:
            raise CallError(f"there is no model {unknown[0]!r}; choose from {', '.join(_MODELS)}")
        self.size = size
        """The working (width, height)."""
        self._grid = size[1] // CELL, size[0] // CELL
        self._models = {name: _MODELS[name](self._grid, settings) for name in models}
        uses_features = any(model.uses_features for model in self._models.values())
        self._extractor = FeatureExtractor(*size) if uses_features else None

    def observe(self, picture: NDArray[np.uint8], time: float) -> Observation:
        """Find the features of the next frame, which is RGB at the working size."""
        # One layout, so kernels compile once.
        picture = np.require(picture, requirements=["C", "W"])
        if self._extractor is None:
            return Observation(time, picture, np.empty((0, *self._grid), np.float32))
        return Observation(time, picture, self._extractor.update(picture, time))

    def respond(self, observation: Observation) -> dict[str, Maps]:
        """Each model's maps for the next observation."""
        return {name: model.update(observation) for name, model in self._models.items()}


class VideoStream:
    """One model, fed one frame at a time.

    Example::

        stream = VideoStream()
        for time, frame in camera:
            master = stream.update(frame, time).master
    """

    def __init__(self, model: str = "surprise", settings: VideoSettings = _DEFAULTS) -> None:
        self._model, self._settings = model, settings
        self._engine: Engine | None = None
        self._time = -math.inf

    def update(self, frame: NDArray[np.uint8], time: float) -> Maps:
        """Give the maps of a uint8 frame, RGB or gray and of any size, shown at `time` seconds."""
        frame = checked_picture(frame)
        if not self._time < time < math.inf:
            raise InputError(f"the time is {time} after {self._time}; give rising times in seconds")
        self._time = time
        if self._engine is None:
            size = self._settings.working_size(frame.shape[1], frame.shape[0])
            self._engine = Engine([self._model], size, self._settings)
        observation = self._engine.observe(fit_frame(frame, self._engine.size), time)
        return self._engine.respond(observation)[self._model]


def fit_frame(frame: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    """An RGB or gray frame as RGB at this (width, height)."""
    if frame.shape == (size[1], size[0], 3):
        return frame
    import cv2  # Clips from files arrive at the working size, and need not wait for this import.

    # Bilinear steps of a half at most miss no pixel, and beat OpenCV's averaging on speed.
    fitted = frame
    while (now := fitted.shape[1::-1]) != size:
        step = [max(side // 2, goal) for side, goal in zip(now, size, strict=True)]
        fitted = np.asarray(cv2.resize(fitted, step, interpolation=cv2.INTER_LINEAR), np.uint8)
    return np.asarray(fitted if fitted.ndim == 3 else cv2.cvtColor(fitted, cv2.COLOR_GRAY2RGB))


def video_maps(
    frames: Iterable[NDArray[np.uint8]],
    times: Iterable[float],
    *,
    model: str = "surprise",
    settings: VideoSettings = _DEFAULTS,
) -> Floats:
    """The master maps of a whole clip, as (frames, rows, columns)."""
    stream = VideoStream(model, settings)
    pairs = zip(frames, times, strict=True)
    return np.array([stream.update(frame, time).master for frame, time in pairs], np.float32)
