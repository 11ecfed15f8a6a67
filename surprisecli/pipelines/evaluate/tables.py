"""The result as tables: for the terminal and the report, and a row for each saccade."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from surprisecli.io.csv_out import BLOCK_ROWS, csv_block, csv_line, open_csv
from surprisecli.metrics.scores import METRICS, POINT_COLUMNS, Scores

Json = dict[str, Any]
Table = list[list[str]]
"""The header, then the rows."""

_GAZE_COLUMNS = ("order", "time", "from_x", "from_y", "x", "y")


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def headline(result: Json) -> str:
    """What was scored, and what the intervals stand on."""
    settings = result["settings"]
    named = any(observer["name"] for observer in result["observers"])
    who = f" of {_counted(result['n_observers'], 'observer', 'observers')}" if named else ""
    return (
        f"{result['n_saccades']:,} {result['points']}{who} on "
        f"{_counted(result['n_stimuli'], 'stimulus', 'stimuli')}; "
        f"{settings['confidence']:.0%} intervals by resampling {settings['resample']}"
    )


def _estimate(metric: Json) -> str:
    if metric["value"] is None:
        return "-"
    interval = "" if metric["low"] is None else f" [{metric['low']:z.3f}, {metric['high']:z.3f}]"
    return f"{metric['value']:z.3f}{interval}"


def _p(p: float | None) -> str:
    return "-" if p is None else "<1e-10" if p < 1e-10 else f"{p:.0e}" if p < 1e-3 else f"{p:.3f}"


def table(result: Json, by: str) -> Table:
    """A row for each model, for each model on each stimulus or observer, or for each pair."""
    if by == "pair":
        return [["metric", "a", "b", "a - b", "p", "p (Holm)"]] + [
            [METRICS[c["metric"]].title, c["a"], c["b"], _estimate(c), _p(c["p"]), _p(c["p_holm"])]
            for c in result["comparisons"]
        ]
    parts = {"stimulus": result["stimuli"], "observer": result["observers"]}.get(by, [result])
    kl, *others = next(iter(result["models"].values()))
    rows = [[by, "n", "model", METRICS[kl].title, "p", *(METRICS[m].title for m in others)]]
    for part in parts:
        for model, metrics in part["models"].items():
            cells = [part.get("name"), str(part["n_saccades"]), model, _estimate(metrics[kl])]
            rows.append([*cells, _p(metrics[kl]["p"]), *(_estimate(metrics[m]) for m in others)])
    return [row[2:] for row in rows] if by == "model" else rows


def aligned(rows: Table) -> str:
    """The table as lines of text. No name can break a line or steer the terminal."""
    rows = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def write_points(path: Path, scores: Mapping[str, Scores]) -> None:
    """Write a row for each scored point, with each model's columns side by side."""
    models = next(iter(scores.values())).models
    header = ["stimulus", "observer", "trial", "frame", *_GAZE_COLUMNS]
    header += [f"{model}_{column}" for model in models for column in POINT_COLUMNS]
    with open_csv(path) as file:
        file.write(csv_line(header))
        for name, scored in scores.items():
            gaze = scored.gaze
            columns = [
                np.array([name], object).repeat(len(gaze)),
                np.array(gaze.observers, object)[gaze.observer],
                np.array(gaze.trials, object)[gaze.trial],
                scored.frame,
                np.where(gaze.order < 0, np.nan, gaze.order),
                *(getattr(gaze, column) for column in _GAZE_COLUMNS[1:]),
                *(row for rows in scored.points for row in rows),
            ]
            for start in range(0, len(gaze), BLOCK_ROWS):
                file.write(csv_block([column[start : start + BLOCK_ROWS] for column in columns]))
