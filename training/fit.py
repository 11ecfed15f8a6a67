"""Fits the readout by the likelihood of gaze."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from surprisecli.models.gaze.network import Weights
from training.data import Example
from training.network import Network

NETWORKS = 3
STEPS = 800
BATCH = 14
STILL_SHARE = 0.2
"""Of a batch, if there are both clips and stills."""
LEARNING_RATE, WEIGHT_DECAY = 0.01, 1.5

_DELAY, _WINDOW = 0.06, 0.18  # Seconds: the mean and sigma of the gaze that a glance answers for.


class _Sampler:
    """Draws glances with their gaze. Each stimulus of a kind counts equally, however long."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        stills = np.array([example.is_still for example in examples])
        shares = np.where(stills, STILL_SHARE, 1 - STILL_SHARE) / np.bincount(stills)[1 * stills]
        self._ends = np.cumsum(shares / shares.sum())

    def batch(self, random: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
        """Cues and gaze densities, from stimuli spread evenly over the list."""
        spots = (np.arange(BATCH) + random.random(BATCH)) / BATCH
        pairs = [_glance(self._examples[i], random) for i in self._ends[:-1].searchsorted(spots)]
        cues, densities = (torch.from_numpy(np.array(part)) for part in zip(*pairs, strict=True))
        return cues.float(), densities.float()


def _glance(example: Example, random: np.random.Generator) -> tuple[NDArray, NDArray]:
    """The cues at a random point of gaze, and the density of the gaze around that time."""
    times = example.gaze.time
    index = max(example.glances.searchsorted(random.choice(times), "right") - 1, 0)
    lags = (times - example.glances[index] - _DELAY) / _WINDOW
    near = np.abs(lags) < np.abs(lags).min() + 3
    cues, (x, y) = example.cues[index], example.gaze.places()[near].T
    weights = np.exp((np.min(lags**2) - lags[near] ** 2) / 2)
    return cues, _shares(y, cues.shape[1]).T * (weights / weights.sum()) @ _shares(x, cues.shape[2])


def _shares(places: NDArray, cells: int) -> NDArray:
    """(places, cells): each place split between its two nearest cells."""
    centers = np.clip(places * cells - 0.5, 0, cells - 1)
    return np.maximum(1 - np.abs(centers[:, None] - np.arange(cells)), 0)


def fit(examples: Sequence[Example], seed: int, *, steps: int = STEPS) -> Weights:
    """Train the networks, each from its own random start, and stack their weights."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    sampler, random = _Sampler(examples), np.random.default_rng(seed)
    sample = torch.cat([sampler.batch(random)[0] for _ in range(math.ceil(300 / BATCH))])
    deviation, mean = torch.std_mean(sample, dim=(0, 2, 3))
    deviation = torch.where(deviation > 1e-3, deviation, 1)
    members = [_train(Network(mean, deviation), sampler, random, steps) for _ in range(NETWORKS)]
    return {name: np.concatenate([member[name] for member in members]) for name in members[0]}


def _train(network: Network, sampler: _Sampler, random: np.random.Generator, steps: int) -> Weights:
    decaying = [value for value in network.parameters() if value is not network.prior]
    groups = [{"params": decaying}, {"params": [network.prior], "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    for step in range(steps):
        cues, densities = sampler.batch(random)
        if step % 2:
            cues, densities = cues.flip(-1), densities.flip(-1)
        loss = -(network(cues) * densities).sum() / len(cues)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
    return network.export()
