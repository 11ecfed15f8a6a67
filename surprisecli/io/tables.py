"""Delimited text, as people and programs save it.

A table may be separated by tabs, semicolons, commas, bars or spaces, be in UTF-8 or UTF-16, be
gzipped, and have a title above its header and empty rows anywhere. Every cell stays text until a
caller asks for numbers, so an identifier such as `007` or `NA` survives::

    table = read_table(path, ["reference", "distorted"], optional=["dmos"])
    names = table.text("distorted").to_list()
    scores = table.numbers("dmos") if "dmos" in table else None
"""

import csv
import functools
import gzip
import io
import json
import re
import statistics
import unicodedata
import zlib
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from surprisecli.errors import InputError

MAX_TEXT_BYTES = 4 << 30
MAX_LINE_LENGTH = 1 << 20
MAX_TITLE_LINES = 200
SEPARATORS = "\t;,| "

_CHUNK = 8 << 20
_MISSING = ["", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none"]
_CELL_OF_LINES = re.compile(r'"(?<![^\t\n]")[^"\t\n]*\n[^"\t]*"(?=[\t\n])')
_LINE = "line number"  # No column's key has a space.


def text_chunks(path: Path, size: int = _CHUNK) -> Generator[str, None, None]:
    """Give a text file in pieces of whole lines, each line ended by one newline."""
    too_large = f"{path}: holds over {MAX_TEXT_BYTES >> 30} GiB of text; split it into parts"
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(too_large)
    if not path.is_file():
        raise InputError(f"{path}: is a folder or a pipe; name a file")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as raw:
            encoding = json.detect_encoding(raw.peek(4)[:4])
            text = io.TextIOWrapper(raw, encoding, errors="backslashreplace")
            total = 0
            while chunk := text.read(size):
                rest = text.readline(MAX_LINE_LENGTH)
                total += len(chunk) + len(rest)
                if total > MAX_TEXT_BYTES:
                    raise InputError(too_large)
                if len(rest) == MAX_LINE_LENGTH:
                    raise InputError(f"{path}: has a line over 1 MiB long; save it as CSV")
                chunk += rest
                yield chunk if chunk.endswith("\n") else chunk + "\n"
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: is a damaged gzip file; copy or export it again") from error


def first_lines(path: Path) -> list[str]:
    """The lines among which a header may stand. Refuses a file that is empty or is not text."""
    with closing(text_chunks(path, 1 << 18)) as chunks:
        start = next(chunks, "")
    if not start.strip():
        raise InputError(f"{path}: is empty; export or save it again")
    if "\0" in start[:4096]:
        raise InputError(f"{path}: is not a text file; export or save it as CSV")
    return start.split("\n", MAX_TITLE_LINES + 1)[:-1]


def column_key(title: str) -> str:
    """A column's title without case or punctuation: `Time [ms]` becomes `time_ms`."""
    plain = unicodedata.normalize("NFKC", title).casefold()
    return "_".join(re.findall(r"[^\W_]+", plain.replace("°", " deg ").replace("%", " percent ")))


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line. A space stands for any run of blanks."""
    if separator == " ":
        words = re.sub(r"\s(?=[\[(])", "", line.lstrip("#%"))  # `# time [ms]` is one title.
        return [cell.strip('"') for cell in words.split()]
    cells = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(cells, [])]


@dataclass(frozen=True)
class Header:
    """Where a table's rows begin and what their cells mean."""

    titles: Sequence[str]
    separator: str
    skip: int
    """The number of lines before the first row."""
    ragged: bool = False
    """Whether a row may have more cells than there are titles."""

    @functools.cached_property
    def keys(self) -> list[str]:
        return [column_key(title) for title in self.titles]


def find_header(lines: Sequence[str], fits: Callable[[Header], object]) -> Header | None:
    """The first line that, split at one of the usual separators, has the columns a caller wants."""
    for number, line in enumerate(lines, 1):
        separators = sorted(SEPARATORS[:-1], key=line.count, reverse=True)
        for separator in (separators[0], " ") if separators[0] not in line else separators:
            header = Header(split_line(line, separator), separator, number)
            below = next(filter(str.strip, lines[number:]), line)
            prose = separator == " " and len(split_line(below, " ")) != len(header.titles)
            if not prose and fits(header):
                return header
    return None


def first_row(lines: Sequence[str]) -> Header:
    """The first line that has as many cells as most lines have."""
    rows = []
    for number, line in enumerate(lines, 1):
        separator = next((mark for mark in SEPARATORS[:-1] if mark in line), " ")
        rows += [Header(split_line(line, separator), separator, number)] if line.strip() else []
    width = statistics.mode([len(row.titles) for row in rows] or [0])
    return next((row for row in rows if len(row.titles) == width), Header([], ",", 1))


class Table:
    """Some columns of a table, under their keys. Empty rows are gone."""

    def __init__(self, path: Path, header: Header, cells: pl.DataFrame) -> None:
        self.path, self.header, self._cells = path, header, cells

    def __len__(self) -> int:
        return self._cells.height

    def __contains__(self, key: str) -> bool:
        return key in self._cells.columns

    def line(self, row: int) -> int:
        """The line of the file that holds a row, counted from 1."""
        return int(self._cells[_LINE][row])

    def where(self, keep: pl.Series) -> "Table":
        """The table of the rows for which `keep` is true."""
        return Table(self.path, self.header, self._cells.filter(keep))

    def text(self, key: str) -> pl.Series:
        """A column as it was written, with "" for an empty cell."""
        return self._cells[key]

    def numbers(self, key: str) -> NDArray[np.float64]:
        """A column as numbers, with NaN for an empty cell or a mark such as `NA` or `.`."""
        cells = self._cells[key]
        values = cells.cast(pl.Float64, strict=False)
        unread = cells.filter(values.is_null())
        if not unread.str.to_lowercase().is_in(_MISSING).all() or self._may_group_by_points(cells):
            values = self._local_numbers(key)
        return values.to_numpy(writable=True)

    def _may_group_by_points(self, cells: pl.Series) -> bool:
        """Whether `1.234` among whole numbers could be a thousand and more."""
        if self.header.separator == "," or _shows_decimal(cells.head(1000), "."):
            return False
        if not cells.str.contains(".", literal=True).any() or _shows_decimal(cells, "."):
            return False
        return bool(cells.str.contains(r"^-?\d+$").any() or self._decimal_marks == {","})

    @functools.cached_property
    def _decimal_marks(self) -> set[str]:
        columns = self._cells.drop(_LINE).get_columns()
        return {mark for mark in ".," if any(_shows_decimal(cells, mark) for cells in columns)}

    def _local_numbers(self, key: str) -> pl.Series:
        """Read decimal commas and grouped thousands. The column, or else the table, says which."""
        written = self._cells[key]
        cells = written.str.replace_all(r"(\d)[\s'](\d{3})", "$1$2").str.replace("\u2212", "-")
        marks = {mark for mark in ".," if _shows_decimal(cells, mark)} or self._decimal_marks
        if len(marks) == 1:
            (decimal,) = marks
            group = "," if decimal == "." else "."
            grouped = cells.str.contains(rf"^-?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{decimal}\d*)?$")
            cells = cells.str.replace_all(group, "", literal=True).zip_with(grouped, cells)
        else:
            unclear = cells.str.contains(r"^-?[1-9]\d{0,2}[.,]\d{3}$")
            if not any(_shows_decimal(cells, mark) for mark in ".,"):
                fault = "could have decimals or thousands; save it without thousands separators"
                self.refuse(key, unclear, fault)
        values = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        unread = values.is_null() & ~cells.str.to_lowercase().is_in(_MISSING)
        self.refuse(key, unread, "is not a number; correct it or leave the cell empty")
        return values

    def refuse(self, key: str, faulty: pl.Series, fault: str) -> None:
        """Raise for the first row that is `faulty`, if any, naming its line, value and column."""
        if faulty.any():
            row = faulty.arg_true()[0]
            title = self.header.titles[self.header.keys.index(key)]
            place = f"line {self.line(row)}: {self._cells[key][row][:40]!r} in column {title!r}"
            raise InputError(f"{self.path}: {place} {fault}")


def _shows_decimal(cells: pl.Series, mark: str) -> bool:
    """Whether some number has this mark where it cannot be grouping thousands."""
    other = "," if mark == "." else r"\."
    whole = rf"(0?|\d{{4,}}|\d+([{other}\s]\d{{3}})+)\{mark}\d+"
    part = rf"\d+\{mark}(\d{{1,2}}|\d{{4,}}|\d+[eE][-+]?\d+)"
    return bool(cells.str.contains(rf"^[-+]?({whole}|{part})$").any())


def read_columns(path: Path, header: Header, keys: Collection[str]) -> Table:
    """Read the rows below a header. Only the named columns are kept in memory."""
    for key in keys:
        if header.keys.count(key) > 1:
            raise InputError(f"{path}: has two columns named {key!r}; rename or remove one")
    places = {key: str(header.keys.index(key)) for key in keys}
    parts, line, pending = [], 1, ""
    for chunk in text_chunks(path):
        if line <= header.skip:
            *skipped, chunk = chunk.split("\n", header.skip - line + 1)
            line += len(skipped)
        chunk, pending = pending + chunk, ""
        if header.separator not in "\t " and len(chunk) < 2 * _CHUNK and chunk.count('"') % 2:
            pending = chunk  # A quoted cell may go on in the next piece.
            continue
        parts.append(_read_rows(path, chunk, header, places, line))
        line += chunk.count("\n")
    parts.append(_read_rows(path, pending, header, places, line))
    return Table(path, header, pl.concat(parts))


def _read_rows(
    path: Path, text: str, header: Header, places: dict[str, str], line: int
) -> pl.DataFrame:
    """Parse whole lines, leaving out empty rows, comments and repeats of the header."""
    separator, beyond = header.separator, str(len(header.titles))
    if separator == " ":
        lines = pl.Series(text.split("\n")).str.strip_chars().str.replace_all(r"\s\s+|\t", " ")
        text = lines.str.join("\n").item()
    numbered = separator.join(map(str, range(len(header.titles) + 1)))
    used = sorted({"0", beyond, *places.values()}, key=int)
    openings = (f'{separator}"', f'{separator} "', '\n"')
    quoted = '"' in text and (text[0] == '"' or any(opening in text for opening in openings))
    if quoted and separator == "\t":  # Trackers write lone quotes here, so only a tab ends a cell.
        text = _CELL_OF_LINES.sub(lambda cell: cell[0].replace("\n", " "), text)
    try:
        frame = pl.read_csv(
            f"{numbered}\n{text}".encode(),
            separator=separator,
            columns=used,
            infer_schema=False,
            quote_char='"' if quoted and separator != "\t" else None,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path}: has a stray quotation mark; remove or double it") from error
    cells = pl.col(used).fill_null("").str.strip_chars()
    if quoted and (separator == "\t" or f'{separator} "' in text):
        cells = cells.str.replace(r'^"(.*)"$', "$1").str.replace_all('""', '"', literal=True)
    blank = [pl.col(place) == "" for place in used if place != "0"]
    comment = pl.col("0").str.contains("^(#|%|```|$)")
    repeat = [pl.col(place) == header.titles[int(place)] for place in places.values()]
    named = pl.all_horizontal(repeat) & (not any(key.isdecimal() for key in places))
    frame = frame.select(cells).with_row_index(_LINE, line)
    frame = frame.filter(~pl.all_horizontal(comment, *blank) & ~named)
    if not header.ragged and (long := frame.filter(pl.col(beyond) != "")).height:
        raise InputError(
            f"{path}: line {long[_LINE][0]} has more cells than the {beyond} columns; "
            "name every column, and put quotes around cells that hold the separator"
        )
    return frame.select(_LINE, *(pl.col(place).alias(key) for key, place in places.items()))


def read_table(path: Path, required: Sequence[str], *, optional: Sequence[str] = ()) -> Table:
    """Read the table that has the `required` columns. Names are keys, as from `column_key`."""
    header = find_header(first_lines(path), lambda found: set(required) <= set(found.keys))
    if header is None:
        raise InputError(f"{path}: has no header with the columns {', '.join(required)}; add one")
    table = read_columns(path, header, [*required, *(k for k in optional if k in header.keys)])
    if not len(table):
        raise InputError(f"{path}: has a header but no rows; export or save it again")
    return table
