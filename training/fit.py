"""Fits the readout by the likelihood of gaze."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from surprisecli.models.learned.network import Weights
from training.data import Example
from training.network import Network

NETWORKS = 2
STEPS = 800
BATCH = 14
LEARNING_RATE = 0.01

_Batch = tuple[torch.Tensor, torch.Tensor]
_SAMPLE_BATCHES = 22  # For the mean and the deviation of each plane.
_DELAY, _WINDOW = 0.06, 0.18  # Seconds: the mean and sigma of the gaze that a frame answers for.


class Recipe(NamedTuple):
    """How one set of weights is trained."""

    still_share: float
    """Of a batch, if there are both clips and stills."""
    cue_dropout: float
    weight_decay: float


RECIPES = {"clip": Recipe(0.2, 0.25, 1.5), "still": Recipe(1, 0.1, 0.5)}
"""Clips show few scenes, so their weights are held back more, and learn from stills too."""


class _Sampler:
    """Draws frames with their gaze. Each stimulus of a kind counts equally, however long."""

    def __init__(self, examples: Sequence[Example], still_share: float) -> None:
        self._examples = examples
        stills = np.array([example.is_still for example in examples])
        shares = np.where(stills, still_share, 1 - still_share) / np.bincount(stills)[1 * stills]
        self._ends = np.cumsum(shares / shares.sum())

    def batch(self, random: np.random.Generator) -> _Batch:
        """Cues and gaze densities, from stimuli spread evenly over the list."""
        spots = (np.arange(BATCH) + random.random(BATCH)) / BATCH
        pairs = [_draw(self._examples[i], random) for i in self._ends[:-1].searchsorted(spots)]
        # Upright and wide pictures have different grids, so a batch keeps to one.
        shape = pairs[random.integers(BATCH)][1].shape
        pairs = [pair for pair in pairs if pair[1].shape == shape]
        cues, densities = (torch.from_numpy(np.array(part)) for part in zip(*pairs, strict=True))
        return cues.float(), densities.float()


def _draw(example: Example, random: np.random.Generator) -> tuple[NDArray, NDArray]:
    """The cues at a random point of gaze, and the density of the gaze around that time."""
    times = example.gaze.time
    index = max(example.analysed.searchsorted(random.choice(times), "right") - 1, 0)
    lags = (times - example.analysed[index] - _DELAY) / _WINDOW
    near = np.abs(lags) < np.abs(lags).min() + 3
    cues, (x, y) = example.cues[index], example.gaze.places()[near].T
    weights = np.exp((np.min(lags**2) - lags[near] ** 2) / 2)
    return cues, _shares(y, cues.shape[1]).T * (weights / weights.sum()) @ _shares(x, cues.shape[2])


def _shares(places: NDArray, cells: int) -> NDArray:
    """(places, cells): each place split between its two nearest cells."""
    centers = np.clip(places * cells - 0.5, 0, cells - 1)
    return np.maximum(1 - np.abs(centers[:, None] - np.arange(cells)), 0)


def fit(examples: Sequence[Example], kind: str, seed: int, *, steps: int = STEPS) -> Weights:
    """Train the networks for one of the `RECIPES`, each from its own random start."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    recipe, random = RECIPES[kind], np.random.default_rng(seed)
    sampler = _Sampler([e for e in examples if e.is_still or kind == "clip"], recipe.still_share)
    sample = torch.cat([sampler.batch(random)[0].flatten(2) for _ in range(_SAMPLE_BATCHES)])
    deviation, mean = torch.std_mean(sample, dim=(0, 2))
    deviation = torch.where(deviation > 1e-3, deviation, 1)
    members = []
    for _ in range(NETWORKS):
        network = Network(mean, deviation, recipe.cue_dropout)
        _train(network, (sampler.batch(random) for _ in range(steps)), steps, recipe.weight_decay)
        members.append(network.export())
    return {name: np.concatenate([member[name] for member in members]) for name in members[0]}


def _train(network: Network, batches: Iterable[_Batch], steps: int, weight_decay: float) -> None:
    decaying = [value for value in network.parameters() if value is not network.prior]
    groups = [{"params": decaying}, {"params": [network.prior], "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, weight_decay=weight_decay, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    for step, (cues, densities) in enumerate(batches):
        if step % 2:
            cues, densities = cues.flip(-1), densities.flip(-1)
        loss = -(network(cues) * densities).sum() / len(cues)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
