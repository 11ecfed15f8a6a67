"""Pictures of weighted SSIM: where the damage counts, and how scores agree with people."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.drawing.views import panels
from surprisecli.metrics.agreement import MIN_PAIRS, fit_logistic
from surprisecli.models.ssim.score import Quality
from surprisecli.models.ssim.similarity import MARGIN

_TITLES = {"ssim": "SSIM", "weighted_ssim": "weighted SSIM"}
_MARKERS = "os^Dv"
_MOST_KINDS = 30  # In a legend.


def quality_panels(distorted: Picture, quality: Quality) -> Picture:
    """The distorted picture, its error, the weights, and their product on the error's scale."""
    error, weights = 1 - quality.similarity, quality.weights / quality.weights.mean()
    product = error * weights
    top = max(float(np.percentile([error, product], 99.5)), 0.01)

    def shown(values: Floats32, white: float) -> Floats32:
        return np.pad(values / np.float32(white), MARGIN).clip(0, 1)

    maps = {
        f"error, 1 - SSIM (0 to {top:.2f})": shown(error, top),
        f"weights (0 to {weights.max():.1f}, mean 1)": shown(weights, weights.max()),
        f"product (0 to {top:.2f})": shown(product, top),
    }
    return panels(distorted, maps)


def save_scatter(
    path: Path,
    measures: Mapping[str, Sequence[float]],
    opinions: Sequence[float],
    kinds: Sequence[str],
    opinion_name: str,
) -> None:
    """Plot the opinion scores against each measure, by kind, with the fitted curve."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.4), dpi=150, layout="constrained")
    plots = figure.subplots(1, len(measures), sharex=True, sharey=True, squeeze=False)[0]
    y, labels = np.array(opinions), list(dict.fromkeys(kinds))
    labels = labels if len(labels) <= _MOST_KINDS else [""]
    for axes, (name, values) in zip(plots, measures.items(), strict=True):
        x, marks = np.array(values), []
        for index, kind in enumerate(labels):
            own = np.array(kinds) == kind if labels[1:] else slice(None)
            marker = _MARKERS[(index + index // 10) % len(_MARKERS)]
            marks += axes.plot(x[own], y[own], marker, markersize=4, alpha=0.7, markeredgewidth=0)
        if len(y) >= MIN_PAIRS and np.ptp(x) and np.ptp(y):
            curve, along = fit_logistic(x, y), np.linspace(x.min(), x.max(), 200)
            axes.plot(along, curve(along), color="black", linewidth=1.2)
            pearson, rmse = np.corrcoef(curve(x), y)[0, 1], np.std(curve(x) - y)
            axes.set_title(f"Pearson {pearson:.4f}, RMSE {rmse:.3g}", fontsize=11)
        axes.set_xlabel(_TITLES[name])
        axes.spines[["top", "right"]].set_visible(False)
    plots[0].set_ylabel(opinion_name)
    if any(labels):
        names = [(kind or "other")[:30].replace("$", r"\$") for kind in labels]
        columns = 1 + len(names) // 16
        figure.legend(marks, names, loc="outside right upper", frameon=False, ncols=columns)
    figure.savefig(path)
