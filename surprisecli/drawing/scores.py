"""Figures of an evaluation: the histograms of Itti and Baldi's Figure 4, and the intervals."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from surprisecli.metrics.scores import BINS, METRICS

_HUMAN, _RANDOM = "#1f4e9c", "#a5d6a7"
_COLUMNS = 4


def _panels(count: int, height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / _COLUMNS)
    columns = math.ceil(count / rows)
    figure = Figure(figsize=(2.5 * columns + 0.8, rows * height), dpi=150, layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def _label(name: str) -> str:
    name = name.encode(errors="replace").decode()
    return name if len(name) <= 24 else f"...{name[-21:]}"


def histograms(result: dict[str, Any]) -> Figure:
    """For each model, its samples at human points (thin bars) and at random ones (wide bars)."""
    figure, panels = _panels(len(result["histograms"]), 3.1, sharey=True)
    centers, percent = (np.arange(BINS) + 0.5) / BINS, 100 / result["n_saccades"]
    for panel, (model, found) in zip(panels, result["histograms"].items(), strict=True):
        for kind, width, color in ("random", 0.9, _RANDOM), ("human", 0.35, _HUMAN):
            heights = percent * np.array(found[kind])
            panel.bar(centers, heights, width / BINS, color=color, label=kind)
        kl = result["models"][model]["kl"]
        interval = "" if kl["low"] is None else " [{low:.3f}, {high:.3f}]".format_map(kl)
        panel.set_title(
            f"{_label(model)}\nKL {kl['value']:.3f}{interval}", fontsize=10, parse_math=False
        )
        panel.set(xlim=(0, 1), xticks=(0, 0.5, 1), xticklabels=("0", "0.5", "1"))
    panels[0].set_ylabel(f"% of {result['n_saccades']:,} {result.get('points', 'points')}")
    panels[0].legend(frameon=False, reverse=True)
    figure.supxlabel("map's maximum in the disc, over that in the frame", fontsize=10)
    return figure


def intervals(result: dict[str, Any]) -> Figure:
    """For each metric, each model's score and interval, with chance as a dashed line."""
    models = result["models"]
    first = next(iter(models.values()))
    metrics = [name for name, metric in first.items() if metric["value"] is not None]
    figure, panels = _panels(len(metrics), 0.9 + 0.3 * len(models), sharey=True)
    rows = np.arange(len(models))
    for panel, name in zip(panels, metrics, strict=True):
        value, low, high = (
            np.array([scores[name][key] for scores in models.values()], float)
            for key in ("value", "low", "high")
        )
        panel.hlines(rows, low, high, color=_HUMAN)
        panel.plot(value, rows, "o", color=_HUMAN, markersize=5)
        if (chance := METRICS[name].chance) is not None:
            panel.axvline(chance, color="0.6", linestyle="--", linewidth=1, zorder=0)
        panel.set_title(METRICS[name].title, fontsize=10)
        panel.set_yticks(rows, list(map(_label, models)), parse_math=False)
        panel.set_ylim(len(models) - 0.5, -0.5)
        panel.locator_params(axis="x", nbins=4)
    return figure
