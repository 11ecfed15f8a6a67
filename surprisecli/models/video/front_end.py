"""The work on a frame that all models share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.models.pictures import reuse_freed_memory
from surprisecli.models.video.change import Change, ChangeDetector, ChangeRecipe
from surprisecli.models.video.features import StaticFeatures


@dataclass(frozen=True)
class Observation:
    """One frame as the models see it."""

    time: float
    """In seconds."""
    picture: Picture
    """RGB, at the working size."""
    static: Floats32
    """The 42 feature maps of the frame alone. Empty if no model asked for features."""
    changes: Mapping[ChangeRecipe, Change]
    """The other 30, by each recipe that a model asked for."""

    def features(self, recipe: ChangeRecipe) -> Floats32:
        """(maps, rows, columns): all 72, or the first 42 until there is a frame "before"."""
        maps = self.changes[recipe].maps
        return self.static if maps is None else np.concatenate([self.static, maps])


class FrontEnd:
    """Turns frames of one working (width, height) into observations, for models with `recipes`."""

    def __init__(self, size: tuple[int, int], recipes: Iterable[ChangeRecipe | None]) -> None:
        reuse_freed_memory()
        self._detectors = {r: ChangeDetector(size, r) for r in recipes if r is not None}
        self._features = StaticFeatures(size) if self._detectors else None

    def observe(self, picture: Picture, time: float) -> Observation:
        """Take the next frame."""
        picture = np.require(picture, requirements=["C", "W", "E"])  # So kernels compile once.
        if self._features is None:
            return Observation(time, picture, np.empty(0, np.float32), {})
        static = self._features.update(picture)
        changes = {r: found.update(self._features, time) for r, found in self._detectors.items()}
        return Observation(time, picture, static, changes)
