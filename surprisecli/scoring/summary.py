"""From the scores of each stimulus to the result: means, intervals, tests and comparisons."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from surprisecli.errors import InputError
from surprisecli.scoring.gaze import DISC_DEGREES, Floats
from surprisecli.scoring.intervals import CONFIDENCE, Estimate, holm, jackknife, mean, means_without
from surprisecli.scoring.scores import BINS, DRAWS, METRICS, Scores, kl_draws

Json = dict[str, Any]

_ENOUGH_STIMULI = 5


def summarize(scores: Mapping[str, Scores], *, resample: str | None = None) -> Json:
    """The result that `evaluate --json` prints, from the scores of each named stimulus.

    Intervals come from resampling "stimuli" or "observers". The default is stimuli, unless there
    are under five and the observers are more. What is not defined is None.
    """
    stimuli = list(scores.values())
    if len({(s.models, tuple(s.metrics)) for s in stimuli}) != 1:
        raise InputError("give the scores of the same models, on clips alone or on stills alone")
    models, metrics = stimuli[0].models, list(stimuli[0].metrics)
    observers: Counter[str] = Counter()
    for stimulus in stimuli:
        observers.update(stimulus.observers)
    unit = resampling_unit(resample, len(stimuli), len(observers))
    values = {m: np.array([s.metrics[m].whole for s in stimuli]) for m in metrics}
    without = {m: _without(unit, stimuli, m, values[m], list(observers)) for m in metrics}
    overall = _by_model(models, {m: jackknife(mean(values[m]), without[m]) for m in metrics})
    _add_uncorrected(overall, stimuli)
    return {
        "n_stimuli": len(stimuli),
        "n_saccades": observers.total(),
        "n_observers": len(observers),
        "models": overall,
        "comparisons": [
            row for m in metrics for row in _compare(models, m, mean(values[m]), without[m])
        ],
        "stimuli": [_stimulus(name, stimulus) for name, stimulus in scores.items()],
        "observers": _observers(stimuli, observers),
        "histograms": _histograms(stimuli),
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


def _without(
    unit: str, stimuli: Sequence[Scores], metric: str, values: Floats, observers: list[str]
) -> Floats:
    """The mean over stimuli without each unit in turn, as (units, models)."""
    if unit == "stimuli":
        return means_without(values)
    if unit != "observers":
        return stimuli[0].metrics[metric].without
    place = {name: row for row, name in enumerate(observers)}
    sums = np.tile(np.nansum(values, axis=0), (len(observers), 1))
    counts = np.tile(np.count_nonzero(~np.isnan(values), axis=0), (len(observers), 1))
    for stimulus, whole in zip(stimuli, values, strict=True):
        rows = [place[name] for name in stimulus.observers]
        rest = stimulus.metrics[metric].without if rows[1:] else np.full_like(whole, np.nan)
        sums[rows] += np.nan_to_num(rest) - np.nan_to_num(whole)
        counts[rows] -= np.isnan(rest) & ~np.isnan(whole)
    return sums / np.where(counts, counts, np.nan)


def _numbers(values: Floats) -> list[float | None]:
    return [float(f"{v:.7g}") + 0.0 if math.isfinite(v) else None for v in values.tolist()]


def _rows(columns: Mapping[str, Floats]) -> list[Json]:
    lists = map(_numbers, columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def _by_model(models: Sequence[str], estimates: Mapping[str, Estimate]) -> dict[str, Json]:
    """Each model's metrics, with their intervals and their tests against chance."""
    result: dict[str, Json] = {model: {} for model in models}
    for name, estimate in estimates.items():
        metric = METRICS[name]
        ends = np.clip([estimate.value, *estimate.interval()], metric.least, metric.most)
        columns = dict(zip(("value", "low", "high"), ends, strict=True))
        if (chance := metric.chance) is not None:
            columns["chance"] = np.full(len(models), chance)
            columns |= {"t": estimate.t(chance), "df": estimate.df, "p": estimate.p_above(chance)}
        for model, row in zip(models, _rows(columns), strict=True):
            result[model][name] = row
    return result


def _add_uncorrected(models: dict[str, Json], stimuli: Sequence[Scores]) -> None:
    raw = np.mean([kl_draws(s.human, s.random).mean(axis=1) for s in stimuli], axis=0)
    for metrics, value in zip(models.values(), _numbers(raw), strict=True):
        metrics["kl"]["uncorrected"] = value


def _compare(models: Sequence[str], metric: str, values: Floats, without: Floats) -> list[Json]:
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
    estimates = {metric: jackknife(m.whole, m.without) for metric, m in scores.metrics.items()}
    models = _by_model(scores.models, estimates)
    _add_uncorrected(models, [scores])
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
        "models": models,
    }


def _observers(stimuli: Sequence[Scores], counts: Mapping[str, int]) -> list[Json]:
    """Each observer's means over stimuli, with intervals from resampling those."""
    own = defaultdict(list)
    for stimulus in stimuli:
        lone = len(stimulus.observers) == 1
        table = np.stack([m.whole[None] if lone else m.alone for m in stimulus.metrics.values()], 1)
        for name, row in zip(stimulus.observers, table, strict=True):
            own[name].append(row)
    result = []
    for name, rows in own.items():
        values = np.array(rows)
        estimates = map(Estimate, *jackknife(mean(values), means_without(values)))
        models = _by_model(stimuli[0].models, dict(zip(stimuli[0].metrics, estimates, strict=True)))
        result.append(
            {"name": name, "n_saccades": counts[name], "n_stimuli": len(rows), "models": models}
        )
    return result


def _histograms(stimuli: Sequence[Scores]) -> dict[str, Json]:
    """The paper's own figures: all saccades pooled, and the spread over the random draws."""
    human = np.sum([s.human for s in stimuli], axis=0)
    random = np.sum([s.random for s in stimuli], axis=0)
    draws = kl_draws(human, random)
    rows = _rows({"kl": draws.mean(axis=1), "sd": draws.std(axis=1, ddof=1)})
    return {
        model: {"human": human[m].tolist(), "random": _numbers(random[m].mean(axis=0)), **rows[m]}
        for m, model in enumerate(stimuli[0].models)
    }


def _disc(stimuli: Sequence[Scores]) -> str:
    rules = {True: f"{DISC_DEGREES} degrees across", False: "a tenth of the width in radius"}
    return " or ".join(dict.fromkeys(rules[bool(s.gaze.px_per_degree)] for s in stimuli))
