"""From the scores of each stimulus to the result: means, intervals, tests and comparisons."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from surprisecli.arrays import Floats64
from surprisecli.errors import InputError
from surprisecli.metrics.gaze import DISC_DEGREES
from surprisecli.metrics.intervals import CONFIDENCE, holm, jackknife, mean, means_without
from surprisecli.metrics.scores import (
    BINS,
    DRAWS,
    METRICS,
    Counts,
    Scores,
    kl_draws,
    pool,
    pooled_kl,
)

Json = dict[str, Any]
Resampled = tuple[Floats64, Floats64]
"""Each model's value, and the same without each unit in turn."""

_ENOUGH_STIMULI = 5


def summarize(scores: Mapping[str, Scores], *, resample: str | None = None) -> Json:
    """The result that `evaluate --json` prints, from the scores of each named stimulus.

    KL pools all points, as in the paper; the other metrics are means over stimuli.
    Intervals come from resampling "stimuli" or "observers". The default is stimuli, unless there
    are under five and the observers are more. What is not defined is None.
    """
    stimuli = list(scores.values())
    if len({(s.models, tuple(s.metrics)) for s in stimuli}) != 1:
        raise InputError("give the scores of the same models, on clips alone or on stills alone")
    models = stimuli[0].models
    observers: Counter[str] = Counter()
    for stimulus in stimuli:
        observers.update(stimulus.observers)
    unit = resampling_unit(resample, len(stimuli), len(observers))
    parts = _histograms_by(unit, stimuli)
    found = {"kl": pooled_kl(parts)}
    found |= {name: _mean_by(unit, stimuli, name, list(observers)) for name in stimuli[0].metrics}
    return {
        "n_stimuli": len(stimuli),
        "n_saccades": observers.total(),
        "n_observers": len(observers),
        "models": _by_model(models, found),
        "comparisons": [row for name in found for row in _compare(models, name, *found[name])],
        "stimuli": [_stimulus(name, stimulus) for name, stimulus in scores.items()],
        "observers": _observers(stimuli, observers),
        "histograms": _histograms(models, pool(parts)),
        "settings": {
            "resample": unit,
            "confidence": CONFIDENCE,
            "bins": BINS,
            "draws": DRAWS,
            "disc": _disc(stimuli),
        },
    }


def resampling_unit(asked: str | None, stimuli: int, observers: int) -> str:
    """What to resample, given how many there are of each."""
    counts = {"stimuli": stimuli, "observers": observers}
    if asked is None:
        if stimuli == observers == 1:
            return "parts of the recording"
        return "stimuli" if stimuli >= min(_ENOUGH_STIMULI, observers) else "observers"
    if counts.get(asked, 0) < 2:
        raise InputError(
            f"resampling {asked} needs two or more (stimuli: {stimuli}, observers: {observers}); "
            "leave --resample out"
        )
    return asked


def _histograms_by(unit: str, stimuli: Sequence[Scores]) -> Sequence[Counts]:
    """The histograms of each unit."""
    if unit == "stimuli":
        return [pool(stimulus.histograms) for stimulus in stimuli]
    if unit == "observers":
        return [pool(parts) for parts in _observer_histograms(stimuli).values()]
    return list(stimuli[0].histograms)


def _observer_histograms(stimuli: Sequence[Scores]) -> dict[str, list[Counts]]:
    """Each observer's histograms on each stimulus."""
    own = defaultdict(list)
    for stimulus in stimuli:
        groups = stimulus.histograms if len(stimulus.observers) > 1 else [pool(stimulus.histograms)]
        for name, counts in zip(stimulus.observers, groups, strict=True):
            own[name].append(counts)
    return own


def _mean_by(unit: str, stimuli: Sequence[Scores], metric: str, observers: list[str]) -> Resampled:
    """A metric's mean over stimuli."""
    values = np.array([stimulus.metrics[metric].whole for stimulus in stimuli])
    if unit == "stimuli":
        return mean(values), means_without(values)
    if unit != "observers":
        return values[0], stimuli[0].metrics[metric].without
    place = {name: row for row, name in enumerate(observers)}
    sums = np.tile(np.nansum(values, axis=0), (len(observers), 1))
    counts = np.tile(np.count_nonzero(~np.isnan(values), axis=0), (len(observers), 1))
    for stimulus, whole in zip(stimuli, values, strict=True):
        rows = [place[name] for name in stimulus.observers]
        rest = stimulus.metrics[metric].without if rows[1:] else np.full_like(whole, np.nan)
        sums[rows] += np.nan_to_num(rest) - np.nan_to_num(whole)
        counts[rows] -= np.isnan(rest) & ~np.isnan(whole)
        if metric == "sauc":
            known = [row for row, name in enumerate(stimulus.control_observers) if name in place]
            rows = [place[stimulus.control_observers[row]] for row in known]
            sums[rows] += stimulus.control_shifts[known]
    return mean(values), sums / np.where(counts, counts, np.nan)


def _numbers(values: Floats64) -> list[float | None]:
    return [float(f"{v:.7g}") + 0.0 if math.isfinite(v) else None for v in values.tolist()]


def _rows(columns: Mapping[str, Floats64]) -> list[Json]:
    lists = map(_numbers, columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def _by_model(models: Sequence[str], found: Mapping[str, Resampled]) -> dict[str, Json]:
    """Each model's metrics, with their intervals and their tests against chance."""
    result: dict[str, Json] = {model: {} for model in models}
    for name, resampled in found.items():
        metric, estimate = METRICS[name], jackknife(*resampled)
        ends = np.clip([estimate.value, *estimate.interval()], metric.least, metric.most)
        columns = dict(zip(("value", "low", "high"), ends, strict=True))
        if (chance := metric.chance) is not None:
            columns["chance"] = np.full(len(models), chance)
            columns |= {"t": estimate.t(chance), "df": estimate.df, "p": estimate.p_above(chance)}
        for model, row in zip(models, _rows(columns), strict=True):
            result[model][name] = row
    return result


def _compare(models: Sequence[str], metric: str, values: Floats64, without: Floats64) -> list[Json]:
    """Each pair's difference, from the same resampling for both."""
    a, b = np.triu_indices(len(models), 1)
    estimate = jackknife(values[a] - values[b], without[:, a] - without[:, b])
    (low, high), p = estimate.interval(), estimate.p_nonzero()
    columns = {"value": estimate.value, "low": low, "high": high, "t": estimate.t()}
    rows = _rows(columns | {"df": estimate.df, "p": p, "p_holm": holm(p)})
    return [
        {"metric": metric, "a": models[first], "b": models[second], **row}
        for first, second, row in zip(a.tolist(), b.tolist(), rows, strict=True)
        if row["value"] is not None
    ]


def _stimulus(name: str, scores: Scores) -> Json:
    found = {"kl": pooled_kl(scores.histograms)}
    found |= {metric: (m.whole, m.without) for metric, m in scores.metrics.items()}
    return {
        "name": name,
        "size": list(scores.gaze.size),
        "n_saccades": len(scores.gaze),
        "n_observers": len(scores.observers),
        "n_frames": scores.frames,
        "frames_without_gaze": scores.frames - scores.frames_with_gaze,
        "flat_frames": scores.flat_frames,
        "disc_radius": round(scores.gaze.radius, 2),
        "px_per_degree": scores.gaze.px_per_degree,
        "models": _by_model(scores.models, found),
    }


def _observers(stimuli: Sequence[Scores], counts: Mapping[str, int]) -> list[Json]:
    """Each observer's scores, with intervals from resampling the stimuli."""
    own = defaultdict(list)
    for stimulus in stimuli:
        lone = len(stimulus.observers) == 1
        table = np.stack([m.whole[None] if lone else m.alone for m in stimulus.metrics.values()], 1)
        for name, row in zip(stimulus.observers, table, strict=True):
            own[name].append(row)
    result, histograms = [], _observer_histograms(stimuli)
    for name, rows in own.items():
        found = {"kl": pooled_kl(histograms[name])}
        for metric, values in zip(stimuli[0].metrics, np.stack(rows, 1), strict=True):
            found[metric] = mean(values), means_without(values)
        models = _by_model(stimuli[0].models, found)
        result.append(
            {"name": name, "n_saccades": counts[name], "n_stimuli": len(rows), "models": models}
        )
    return result


def _histograms(models: Sequence[str], counts: Counts) -> dict[str, Json]:
    """The paper's own figures: KL with its bias, and its spread over the random draws."""
    draws = kl_draws(counts)
    rows = _rows({"kl": draws.mean(axis=1), "sd": draws.std(axis=1, ddof=1)})
    return {
        model: {"human": own[0].tolist(), "random": _numbers(own[1:].mean(axis=0)), **row}
        for model, own, row in zip(models, counts, rows, strict=True)
    }


def _disc(stimuli: Sequence[Scores]) -> str:
    rules = {True: f"{DISC_DEGREES} degrees across", False: "a tenth of the width in radius"}
    return " or ".join(dict.fromkeys(rules[bool(s.gaze.px_per_degree)] for s in stimuli))
