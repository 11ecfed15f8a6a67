"""The beliefs about all 72 feature maps of a clip, and about their neighborhoods."""

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.beliefs.cascade import GammaCascade
from surprisecli.models.gaussians import SeparableSum, gaussian_rows
from surprisecli.models.video.camera import STILL
from surprisecli.models.video.cascade import FLOOR, follow_camera, to_rates, update_cascade
from surprisecli.models.video.change import Change
from surprisecli.models.video.channels import CHANNEL_MAPS, CHANNEL_SIZES, N_MAPS, N_STATIC_MAPS
from surprisecli.models.video.recipes import Recipe
from surprisecli.models.video.settings import VideoSettings

f32 = np.float32

_WIDE, _NARROW = 20, 3  # The neighborhood's two sigmas, in cells.


class FeatureBeliefs:
    """A cascade for each cell of each map, under a recipe and the settings that it completed."""

    def __init__(self, grid: tuple[int, int], recipe: Recipe, settings: VideoSettings) -> None:
        self._recipe, self._settings = recipe, settings
        self._cascade = GammaCascade(time_constants=settings.time_constants or ())
        times = self._cascade.time_constants
        self.memory = float(2 * times.sum() + 4 * times.max())
        """The seconds after which the beliefs hardly depend on how they started."""
        wide, narrow = ([gaussian_rows(range(n), s, n) for n in grid] for s in (_WIDE, _NARROW))
        self._neighborhood = SeparableSum([(wide[0], wide[1]), (-narrow[0], narrow[1])])
        self._normalizer = 1 / self._neighborhood.by_cell(np.ones((*grid, 1), f32))
        self._gains = np.repeat(recipe.gains, CHANNEL_SIZES).astype(f32)
        self._rates = np.full((*grid, N_MAPS), FLOOR, f32)
        self._means = np.full((grid[0], len(times), grid[1], N_MAPS), FLOOR, f32)
        self._around_means = self._means[:0] if recipe.present else self._means.copy()
        self._spare = np.empty_like(self._means)
        self._started = N_MAPS if settings.prior == "black" else 0  # The maps that hold beliefs.

    def update(self, static: Floats32, change: Change, dt: float) -> Floats32:
        """Learn from a frame's feature maps, and give the `sums` of `update_cascade`."""
        rates = self._to_rates(static, change.maps)
        around = self._around(rates - f32(FLOOR))
        around += f32(FLOOR)
        self._prepare(change, around)
        rows, stages, columns, _ = self._means.shape
        sums = np.zeros((1 + 2 * self._settings.channels, rows, columns, len(CHANNEL_MAPS)), f32)
        update_cascade(
            rates.reshape(rows, -1),
            around.reshape(rows, -1),
            self._means.reshape(rows, stages, -1),
            self._around_means.reshape(-1, stages, columns * N_MAPS),
            self._cascade.learning_rates(dt).astype(f32),
            f32(self._settings.spatial_weight),
            sums,
        )
        return sums

    def _to_rates(self, static: Floats32, changing: Floats32 | None) -> Floats32:
        """What the first stage observes, as (rows, columns, 72)."""
        rates, flat = self._rates, self._rates.reshape(-1, N_MAPS)
        to_rates(static.reshape(len(static), -1), self._gains, 0, flat)
        if changing is None:
            rates[..., N_STATIC_MAPS:] = FLOOR
            return rates
        to_rates(changing.reshape(len(changing), -1), self._gains, N_STATIC_MAPS, flat)
        if inhibition := f32(self._recipe.inhibition):
            motion = rates[..., CHANNEL_MAPS["motion"]]
            common = np.sqrt(abs(self._around(np.square(motion - f32(FLOOR)))))
            np.maximum(motion - inhibition * common, f32(FLOOR), out=motion)
        return rates

    def _around(self, values: Floats32) -> Floats32:
        """The mean of (rows, columns, maps) over each cell's neighborhood."""
        around = self._neighborhood.by_cell(values)
        around *= self._normalizer
        return around

    def _prepare(self, change: Change, around: Floats32) -> None:
        """Bring the beliefs to where they apply in this frame, and start those that are new."""
        count = N_STATIC_MAPS if change.maps is None else N_MAPS
        if change.cut:  # Nothing is known of where things are. The next frame starts anew.
            self._means[:] = self._means.mean(axis=(0, 2), keepdims=True, dtype=np.float64)
            self._means[..., count:], self._started = FLOOR, 0
            return
        if change.camera is not STILL and self._started:
            follow_camera(self._means, self._rates, change.camera, change.bounds, self._spare)
            self._means, self._spare = self._spare, self._means
        if self._started < count:
            new = slice(self._started, count)
            self._means[..., new] = self._rates[:, None, :, new]
            if not self._recipe.present:
                self._around_means[..., new] = around[:, None, :, new]
            # Beliefs that follow the camera start again and again until its motion is known.
            self._started = 0 if self._settings.camera_compensation and count < N_MAPS else count
