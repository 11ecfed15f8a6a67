"""Reading a table of pairs, and scoring them with one map for each reference."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from surprisecli import console
from surprisecli.errors import InputError
from surprisecli.jobs.ssim import SsimSettings, naming
from surprisecli.media.images import read_image
from surprisecli.media.tables import read_table
from surprisecli.models.ssim_score import SsimReference

_log = logging.getLogger(__name__)


class Pair(NamedTuple):
    """A row of the table."""

    reference: Path
    distorted: Path
    names: tuple[str, str]
    """The two as the table writes them."""
    kind: str
    opinion: float
    """NaN if there is none."""


class Scored(NamedTuple):
    """A pair with its two scores."""

    pair: Pair
    ssim: float
    weighted_ssim: float
    factor: int


def read_pairs(path: Path) -> tuple[list[Pair], str | None]:
    """The table's pairs, and which of the columns `dmos` and `mos` gave their opinion scores."""
    table = read_table(path, ["reference", "distorted"], optional=["dmos", "mos", "kind"])
    for key in ("reference", "distorted"):
        table.refuse(key, table.text(key) == "", "is empty; name a file, or remove the row")
    column = next((key for key in ("dmos", "mos") if key in table), None)
    opinions = table.numbers(column) if column else np.full(len(table), np.nan)
    if column:
        table.refuse(column, pl.Series(np.isinf(opinions)), "is not finite; correct it")
    kinds = _one_spelling(table.text("kind")) if "kind" in table else [""] * len(table)
    names = zip(table.text("reference"), table.text("distorted"), strict=True)
    return [
        Pair(_beside(path, a), _beside(path, b), (a, b), kind, opinion)
        for (a, b), kind, opinion in zip(names, kinds, opinions.tolist(), strict=True)
    ], column


def _one_spelling(kinds: pl.Series) -> list[str]:
    """Give "JPEG", "jpeg" and "Jpeg." the spelling that comes first, on one line."""
    first: dict[str, str] = {}
    plain = kinds.str.normalize("NFKC").str.replace_all(r"[\s\p{Cc}]+", " ")
    return [first.setdefault(kind.casefold().rstrip("."), kind) for kind in plain]


def _beside(table: Path, name: str) -> Path:
    """A path from the table, which may have been written on Windows."""
    return table.parent / name.replace("\\", "/")


def score_pairs(pairs: Sequence[Pair], settings: SsimSettings, threads: int) -> list[Scored]:
    """Score the pairs, in their order. One that fails is reported and left out."""
    by_reference = defaultdict(list)
    for index, pair in enumerate(pairs):
        by_reference[pair.reference].append(index)
    pool = ThreadPoolExecutor(threads)
    try:
        # Tasks start in this order, so a reference is held only while its own pairs are scored.
        outcomes: dict[int, Future[Scored | str]] = {}
        for reference, indices in by_reference.items():
            ready = pool.submit(settings.prepare, reference, str(reference))
            outcomes |= {index: pool.submit(_score, ready, pairs[index]) for index in indices}
        faults = set()
        for outcome in console.progress_bar(outcomes.values(), unit="pair"):
            if isinstance(fault := outcome.result(), str) and fault not in faults:
                faults.add(fault)
                _log.error("%s", fault)
    finally:
        pool.shutdown(cancel_futures=True)
    results = (outcomes[index].result() for index in range(len(pairs)))
    scored = [result for result in results if isinstance(result, Scored)]
    settings.note_downsampling(result.factor for result in scored)
    return scored


def _score(reference: Future[SsimReference], pair: Pair) -> Scored | str:
    """The pair's scores, or else what is wrong with it."""
    try:
        picture, ready = read_image(pair.distorted), reference.result()
        with naming(str(pair.distorted)):
            quality = ready.compare(picture)
    except (InputError, OSError) as error:
        return console.describe(error)
    except MemoryError:
        return f"{pair.distorted}: out of memory; run fewer --jobs"
    return Scored(pair, quality.ssim, quality.weighted_ssim, ready.factor)
