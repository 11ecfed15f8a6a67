"""What surprise is compared with: the paper's two rivals, and a blob at the center."""

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Floats64
from surprisecli.jit import kernel, summing_kernel
from surprisecli.models.base import Maps, Model
from surprisecli.models.gaussians import SeparableSum, mean_matrix
from surprisecli.models.video.change import ChangeRecipe
from surprisecli.models.video.channels import CHANNEL_MAPS, CHANNELS
from surprisecli.models.video.front_end import Observation
from surprisecli.models.video.settings import CELL, VideoSettings
from surprisecli.vector_math import log

f32 = np.float32

_BINS = 64
_ROUNDS = 5
_EXCITATION, _INHIBITION = (0.02, 0.5), (0.25, 1.5)  # Sigma as a share of the width, and gain.
_GLOBAL_INHIBITION = f32(0.02)
_CENTER_SIGMA = 0.25  # Of the width and of the height.


class CenterModel(Model):
    """A fixed Gaussian at the center. It knows nothing of the picture, yet predicts gaze well."""

    def __init__(self, display_size: tuple[int, int], settings: VideoSettings) -> None:
        super().__init__(display_size, settings)
        y, x = (((np.arange(n) + 0.5) / n - 0.5) / _CENTER_SIGMA for n in self.grid)
        self._blob = np.exp(-(y[:, None] ** 2 + x**2) / 2).astype(f32)

    def update(self, observation: Observation) -> Maps:
        """The same map for every frame."""
        return Maps(self._blob.copy())


@summing_kernel
def _tile_entropy(rgb: NDArray[np.uint8], out: Floats32) -> None:
    rows, columns = out.shape
    slots = np.empty(columns * CELL, np.uint32)
    counts = np.empty(columns * _BINS, np.int32)
    for row in range(rows):
        for i in range(len(counts)):
            counts[i] = 0
        for y in range(row * CELL, (row + 1) * CELL):
            line = rgb[y]
            for x in range(len(slots)):
                total = np.uint16(line[3 * x] + line[3 * x + 1] + line[3 * x + 2])
                slots[x] = x // CELL * _BINS + np.uint16(total // np.uint16(3 * 256 // _BINS))
            for x in range(CELL):  # Tile by tile in turn, so no count waits for its last update.
                for column in range(columns):
                    counts[slots[column * CELL + x]] += 1
        for column in range(columns):
            nats, tile = f32(0), counts[column * _BINS :]
            for i in range(_BINS):
                share = f32(tile[i]) * f32(1 / CELL**2)
                nats -= share * log(max(share, f32(1 / CELL**2)))
            out[row, column] = min(nats * f32(1 / np.log(_BINS)), f32(1))


class EntropyModel(Model):
    """The Shannon entropy of the intensities in each cell, in 64 bins, over its maximum."""

    def update(self, observation: Observation) -> Maps:
        """The entropy of this frame alone."""
        entropy = np.empty(self.grid, f32)
        _tile_entropy(observation.picture.reshape(len(observation.picture), -1), entropy)
        return Maps(entropy)


@kernel
def _settle(maps: Floats32, peaks: Floats32, lateral: Floats32) -> None:
    """End a round of competition. The new maps replace their `lateral` input."""
    for index in range(len(maps)):
        old, new, inhibition = maps[index], lateral[index], _GLOBAL_INHIBITION * peaks[index]
        for i in range(len(new)):
            new[i] = max(old[i] + new[i] - inhibition, f32(0))


class SaliencyModel(Model):
    """Itti and Koch's saliency: the same feature maps, sharpened by competition within each.

    Competition has no natural scale, so each frame is divided by its maximum.
    """

    channels = CHANNELS
    change: ChangeRecipe = ChangeRecipe()
    warm_up = 2.0  # It needs the frame before, even at a low frame rate.

    def __init__(self, display_size: tuple[int, int], settings: VideoSettings) -> None:
        super().__init__(display_size, settings)

        def blur(sigma: float, gain: float) -> tuple[Floats64, Floats64]:
            down, across = (mean_matrix(n, sigma * self.grid[1]) for n in self.grid)
            return gain * down, across

        down, across = blur(*_INHIBITION)
        self._lateral = SeparableSum([blur(*_EXCITATION), (-down, across)])

    def _compete(self, maps: Floats32) -> Floats32:
        for _ in range(_ROUNDS):
            flat, maps = maps.reshape(len(maps), -1), self._lateral(maps)
            _settle(flat, flat.max(axis=1), maps.reshape(flat.shape))
        return maps

    def update(self, observation: Observation) -> Maps:
        """The saliency of this frame alone."""
        sharpened = self._compete(observation.features(self.change))
        sums = np.stack([sharpened[maps].sum(axis=0) for maps in CHANNEL_MAPS.values()])
        channels = self._compete(sums)
        total = channels.sum(axis=0)
        peak = max(total.max(), f32(1))  # Less than one gray level is rounding, not contrast.
        named = dict(zip(CHANNEL_MAPS, channels / peak, strict=True))
        return Maps(total / peak, named)
