"""Scores on stimuli that the readout never saw, by the protocol of `surprise evaluate`."""

from collections.abc import Sequence

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.errors import InputError
from surprisecli.metrics.scorer import score_maps
from surprisecli.models.learned.model import Follower, probability_in_clip, probability_of_still
from surprisecli.models.learned.network import Readout, Weights
from training.data import Example
from training.fit import fit

METRICS = "auc", "sauc", "nss"
FOLDS = 4

_SAME_SCENE = 0.9  # The correlation of the first frames' brightness.


def folds_of(examples: Sequence[Example]) -> list[int]:
    """Deal the stimuli into folds. Copies of a scene, as at two resolutions, stay together."""
    with np.errstate(invalid="ignore"):  # A blank frame is like no other.
        lumas = [example.scene.mean(axis=2).ravel() for example in examples]
        alike = np.atleast_2d(np.corrcoef(lumas)) > _SAME_SCENE
    folds: list[int] = []
    for index in range(len(examples)):
        twins = np.flatnonzero(alike[index, :index])
        folds.append(folds[twins[0]] if len(twins) else index % FOLDS)
    return folds


def predict(example: Example, weights: Weights) -> Floats32:
    """The maps that the product would give with these weights."""
    cues = example.cues
    if example.is_still:
        return probability_of_still(cues[0].astype(np.float32), weights)
    readout, follower, maps = Readout(cues.shape[2:], weights), Follower(cues.shape[2:]), []
    numbers = {time: number for number, time in enumerate(example.analysed)}
    for time in example.frames:
        if (number := numbers.get(time)) is not None:
            planes, flow = (values[number].astype(np.float32) for values in (cues, example.flow))
            follower.answer(probability_in_clip(planes, readout), flow, time)
        maps.append(follower(time))
    return np.array(maps)


def score(example: Example, maps: Floats32, examples: Sequence[Example]) -> list[float]:
    """The `METRICS`. Shuffled AUC takes its controls from the rest of the stimulus's folder."""
    others = [e.gaze for e in examples if e.folder == example.folder and e is not example]
    times = None if example.is_still else example.frames
    scores = score_maps({"gaze": maps}, example.gaze, times=times, others=others)
    return [float(scores.metrics[name].whole[0]) for name in METRICS]


def cross_validate(examples: Sequence[Example], seed: int, steps: int) -> list[Floats32]:
    """Each stimulus's maps, from a readout that was trained without its fold."""
    folds, maps = folds_of(examples), []
    trained: dict[tuple[int, str], Weights] = {}
    for example, fold in zip(examples, folds, strict=True):
        if (fold, example.kind) not in trained:
            rest = [other for other, own in zip(examples, folds, strict=True) if own != fold]
            if all(other.kind != example.kind for other in rest):
                raise InputError(f"{example.path}: no other {example.kind} to learn from; add some")
            trained[fold, example.kind] = fit(rest, example.kind, seed, steps=steps)
        maps.append(predict(example, trained[fold, example.kind]))
    return maps
