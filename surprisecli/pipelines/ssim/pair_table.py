"""Reading a table of pairs for `ssim-weight --pairs`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from surprisecli.io.tables import read_table


class Pair(NamedTuple):
    """A row of the table."""

    reference: Path
    distorted: Path
    names: tuple[str, str]
    """The two as the table writes them."""
    kind: str
    opinion: float
    """NaN if there is none."""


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
