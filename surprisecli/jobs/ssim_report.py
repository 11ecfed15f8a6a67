"""`surprise ssim-weight --pairs`: the scores of a table, and their agreement with people."""

import dataclasses
import json
import logging
import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from surprisecli.batch.cores import usable_cores
from surprisecli.batch.runner import Batch
from surprisecli.batch.task import Row
from surprisecli.drawing.quality import save_scatter
from surprisecli.errors import CallError, InputError
from surprisecli.jobs.ssim import HEADER, SsimSettings
from surprisecli.jobs.ssim_pairs import Scored, read_pairs, score_pairs
from surprisecli.media.csv_out import csv_line, write_csv
from surprisecli.media.files import check_formats, check_outputs, whole_files
from surprisecli.scoring.agreement import MIN_PAIRS, agreement

_log = logging.getLogger(__name__)

_Report = dict[str, Any]


def report_pairs(
    table: Path, settings: SsimSettings, batch: Batch, *, seed: int, as_json: bool
) -> None:
    """Score a table and write the outputs. Raise `InputError` at the end if any pair failed.

    Stdout takes the JSON if that is asked for, or else the rows if no file does. The table of
    agreement goes there when it is free, and otherwise to stderr.
    """
    check_formats(batch.outputs, {".csv", ".json", ".png"})
    outputs = [Path(name) for name in batch.outputs]
    pairs, column = read_pairs(table)
    if not column and (as_json or any(path.suffix.lower() != ".csv" for path in outputs)):
        raise CallError(f"{table}: has no column dmos or mos to agree with; add one, or write .csv")
    maps = {own for pair in pairs for own in settings.weights_for(pair.reference)}
    check_outputs(
        outputs, {table, *maps, *(f for pair in pairs for f in pair[:2])}, batch.overwrite
    )
    scored = score_pairs(pairs, settings, batch.jobs or usable_cores())
    if not scored:
        raise InputError(f"{table}: no pair could be scored; its paths are relative to the table")
    rated = [result for result in scored if not math.isnan(result.pair.opinion)]
    if column and len(rated) < len(scored):
        _log.warning("%d pairs have no %s, and are scored only", len(scored) - len(rated), column)
    report = {
        "n_pairs": len(rated),
        "n_failed": len(pairs) - len(scored),
        "opinion": column,
        "agreement": list(_groups(rated, column, seed)) if column else [],
        "settings": dataclasses.asdict(settings) | {"seed": seed},
    }
    header, *rows = _rows(scored, column)
    text = json.dumps(report, indent=2) + "\n"
    with whole_files(outputs) as partials:
        for path in partials:
            if path.suffix == ".csv":
                write_csv(path, list(map(str, header)), rows)
            elif path.suffix == ".json":
                path.write_text(text, encoding="utf-8")
            else:
                kinds, opinions = [r.pair.kind for r in rated], [r.pair.opinion for r in rated]
                save_scatter(path, _measures(rated), opinions, kinds, str(column).upper())
    if as_json:
        sys.stdout.write(text)
    elif outputs:
        sys.stdout.writelines(_lines(report))
    else:
        sys.stdout.writelines(map(csv_line, [header, *rows]))
        sys.stdout.flush()
        sys.stderr.writelines(_lines(report) if _log.isEnabledFor(logging.INFO) else [])
    if report["n_failed"]:
        raise InputError(f"{report['n_failed']} of {len(pairs)} pairs failed")


def _rows(scored: Sequence[Scored], column: str | None) -> Iterator[Row]:
    """The header and the rows, with the table's opinions and kinds if it has them."""
    kinds = any(result.pair.kind for result in scored)
    yield (*HEADER, *[column] * bool(column), *["kind"] * kinds)
    for pair, plain, weighted, _ in scored:
        yield (*pair.names, plain, weighted, *[pair.opinion] * bool(column), *[pair.kind] * kinds)


def _measures(results: Sequence[Scored]) -> dict[str, list[float]]:
    return {name: [getattr(result, name) for result in results] for name in HEADER[2:]}


def _groups(rated: Sequence[Scored], column: str, seed: int) -> Iterator[_Report]:
    """The agreement of all pairs, whose kind is None, and then of each kind."""
    groups: dict[str | None, list[Scored]] = {None: list(rated)}
    for result in rated:
        if result.pair.kind:
            groups.setdefault(result.pair.kind, []).append(result)
    if small := sum(len(members) < MIN_PAIRS for members in groups.values()):
        _log.warning(
            "a group needs %d rated pairs for its figures; %d have fewer", MIN_PAIRS, small
        )
    for kind, members in groups.items():
        found = agreement(
            _measures(members),
            [result.pair.opinion for result in members],
            [str(result.pair.reference) for result in members],
            higher_is_better=column == "mos",
            seed=seed,
        )
        yield {"kind": kind, "n_pairs": len(members)} | {
            measure: {
                figure: {key: None if math.isnan(v) else v for key, v in estimate._asdict().items()}
                for figure, estimate in figures.items()
            }
            for measure, figures in found.items()
        }


def _lines(report: _Report) -> Iterator[str]:
    """The agreement as an aligned table, with 95% intervals in brackets."""
    digits = {"pearson": 4, "rmse": 3, "spearman": 4}
    rows = [["kind", "pairs", "measure", *digits]]
    for group in report["agreement"]:
        for measure in (*HEADER[2:], "gain"):
            cells = [
                "-"
                if None in (found := group[measure][figure]).values()
                else "{value: .{n}f} [{low:.{n}f}, {high:.{n}f}]".format(**found, n=n)
                for figure, n in digits.items()
            ]
            rows.append([group["kind"] or "all", str(group["n_pairs"]), measure, *cells])
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for row in rows if report["agreement"] else []:
        yield "  ".join(map(str.ljust, row, widths)).rstrip() + "\n"
