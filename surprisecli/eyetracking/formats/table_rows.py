"""A table's rows as arrays: times in seconds, positions with NaN where lost, and labels."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from surprisecli.arrays import Floats64
from surprisecli.errors import InputError
from surprisecli.eyetracking.eyes import mean_of_eyes, plausible
from surprisecli.eyetracking.formats.columns import Columns
from surprisecli.eyetracking.formats.units import likely_time_unit, likely_units
from surprisecli.eyetracking.options import SECONDS, UNITS, GazeOptions
from surprisecli.eyetracking.recording import Flags, Label, Labels, Note, Recording, Samples
from surprisecli.io.tables import read_columns

_YES = ["true", "valid", "yes", "y", "t", "ok", "good"]
_NO = ["false", "invalid", "no", "n", "f", "lost", "bad"]
_LABELS = {
    "(fix|fixation|visual intake)s?": Label.FIXATION,
    "(sac|sacc|saccade)s?": Label.SACCADE,
    "(smooth.?)?pursuit": Label.PURSUIT,
    "blinks?": Label.BLINK,
}
_NO_LABEL = "|other|unclassified|eyesnotfound|undefined|unknown|noise|gap|lost|pso|-|[.]|n/?a"


class Rows:
    """The rows of a table that hold gaze, by role. The other rows may hold messages."""

    def __init__(
        self, path: Path, columns: Columns, recording: Recording, options: GazeOptions
    ) -> None:
        self.columns, self.layout = columns, columns.layout
        self._recording, self._options = recording, options
        unused = () if "" not in columns.positions else ("left_x", "left_y", "right_x", "right_y")
        self._keys = {role: c.key for role, c in columns.roles.items() if role not in unused}
        if (place := self.layout.message_column) and place < len(columns.header.keys):
            self._keys.setdefault("message", columns.header.keys[place])
        self._all = self._table = read_columns(path, columns.header, set(self._keys.values()))
        saying = ("message", "event") if self.layout.rows is None else ("message",)
        self._says = next((role for role in saying if role in self), "")
        self._is_gaze = self._find_gaze()
        self._table = self._all.where(self._is_gaze)
        if not len(self._table):
            raise InputError(f"{path}: has a header but no gaze; export the recording again")
        self._time_unit: str | None = None

    def __len__(self) -> int:
        return len(self._table)

    def __contains__(self, role: str) -> bool:
        return role in self._keys

    def text(self, role: str) -> pl.Series:
        return self._table.text(self._keys[role]).alias(role)

    def numbers(self, role: str) -> Floats64:
        return self._table.numbers(self._keys[role])

    def position(self, role: str) -> Floats64:
        return plausible(self.numbers(role))

    def flags(self, role: str) -> Floats64:
        """A column of numbers, or of words for yes and no, as numbers."""
        words = self.text(role).str.to_lowercase()
        yes, no = words.is_in(_YES), words.is_in(_NO)
        values = yes.cast(pl.Float64).to_numpy(writable=True)
        rest = ~(yes | no)
        values[rest.to_numpy()] = self._table.where(rest).numbers(self._keys[role])
        return values

    def _find_gaze(self) -> pl.Series:
        if "kind" in self and self.layout.kinds:
            return self.text("kind").str.to_lowercase() == self.layout.kinds
        if not self._says:
            return pl.repeat(True, len(self), eager=True)
        placed = [self.text(eye + "x") != "" for eye in self.columns.positions]
        return pl.select(pl.any_horizontal(~self._has_message(), *placed)).to_series()

    def _has_message(self) -> pl.Series:
        """In a plain table, the words in `event` that are no labels are messages."""
        texts = self._all.text(self._keys[self._says])
        if self._says == "event":
            return ~texts.str.contains(f"(?i)^({'|'.join(_LABELS)}|{_NO_LABEL}|\\d+)$")
        return ~texts.is_in(["", ".", "0"])

    def messages(self) -> list[tuple[int, float, str]]:
        """Each message, after the number of the next row of gaze and its time."""
        if not self._says or "time" not in self:
            return []
        texts, has = self._all.text(self._keys[self._says]), self._has_message()
        if self.layout.message_column:
            has &= ~self._is_gaze
        else:  # Some programs repeat a message in every row until the next.
            has &= texts.ne_missing(texts.shift()) | ~self._is_gaze
        table = self._all.where(has)
        texts = texts.filter(has).str.strip_prefix("# Message: ")
        if "detail" in self:
            texts = (texts + " " + table.text(self._keys["detail"])).str.strip_chars()
        following = (self._is_gaze.cum_sum() - self._is_gaze.cast(pl.UInt32)).filter(has)
        times = table.numbers(self._keys["time"]) * SECONDS[self._unit_of("time")]
        found = zip(following.clip(0, len(self) - 1), times.tolist(), texts, strict=True)
        return [message for message in found if np.isfinite(message[1])]

    def seconds(self, role: str) -> Floats64:
        """A column of times or durations."""
        values = self.numbers(role) * SECONDS[self._unit_of(role)]
        values[~(np.abs(values) < 1e12)] = np.nan
        return values

    def _unit_of(self, role: str) -> str:
        """The unit that the user gives, or the title, or the layout, or else the numbers."""
        roles, layout = self.columns.roles, self.layout
        stated = roles[role].unit
        if stated in SECONDS and (role != "time" or not self._options.time_unit):
            return stated
        if role == "duration" and layout.duration_unit:
            return layout.duration_unit
        if role == "duration" and not layout.time_unit:
            likely = likely_time_unit(self.numbers(role), "fixations")
            if likely or "time" not in self:
                return likely or self._options.time_unit or "ms"
        if role != "time" and "time" in self:
            return self._unit_of("time")
        self._time_unit = self._time_unit or self._options.time_unit or self._inferred_unit(role)
        return self._time_unit

    def _inferred_unit(self, role: str) -> str:
        column = self.columns.roles[role]
        if self.layout.time_unit and not column.unit:
            return self.layout.time_unit
        time = self.numbers(role)
        with np.errstate(invalid="ignore"):
            spans = self.numbers("end") - time if "end" in self else np.abs(np.diff(time))
        unit = {"seconds": "s", "milliseconds": "ms"}.get(column.name)
        if "from_x" in self:
            spans = spans * 10  # A saccade lasts about a tenth as long as a fixation.
        if not unit and not column.unit:
            lasting = "end" in self or "duration" in self
            unit = likely_time_unit(spans, "fixations" if lasting else self.layout.rows)
        if not unit:
            raise InputError(
                f"{self._table.path}: the unit of column {column.key!r} is unclear; give "
                f"--time-unit s, ms, us or ns, or --columns frame={column.key} with --rate"
            )
        self._recording.notes.append(Note(f"times are taken to be in {unit} (--time-unit)"))
        return unit

    def time(self, rate: float | None) -> Floats64 | None:
        """Each row's time, from its own column or from frame numbers, if there is either."""
        if "time" in self:
            return self.seconds("time")
        if "end" in self and "duration" in self:
            return self.seconds("end") - self.seconds("duration")
        if "frame" not in self:
            return None
        if not rate:
            raise InputError(f"{self._table.path}: has frame numbers but no times; give --rate")
        first = self.layout.first_frame
        self._recording.notes.append(Note(f"frame {first} is at time 0, at {rate:g} frames/s"))
        return (self.numbers("frame") - first) / rate

    def _valid(self, eye: str) -> Flags:
        """Which rows the tracker's flags leave, for one eye or for the combined gaze."""
        valid = np.ones(len(self), bool)
        for role in {"valid", eye + "valid"} & self._keys.keys():
            words = self.text(role).head(100).str.to_lowercase().is_in(_YES + _NO).any()
            valid &= self.flags(role) > 0 if words else self.layout.valid(self.flags(role))
        for role in {"blink", eye + "blink"} & self._keys.keys():
            valid &= ~(self.flags(role) > 0)
        sides = [side for side in ("left_", "right_") if side + "valid" in self]
        if not eye and sides and "valid" not in self and self.layout.rows is None:
            valid &= np.any([self._valid(side) for side in sides], axis=0)
        return valid

    def gaze(self, time: Floats64, lost_codes: Sequence[float]) -> Samples:
        """The position in each row: the mean of the eyes that were seen."""
        eyes = []
        for eye in self.columns.positions:
            x, y = self.numbers(eye + "x"), self.numbers(eye + "y")
            lost = ~self._valid(eye) | (np.maximum(np.abs(x), np.abs(y)) >= self.layout.overflow)
            coded = np.flatnonzero(x == y)
            x[coded[np.isin(x[coded], lost_codes)]] = np.nan
            x[lost] = np.nan
            eyes.append((x, y))
        return mean_of_eyes(time, eyes)

    def units(self, gaze: Samples) -> str:
        """The unit of positions."""
        column = self.columns.roles[self.columns.positions[0] + "x"]
        named = "fraction" if "norm" in column.name else None
        units = self._options.units or column.unit or self.layout.units or named
        if units is None and (units := likely_units(gaze.x, gaze.y)) == "fraction":
            self._recording.notes.append(Note("positions are taken to be fractions (--units)"))
        if units not in UNITS:
            raise InputError(
                f"{self._table.path}: column {column.key!r} is not in pixels, fractions or "
                "degrees; choose other columns with --columns, or give --units"
            )
        return units

    def right_eye(self) -> Flags | None:
        """Which rows are of the right eye, if each eye has rows of its own."""
        if "eye" not in self:
            return None
        right = self.text("eye").str.contains("(?i)^(r|1$)").to_numpy()
        return right if right.any() and not right.all() else None

    def labels(self) -> Labels | None:
        """The tracker's label of each row, if the table has any."""
        found = []
        for role in {"event", "left_event", "right_event"} & self._keys.keys():
            words = self.text(role)
            codes = {word: self._label(word) for word in words.unique()}
            found.append(words.replace_strict(codes, return_dtype=pl.UInt8).to_numpy())
        for eye in "left_", "right_":
            if eye + "saccade" in self:
                moving = self.flags(eye + "saccade")
                found.append(np.select([moving > 0, moving == 0], [Label.SACCADE, Label.FIXATION]))
        return np.max(found, axis=0).astype(np.uint8) if found else None

    def _label(self, word: str) -> int:
        if self.layout.codes:
            return int(self.layout.codes.get(word.partition(".")[0], Label.OTHER))
        labels = (label for name, label in _LABELS.items() if re.fullmatch(name, word, re.I))
        return int(next(labels, Label.OTHER))
