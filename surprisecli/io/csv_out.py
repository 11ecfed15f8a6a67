"""CSV as every command writes it: UTF-8, Unix line ends, and text that stays text."""

import functools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from numpy.typing import NDArray

Row = Sequence[object]
"""The cells of a CSV row, or many rows as text from `csv_block`."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet runs a cell that begins with one of these."""

BLOCK_ROWS = 1 << 16
"""A good number of rows for `csv_block`."""

_NUMBER = re.compile(r"[+-]?\d+\.?\d*(e[+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def _cell(value: object) -> str:
    if isinstance(value, str):
        if value.startswith(FORMULA_STARTS) and not _NUMBER.fullmatch(value):
            value = f"'{value}"
        return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return f"{value:.6g}" if -0.1 < value < 0.1 else f"{round(value, 6):.15g}"
    return str(value)


def csv_line(row: Row) -> str:
    """One row as a line. None and NaN are empty; floats keep six decimals or six digits."""
    return row if isinstance(row, str) else ",".join(map(_cell, row)) + "\n"


@functools.lru_cache(maxsize=4096)
def _text_cell(text: str | None) -> str:
    return _cell(text).encode(errors="replace").decode()


def csv_block(columns: Sequence["NDArray[Any]"]) -> str:
    """Many rows at once, from columns of numbers or of text, ten times as fast as one by one."""
    import polars as pl

    def series(values: "NDArray[Any]") -> pl.Series:
        if values.dtype.kind in "iuf":
            rounded = values.round(6) if values.dtype == float else values
            return pl.Series(rounded, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
        return pl.Series(list(map(_text_cell, values.tolist())), dtype=pl.String)

    table = pl.DataFrame({str(place): series(values) for place, values in enumerate(columns)})
    return table.write_csv(include_header=False, quote_style="never")


def open_csv(path: Path) -> TextIO:
    """Open a file for lines from `csv_line`. File names that are not UTF-8 keep their bytes."""
    return path.open("w", encoding="utf-8", errors="surrogateescape", newline="")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    """Write a whole table."""
    with open_csv(path) as file:
        file.write(csv_line(header))
        file.writelines(map(csv_line, rows))
