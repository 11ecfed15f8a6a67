"""What every reader gives: trials of samples and events, with times in seconds."""

import enum
import logging
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surprisecli.arrays import Floats64
from surprisecli.eyetracking.options import Place

Flags = NDArray[np.bool_]
Labels = NDArray[np.uint8]


class Label(enum.IntEnum):
    """What the eye did at a sample. Where two eyes disagree, the higher label holds."""

    OTHER = 0
    BLINK = 1
    FIXATION = 2
    PURSUIT = 3
    SACCADE = 4


@dataclass(frozen=True)
class Samples:
    """Gaze in order of time. Lost positions are NaN."""

    time: Floats64
    x: Floats64
    y: Floats64
    labels: Labels | None = None
    """The tracker's own `Label` of each sample."""
    eyes: Labels | None = None
    """Which eyes each position is the mean of, one bit for each."""

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | NDArray) -> "Samples":
        labels, eyes = (None if a is None else a[rows] for a in (self.labels, self.eyes))
        return Samples(self.time[rows], self.x[rows], self.y[rows], labels, eyes)

    @property
    def rate(self) -> float:
        """Samples per second, from the median over stretches of ten; 0 for a single sample."""
        stride = min(10, len(self) - 1)
        step = np.median(np.diff(self.time[::stride])) / stride if stride > 0 else 0
        return float(1 / step) if step > 0 else 0.0


@dataclass(frozen=True)
class Events:
    """Fixations, saccades or blinks in order of time. What a file does not say is NaN."""

    table: Floats64
    """A row for each event: onset, offset, from_x, from_y, x, y."""

    @classmethod
    def of(
        cls,
        onset: ArrayLike,
        offset: ArrayLike,
        x: ArrayLike = np.nan,
        y: ArrayLike = np.nan,
        from_x: ArrayLike = np.nan,
        from_y: ArrayLike = np.nan,
    ) -> "Events":
        table = np.empty((np.size(onset), 6))
        for place, column in enumerate((onset, offset, from_x, from_y, x, y)):
            table[:, place] = column
        return cls(table)

    @classmethod
    def from_rows(cls, rows: ArrayLike) -> "Events":
        table = np.asarray(rows, np.float64).reshape(-1, 6)
        return cls(table[np.argsort(table[:, 0], kind="stable")])

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: slice | NDArray) -> "Events":
        return Events(self.table[rows])

    onset = property(lambda self: self.table[:, 0])
    offset = property(lambda self: self.table[:, 1])
    from_x = property(lambda self: self.table[:, 2])
    from_y = property(lambda self: self.table[:, 3])
    x = property(lambda self: self.table[:, 4])
    y = property(lambda self: self.table[:, 5])

    @property
    def seen(self) -> Flags:
        """Which events have a position."""
        return np.isfinite(self.x + self.y)


class Message(NamedTuple):
    """Text that the experiment sent to the tracker."""

    time: float
    text: str


class Axis(NamedTuple):
    """A change of units along one axis."""

    scale: float = 1.0
    shift: float = 0.0

    def __call__(self, values: Floats64) -> Floats64:
        return values if self == (1, 0) else values * self.scale + self.shift

    def then(self, other: "Axis") -> "Axis":
        return Axis(self.scale * other.scale, self.shift * other.scale + other.shift)


SAME = Axis()


@dataclass(frozen=True)
class Trial:
    """One observer's gaze during one showing. It has samples, events, or both."""

    observer: str
    name: str
    samples: Samples | None = None
    fixations: Events | None = None
    saccades: Events | None = None
    """Those that a blink spoiled have no position."""
    messages: tuple[Message, ...] = ()
    stimuli: tuple[str, ...] = ()
    """The names that the file gives to what was shown."""
    idle: bool = False
    """Whether the file says that no stimulus was shown, as during calibration."""
    place: Place | str | None = None
    clock: Literal["stimulus", "cut", "tracker"] = "tracker"
    """Whether time 0 is the stimulus's onset, the trial begins at the onset, or neither."""
    end: float = np.inf
    """When the stimulus was taken away."""

    @property
    def first_time(self) -> float:
        """The time of the first sample or event."""
        if self.samples:
            return float(self.samples.time[0])
        return min((float(e.onset[0]) for e in (self.fixations, self.saccades) if e), default=0.0)

    def between(self, start: float, stop: float) -> "Trial":
        """The part from `start` up to `stop`."""

        def span(times: Floats64) -> slice:
            return slice(*np.searchsorted(times, [start, stop]))

        samples, fixations, saccades = self.samples, self.fixations, self.saccades
        return replace(
            self,
            samples=samples and samples[span(samples.time)],
            fixations=fixations and fixations[span(fixations.onset)],
            saccades=saccades and saccades[span(saccades.onset)],
        )

    def mapped(self, time: Axis = SAME, x: Axis = SAME, y: Axis = SAME) -> "Trial":
        """The same trial on another clock or in other coordinates."""
        if time == x == y == SAME:
            return self
        scale, shift = np.array([time, time, x, y, x, y]).T
        gaze = self.samples
        return replace(
            self,
            samples=gaze and replace(gaze, time=time(gaze.time), x=x(gaze.x), y=y(gaze.y)),
            fixations=self.fixations and Events(self.fixations.table * scale + shift),
            saccades=self.saccades and Events(self.saccades.table * scale + shift),
            messages=tuple(Message(t * time.scale + time.shift, m) for t, m in self.messages),
            end=self.end * time.scale + time.shift,
        )


class Note(NamedTuple):
    """Something that was assumed. It is `doubtful` if the user should check it."""

    text: str
    doubtful: bool = False

    @property
    def level(self) -> int:
        """The level at which to log it."""
        return logging.WARNING if self.doubtful else logging.INFO


@dataclass
class Recording:
    """One file's trials, with positions in the file's own units."""

    name: str
    format: str
    trials: list[Trial] = field(default_factory=list)
    units: str = "px"
    origin: str = "top-left"
    relative_to: Literal["screen", "picture", "unstated"] = "screen"
    screen: tuple[int, int] | None = None
    usual_screen: tuple[int, int] | None = None
    """The screen on whose center this data set's clips were shown, if no other is given."""
    px_per_degree: float | None = None
    ordered: bool = True
    """False for a bare list of positions, whose order means nothing."""
    notes: list[Note] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
