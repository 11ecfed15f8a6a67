"""Which column of a table plays which role, and in what unit."""

import functools
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from surprisecli.errors import InputError, listing
from surprisecli.eyetracking.formats.layouts import LAYOUTS, PLAIN, Layout
from surprisecli.io.tables import Header, column_key, find_header, first_row, split_line

# A micro sign that was saved in a Windows code page reaches us as `\xb5`.
_UNITS = {
    "s": "s|sec|secs|seconds?",
    "ms": "ms|msec|millis|milliseconds?",
    "us": "us|μs|xb5s|usec|microseconds?",
    "ns": "ns|nanoseconds?",
    "px": "px|pix|pixels?",
    "fraction": "norm|normali[sz]ed|fraction|rel|relative|0_1",
    "percent": "percent|pct",
    "deg": "deg|degrees?|dva",
    "mm": "mm|cm|m",
    "min": "min|minutes?",
}
_RANKS: dict[str | None, int] = {"px": 0, "fraction": 2, "percent": 2, "deg": 3, "mm": 4}
"""Of the same position in several units, the lowest is read. No unit, or a time's, is 1."""
_ANY_UNIT = "|".join(f"(?P<{unit}>{names})" for unit, names in _UNITS.items())
_TITLE = re.compile(rf"(?P<name>.+?)_(?:in_)?(?:dacs_?|adcs|(?P<mcs>mcs)_?)?(?:{_ANY_UNIT})")
_JOINED_UNIT = re.compile(r"(?<=[a-zXY])(?=(?:Ms|Us|Ns|Sec|Seconds|Px|Deg|Norm)$)")


class Column(NamedTuple):
    """A column's key, its name without unit or punctuation, and its unit if the title has one."""

    key: str
    name: str
    unit: str | None


@functools.lru_cache(maxsize=4096)
def parse_title(title: str) -> Column:
    key = column_key(title)
    words = column_key(_JOINED_UNIT.sub(" ", title))
    if not (match := _TITLE.fullmatch(words)):
        return Column(key, words.replace("_", ""), None)
    unit = next(unit for unit in _UNITS if match[unit])
    return Column(key, match["name"].replace("_", "") + (match["mcs"] or ""), unit)


@functools.cache
def _patterns(role: str, names: str) -> dict[str, list[re.Pattern[str]]]:
    """Fill in the axes and the eyes of a layout's entry."""
    patterns = {}
    for axis, eye in itertools.product("xy", ("left", "right")):
        filled_role, filled_names = (
            text.replace("{}", axis).replace("<>", eye).replace("<1>", eye[0])
            for text in (role, names)
        )
        patterns[filled_role] = [re.compile(name) for name in filled_names.split()]
    return patterns


@dataclass(frozen=True)
class Columns:
    """A table's header, understood."""

    layout: Layout
    header: Header
    roles: Mapping[str, Column]
    rivals: Mapping[str, Sequence[Column]]
    """The columns that fit a role equally well, where there are several."""

    @property
    def positions(self) -> list[str]:
        """The prefixes of the x and y roles to read: the combined gaze, or else each eye's."""
        pairs = [e for e in ("", "left_", "right_") if {e + "x", e + "y"} <= self.roles.keys()]
        return pairs[:1] if "" in pairs else pairs

    @property
    def complete(self) -> bool:
        return bool(self.positions) and self.roles.keys() >= set(self.layout.needs.split())


def assign(layout: Layout, header: Header, given: Mapping[str, str]) -> Columns:
    """Give each role its column: the one that the user names, or else the layout's."""
    columns = [parse_title(title) for title in header.titles]
    roles, rivals = {}, {}
    for role, title in given.items():
        if title.isdecimal() and 0 < int(title) <= len(columns) and title not in header.keys:
            roles[role] = columns[int(title) - 1]
        elif title and column_key(title) in header.keys:
            roles[role] = columns[header.keys.index(column_key(title))]
    free = [column for column in columns if column not in roles.values()]
    instead = {"x", "y"} if given.keys() & {"left_x", "right_x"} else set()
    instead |= {"time"} if given.get("frame") else set()
    for entry in layout.columns.items():
        for role, patterns in _patterns(*entry).items():
            for pattern in () if role in given or role in instead else patterns:
                found = [column for column in free if pattern.fullmatch(column.name)]
                best = min((_RANKS.get(column.unit, 1) for column in found), default=0)
                if found := [column for column in found if _RANKS.get(column.unit, 1) == best]:
                    roles[role] = found[0]
                    if len({column.name for column in found}) > 1:
                        rivals[role] = found
                    break
    return Columns(layout, header, roles, rivals)


def _differs_in_each_row(columns: Columns, lines: Sequence[str]) -> bool:
    header = columns.header
    place = header.keys.index(columns.roles[columns.layout.distinct].key)
    rows = [split_line(line, header.separator) for line in lines[header.skip :]]
    cells = [row[place] for row in rows if len(row) > place]
    return sum(one == two for one, two in itertools.pairwise(cells)) < 0.2 * len(cells)


def _understand(header: Header, lines: Sequence[str], given: Mapping[str, str]) -> Columns | None:
    words = sum(map(bool, header.titles))
    if words < 2 or sum(map(_is_number, header.titles)) > words / 4:
        return None
    for layout in LAYOUTS:
        signed = any(re.fullmatch(layout.sign, parse_title(title).name) for title in header.titles)
        if signed and assign(layout, header, {}).complete:
            columns = assign(layout, _as_exported(header), given)
            if columns.complete and (not layout.distinct or _differs_in_each_row(columns, lines)):
                return columns
    columns = assign(PLAIN, header, given)
    return columns if columns.complete else None


def _as_exported(header: Header) -> Header:
    """A tracker's own columns come first; a user's variable of the same name is no rival."""
    firsts = {header.keys.index(key) for key in header.keys}
    titles = [title if place in firsts else "" for place, title in enumerate(header.titles)]
    return replace(header, titles=titles, ragged=header.separator == "\t")


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", cell))


def find_columns(path: Path, lines: Sequence[str], given: Mapping[str, str]) -> Columns:
    """Find the header among a table's first lines, and the layout that it has."""
    header = find_header(lines, lambda candidate: _understand(candidate, lines, given))
    columns = header and _understand(header, lines, given)
    if not columns:
        first = first_row(lines)
        if any(map(_is_number, first.titles)):
            numbers = [str(number + 1) for number in range(len(first.titles))]
            columns = assign(PLAIN, Header(numbers, first.separator, first.skip - 1), given)
            if not columns.complete:
                raise InputError(
                    f"{path}: has no header that names x and y; add one, or give the columns' "
                    "numbers, as in --columns time=1,x=2,y=3"
                )
        else:
            raise InputError(
                f"{path}: has no x and y among its columns ({listing(first.titles)}); "
                "name them, as in --columns time=NAME,x=NAME,y=NAME"
            )
    return checked(path, columns, given)


def checked(path: Path, columns: Columns, given: Mapping[str, str]) -> Columns:
    """Refuse a column that the user names in vain, or a choice that would be a guess."""
    for role, title in given.items():
        if title and role not in columns.roles:
            raise InputError(
                f"{path}: has no column {title!r}; give --columns {role}= one of "
                f"{listing(columns.header.titles, 12)}"
            )
    if not columns.complete:
        raise InputError(f"{path}: has no x and y columns; name them with --columns x=NAME,y=NAME")
    for role in ("time", *(eye + axis for eye in columns.positions for axis in "xy")):
        if rivals := columns.rivals.get(role):
            raise InputError(
                f"{path}: {role} could be any of the columns {listing(c.key for c in rivals)}; "
                f"choose with --columns {role}=NAME"
            )
    return columns
