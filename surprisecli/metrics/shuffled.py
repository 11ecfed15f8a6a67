"""Shuffled AUC, whose controls are gaze on other stimuli or at other times."""

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Floats64
from surprisecli.metrics.gaze import Controls, Gaze, Integers
from surprisecli.metrics.sampling import bilinear, share_below

_OTHER_TIMES = 1.0  # Seconds from the frame, or a quarter of the gaze's span if that is less.


class Shuffled:
    """Picks each frame's controls and ranks the gaze among them.

    The controls are people's gaze too, so leaving an observer out changes them. `shifts` tells by
    how much; without it, intervals would be too narrow for few stimuli.
    """

    def __init__(
        self,
        gaze: Gaze,
        shown: NDArray[np.bool_],
        groups: Integers,
        others: Controls | None,
        models: int,
        random: np.random.Generator,
    ) -> None:
        self._random, self._times = random, None
        if others:
            self._places, self._owners = others.places, others.observer
        else:
            order = np.argsort(gaze.time, kind="stable")
            order = order[shown[order]]
            self._places, self._owners = gaze.places()[order], groups[order]
            self._times = gaze.time[order]
        self._pulls = np.zeros((models, len(others.observers) if others else groups.max() + 1))
        self._ranked = np.zeros(models)

    def pick(self, count: int, onsets: Floats64 | None) -> Integers:
        """Up to `count` controls for a frame with these onsets, or for a still."""
        total, times = len(self._places), self._times
        if times is None:
            return np.arange(min(count, total)) + self._random.integers(max(total - count, 0) + 1)
        if onsets is None:
            return np.arange(0)
        # Every frame leaves out equally many neighbors, around the clip's ends if need be. Gaze and
        # controls then weigh all times alike, and a fixed map scores 0.5.
        near = int(total * _OTHER_TIMES / max(times[-1] - times[0], 4 * _OTHER_TIMES))
        first, last = times.searchsorted(onsets[0]), times.searchsorted(onsets[-1], "right")
        rest = total - (last - first) - 2 * near
        picks = np.arange(rest) if rest <= count else self._random.integers(rest, size=count)
        return (picks + last + near) % total

    def rank(
        self, model: int, grid: Floats32, values: NDArray[np.float32], picks: Integers
    ) -> Floats64:
        """For each of a map's values at the gaze, the share of the picked controls below it."""
        controls = bilinear(grid, self._places.take(picks, axis=0))
        beaten = share_below(controls, values)
        pulls = (beaten - beaten.mean()) * (len(values) / len(picks))
        np.add.at(self._pulls[model], self._owners[picks], pulls)
        self._ranked[model] += len(values)
        return share_below(values, controls)

    def shifts(self) -> Floats64:
        """(owners, models): the change in the score if an owner's gaze were not in the controls."""
        rest = 1 - np.bincount(self._owners, minlength=self._pulls.shape[1]) / len(self._owners)
        return (self._pulls / np.where(rest, rest, 1)).T / np.maximum(self._ranked, 1)
