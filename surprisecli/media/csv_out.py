"""CSV as every command writes it: UTF-8, Unix line ends, and text that stays text."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet runs a cell that begins with one of these."""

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


def csv_line(row: Sequence[object]) -> str:
    """One row as a line. None and NaN are empty; floats keep six decimals or six digits."""
    return ",".join(map(_cell, row)) + "\n"


def open_csv(path: Path) -> TextIO:
    """Open a file for lines from `csv_line`. File names that are not UTF-8 keep their bytes."""
    return path.open("w", encoding="utf-8", errors="surrogateescape", newline="")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a whole table."""
    with open_csv(path) as file:
        file.write(csv_line(header))
        file.writelines(map(csv_line, rows))
