"""What a gaze file may leave unsaid. This module loads nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

GAZE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".txt", ".asc", ".xls", ".gz", ".coord", ".arff", ".e-ceyes"}
)
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
UNITS = ("px", "fraction", "percent", "deg")
ORIGINS = ("top-left", "bottom-left", "center", "center-down")
FITS = ("fit", "center", "stretch")
# fmt: off
ROLES = (
    "x", "y", "time", "frame", "duration", "end", "observer", "trial", "stimulus", "trial_start",
    "left_x", "left_y", "right_x", "right_y", "eye", "valid", "left_valid", "right_valid",
    "blink", "event", "message",
)
# fmt: on


@dataclass(frozen=True)
class Place:
    """Where a picture was on the screen, in screen pixels from the top left."""

    x: float
    y: float
    size: tuple[float, float] | None = None
    """Its width and height as shown, if it was not shown pixel for pixel."""
    centered: bool = False
    """Whether x and y are the picture's center, rather than its top-left corner."""


@dataclass(frozen=True, kw_only=True)
class GazeOptions:
    """Facts about a recording. Each one that is given overrides what the file says."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """For some of `ROLES`, a column's title or its number from 1. An empty one means none."""
    time_unit: str | None = None
    """One of `SECONDS`."""
    rate: float | None = None
    """Rows or frame numbers per second, for a table without times."""
    units: str | None = None
    """One of `UNITS`."""
    origin: str | None = None
    """One of `ORIGINS`. From `bottom-left` and `center`, y points up."""
    one_based: bool = False
    """Whether the first pixel is 1."""
    screen: tuple[int, int] | None = None
    px_per_degree: float | None = None
    """In the pixels of the screen."""
    picture: Place | str | None = None
    """The picture's place on the screen, or one of `FITS`."""
    trials: tuple[str, ...] = ()
    """The trials to use, by their name or that of their stimulus, or `all`."""
    start_message: str | None = None
    end_message: str | None = None
    start_at_first_sample: bool = False
    time_offset: float | None = None
    """Seconds from a trial's zero to the first frame."""
    detect: bool = False
    """Whether to find saccades in the samples even where the tracker marked its own."""
