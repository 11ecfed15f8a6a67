"""`surprise ssim-weight --pairs`: the scores of a table, and their agreement with people."""

import dataclasses
import functools
import json
import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from surprisecli.console import progress_bar
from surprisecli.drawing.quality import save_scatter
from surprisecli.errors import CallError, InputError, describe
from surprisecli.io.csv_out import Row, write_csv
from surprisecli.io.files import Outputs, PathLike, writing
from surprisecli.io.images import read_image
from surprisecli.metrics.agreement import MIN_PAIRS, agreement
from surprisecli.parallel.workers import Workers
from surprisecli.pipelines.ssim.pair_table import Pair, read_pairs
from surprisecli.pipelines.ssim.stills import HEADER, SsimScorer

_log = logging.getLogger(__name__)

_Report = dict[str, Any]


class Scored(NamedTuple):
    """A pair with its two scores."""

    pair: Pair
    ssim: float
    weighted_ssim: float
    factor: int
    """By how much the pictures were shrunk."""


class PairScores(NamedTuple):
    """The scores of a table of pairs."""

    scores: list[Scored]
    """In the table's order, without the pairs that failed."""
    report: _Report
    """Their agreement with people, as `--json` prints it."""


def score_pairs(
    table: PathLike,
    *,
    scales: str = "auto",
    pooling: str = "average",
    model: str = "surprise",
    weights: PathLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    output: Outputs = (),
    overwrite: bool = False,
) -> PairScores:
    """Score the pairs of a table, as `surprise ssim-weight --pairs` does.

    A pair that fails is logged, counted in the report and left out. `jobs` is a number of worker
    processes; without it or a `scheduler`, the work is done in this process.
    """
    scorer = SsimScorer(scales, pooling, model, weights and str(Path(weights).absolute()))
    pairs, column = read_pairs(Path(table))
    inputs = {table, *(f for p in pairs for f in (*p[:2], *scorer.weight_files(p.reference)))}
    formats = {".csv", ".json", ".png"}
    with writing(output, formats=formats, inputs=inputs, overwrite=overwrite) as paths:
        if not column and any(path.suffix != ".csv" for path in paths):
            raise without_opinions(table)
        with Workers(len(pairs), jobs=jobs, scheduler=scheduler) as workers:
            scored = _score_all(pairs, scorer, workers)
        if not scored:
            raise InputError(
                f"{table}: no pair could be scored; its paths are relative to the table"
            )
        rated = [result for result in scored if not math.isnan(result.pair.opinion)]
        if column and (unrated := len(scored) - len(rated)):
            _log.warning("%d pairs have no %s, and are scored only", unrated, column)
        report = {
            "n_pairs": len(rated),
            "n_failed": len(pairs) - len(scored),
            "opinion": column,
            "agreement": list(_groups(rated, column, seed)) if column else [],
            "settings": dataclasses.asdict(scorer) | {"seed": seed},
        }
        result = PairScores(scored, report)
        for path in paths:
            if path.suffix == ".csv":
                header, *table_rows = rows(result)
                write_csv(path, list(map(str, header)), table_rows)
            elif path.suffix == ".json":
                path.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
            else:
                kinds, opinions = [r.pair.kind for r in rated], [r.pair.opinion for r in rated]
                save_scatter(path, _measures(rated), opinions, kinds, str(column).upper())
    return result


def without_opinions(table: PathLike) -> CallError:
    """The refusal to give the agreement of a table that has no opinion scores."""
    return CallError(f"{table}: has no column dmos or mos to agree with; add one, or write .csv")


def _score_all(pairs: Sequence[Pair], scorer: SsimScorer, workers: Workers) -> list[Scored]:
    # Pairs go out reference by reference, so a worker finds each one's weights only once.
    numbered = sorted(enumerate(pairs), key=lambda item: item[1].reference)
    score = functools.partial(_score, scorer)
    outcomes = workers.map(
        score, (pair for _, pair in numbered), name=lambda pair: str(pair.distorted)
    )
    scored, faults = {}, set()
    for (number, _), (_, outcome) in zip(
        numbered, progress_bar(outcomes, total=len(pairs), unit="pair"), strict=True
    ):
        found = outcome.error or outcome.value
        if isinstance(found, Scored):
            scored[number] = found
        elif (fault := describe(found)) not in faults:
            faults.add(fault)
            _log.error("%s", fault)
    scorer.note_downsampling(result.factor for result in scored.values())
    return [scored[number] for number in sorted(scored)]


def _score(scorer: SsimScorer, pair: Pair) -> Scored | InputError:
    try:
        ready = scorer.prepare(pair.reference)
    except InputError as error:  # Given back as it is, so that all its pairs share one message.
        return error
    quality = ready.compare(read_image(pair.distorted))
    return Scored(pair, quality.ssim, quality.weighted_ssim, ready.factor)


def rows(result: PairScores) -> Iterator[Row]:
    """The header and the rows, with the table's opinions and kinds if it has them."""
    scored, column = result.scores, result.report["opinion"]
    kinds = any(score.pair.kind for score in scored)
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


def agreement_lines(report: _Report) -> Iterator[str]:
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
