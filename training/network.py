"""One network of the readout, in PyTorch, with the noise that keeps it from learning by heart."""

import numpy as np
import torch
from torch import Tensor, nn

from surprisecli.models.gaussians import blur_matrices
from surprisecli.models.learned.cues import GROUPS, IS_STILL, PLANES, POSITION
from surprisecli.models.learned.network import CONTEXTS, SMOOTHING, Weights

FIRST_UNITS, SECOND_UNITS = 32, 12
UNIT_DROPOUT = 0.1
CUE_SHIFT = 0.4
"""The sigma of a random offset to each whole plane, in its standard deviations."""

_PEAK_GAIN, _PRIOR_GAIN = 0.3, 3  # These only set how fast some weights learn.


class Network(nn.Module):
    """`mean` and `deviation` standardize each plane. `export` folds them into the weights."""

    def __init__(self, mean: Tensor, deviation: Tensor, cue_dropout: float) -> None:
        super().__init__()
        self.scale, self.shift = 1 / deviation, -mean / deviation
        self.cue_dropout = cue_dropout
        self.cues = nn.Linear(PLANES, FIRST_UNITS)
        self.cue_means = nn.Linear(PLANES, FIRST_UNITS, bias=False)
        self.mix = nn.Linear(FIRST_UNITS, 3 * SECOND_UNITS, bias=False)
        self.summary = nn.Linear(2 * FIRST_UNITS, SECOND_UNITS, bias=False)
        self.taps = nn.Conv2d(SECOND_UNITS, SECOND_UNITS, 5, padding=2, groups=SECOND_UNITS)
        self.out = nn.Linear(SECOND_UNITS, 1, bias=False)
        self.prior = nn.Parameter(torch.zeros(2, 3))
        with torch.no_grad():
            self.cue_means.weight *= 0.1
            self.taps.weight *= 0.3
            self.taps.weight[:, 0, 2, 2] += 0.5

    def forward(self, cues: Tensor) -> Tensor:
        """The log-probability of each cell, from (pictures, PLANES, rows, columns)."""
        count, grid, flat = len(cues), tuple(cues.shape[2:]), cues.flatten(2)
        scale, shift = self.scale.expand(count, -1), self.shift.expand(count, -1)
        units = nn.functional.dropout(
            torch.ones(count, 1, FIRST_UNITS), UNIT_DROPOUT, self.training
        )
        if self.training:
            kept = nn.functional.dropout(torch.ones(count, PLANES), self.cue_dropout)
            offsets = CUE_SHIFT * torch.randn(count, PLANES)
            kept[:, GROUPS["place"]] = 1
            offsets[:, GROUPS["place"]] = offsets[:, GROUPS["faces"]] = 0
            scale, shift = scale * kept, (shift + offsets) * kept

        bias = self.cues(shift) + self.cue_means(flat.mean(2) * scale + shift)
        first = torch.baddbmm(bias[..., None], self.cues.weight * scale[:, None], flat).relu()
        summary = self.summary(torch.cat([first.mean(2), _PEAK_GAIN * first.amax(2)], 1))
        local, *contexts = ((self.mix.weight * units) @ first).view(count, 3, -1, *grid).unbind(1)
        second = self.taps(local) + summary[..., None, None]
        for context, sigma in zip(contexts, CONTEXTS, strict=True):
            second = second + _blurred(context, sigma)
        logits = self.out.weight.expand(count, -1, -1) @ second.relu().flatten(2)
        prior = _PRIOR_GAIN * self.prior[flat[:, IS_STILL, 0].long()][:, None] @ flat[:, POSITION]
        logits = _blurred(logits.view(count, *grid), SMOOTHING).flatten(1) + prior[:, 0]
        return logits.log_softmax(1).view(count, *grid)

    @torch.no_grad()
    def export(self) -> Weights:
        """The weights as `Readout` takes them, for one network."""
        gains = torch.tensor([1, _PEAK_GAIN]).repeat_interleave(FIRST_UNITS)
        weights = {
            "cues": self.cues.weight * self.scale,
            "cue_means": self.cue_means.weight * self.scale,
            "first_bias": self.cues(self.shift) + self.cue_means(self.shift),
            "mix": self.mix.weight,
            "summary": self.summary.weight * gains,
            "taps": self.taps.weight[:, 0],
            "second_bias": self.taps.bias,
            "out": self.out.weight[0],
            "prior": _PRIOR_GAIN * self.prior,
        }
        return {name: np.array(value.detach().numpy()[None]) for name, value in weights.items()}


def _blurred(maps: Tensor, sigma: float) -> Tensor:
    down, across = map(torch.from_numpy, blur_matrices(maps.shape[-2:], sigma))
    return down @ maps @ across
