"""Checks of the options that several pipelines share. This module loads nothing heavy."""

import re
from collections.abc import Collection
from fractions import Fraction

from surprisecli.errors import CallError

VIEWS = ("map", "overlay", "side-by-side", "channels")

Rate = Fraction | float | str
"""Frames a second, as a number or as text such as "30000/1001"."""


def check_choice(option: str, value: str, choices: Collection[str]) -> None:
    """Refuse a value that is not one of the choices."""
    if value not in choices:
        raise CallError(f"{option} is {value!r}; choose from {', '.join(choices)}")


def check_span(start: float, end: float | None) -> None:
    """Refuse an empty span."""
    if not start >= 0:
        raise CallError(f"--start is {start:g}; give 0 or more seconds")
    if end is not None and not end > start:
        raise CallError(f"--end {end:g} is not after --start {start:g}; give a later end")


def checked_rate(fps: Rate | None) -> Fraction | None:
    """A frame rate as an exact fraction."""
    if fps is None:
        return None
    try:
        rate = Fraction(str(fps).replace(",", "."))
    except (ValueError, ZeroDivisionError):
        rate = Fraction(0)
    if not 0.001 <= rate <= 10_000:
        raise CallError(f"--fps {fps!r} is not a rate; give 0.001 to 10000, or 30000/1001")
    return rate.limit_denominator(10_000)


def parse_keep(keep: str | None) -> tuple[float | None, float | None]:
    """The share of a clip, or else the seconds, that a text such as "10%" or "90s" allows."""
    if keep is None:
        return None, None
    found = re.fullmatch(r"(\d*\.?\d+) *([%s])", str(keep).strip().replace(",", "."))
    if not found or float(found[1]) == 0 or (found[2] == "%" and float(found[1]) > 100):
        raise CallError(f"--keep is {keep!r}; give a share such as 10% or a length such as 90s")
    return (float(found[1]) / 100, None) if found[2] == "%" else (None, float(found[1]))
