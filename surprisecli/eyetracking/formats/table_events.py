"""The samples, fixations and saccades that some rows of a table hold."""

from dataclasses import replace

import numpy as np

from surprisecli.arrays import Floats64
from surprisecli.eyetracking.eyes import EyeEvents, mean_of_eyes, merge_eyes, paint, spread_stamps
from surprisecli.eyetracking.formats.table_rows import Rows
from surprisecli.eyetracking.recording import Events, Flags, Label, Labels, Samples
from surprisecli.eyetracking.runs import Indices, fixations_in, runs, saccades_in

Contents = tuple[Samples | None, Events | None, Events | None]


class EventRows:
    """A table with a row for each fixation, or for each saccade."""

    def __init__(self, rows: Rows, gaze: Samples, kind: str) -> None:
        self._saccades, self._right = kind == "saccades", rows.right_eye()
        end = gaze.time
        self._open_ended = kind == "fixations" and "duration" not in rows and "end" not in rows
        if "duration" in rows:
            end = gaze.time + rows.seconds("duration")
        elif "end" in rows:
            end = rows.seconds("end")
        starts = [rows.position(r) for r in ("from_x", "from_y") if self._saccades and r in rows]
        end = np.where(end >= gaze.time, end, np.nan)
        self._events = Events.of(gaze.time, end, gaze.x, gaze.y, *starts)
        self._wanted = np.ones(len(rows), bool)
        if not self._saccades and (labels := rows.labels()) is not None:  # Events of all kinds.
            self._wanted = ~np.isin(labels, [Label.SACCADE, Label.BLINK])
        if "fixation" in rows:  # A fixation may be repeated for each frame or sample.
            self._wanted[1:] &= (np.diff(rows.numbers("fixation")) != 0) | (np.diff(gaze.time) < 0)

    def of(self, group: Indices) -> Contents:
        group = group[self._wanted[group]]
        events = self._events[group]
        if self._open_ended:
            events.offset[:-1] = events.onset[1:]
        if self._right is not None:
            none, right = events[:0], self._right[group]
            lists = [
                (none, e) if self._saccades else (e, none) for e in (events[~right], events[right])
            ]
            events = merge_eyes([EyeEvents(*both, none) for both in lists])[self._saccades]
        return (None, None, events) if self._saccades else (None, events, None)


class SampleRows:
    """A table with a row for each sample, in which the tracker may have marked its events."""

    def __init__(self, rows: Rows, gaze: Samples) -> None:
        self._gaze, self._right = gaze, rows.right_eye()
        numbered = [role for role in ("fixation", "event_number") if role in rows]
        self._numbers = np.nan_to_num(rows.numbers(numbered[0]), nan=-1) if numbered else None
        self._labels = self._marks(rows)
        self._has_saccades = self._labels is not None and Label.SACCADE in self._labels
        self._fixations = self._targets = None
        if all(f"fixation_{part}" in rows for part in ("start", "x", "y")):
            places = rows.position("fixation_x"), rows.position("fixation_y")
            self._fixations = Events.of(rows.seconds("fixation_start"), gaze.time, *places)
        if "target_x" in rows and "target_y" in rows:
            self._targets = np.column_stack([rows.position("target_x"), rows.position("target_y")])

    def _marks(self, rows: Rows) -> Labels | None:
        labels = rows.labels()
        if labels is None and "fixation" in rows and self._numbers is not None:
            inside = self._numbers >= 0
            inside &= rows.flags("in_fixation") > 0 if "in_fixation" in rows else True
            labels = np.where(inside, Label.FIXATION, Label.OTHER).astype(np.uint8)
        if labels is None or not (labels > Label.BLINK).any():
            return None
        if rows.layout.rows is None and Label.SACCADE not in labels:
            return None  # In a plain table, a lone `fixation` may be a phase of the trial.
        if self._numbers is not None and self._gaze.rate > 40:
            fixed = self._numbers[labels == Label.FIXATION]
            if np.count_nonzero(np.diff(fixed)) > len(fixed) / 2:
                return None  # Tobii's raw filter calls every sample a fixation.
        if "in_blink" in rows:
            labels[(rows.numbers("in_blink") > 0) & (labels == Label.OTHER)] = Label.BLINK
        if "left_saccade" in rows or "right_saccade" in rows:  # EyeLink wraps blinks in saccades.
            for first, last in zip(*runs(labels == Label.SACCADE), strict=True):
                if np.isnan(self._gaze.x[first : last + 1]).any():
                    labels[first : last + 1] = Label.BLINK
        return labels

    def of(self, group: Indices) -> Contents:
        samples = self._gaze[group]
        if self._right is not None:
            samples, first = _paired(samples, self._right[group])
            group = group[first]
        samples = replace(samples, time=spread_stamps(samples.time))
        if self._labels is None:
            return samples, None, None
        labels = self._labels[group]
        numbers = None if self._numbers is None else self._numbers[group]
        first, last = runs((labels == Label.FIXATION) | (labels == Label.PURSUIT), numbers)
        if numbers is not None and len(first):  # A fixation goes on across a few lost samples.
            new = np.append(True, numbers[first[1:]] != numbers[first[:-1]]) | (numbers[first] < 0)
            first, last = first[new], last[np.roll(new, -1)]
        fixations = fixations_in(samples, first, last)
        if self._fixations is not None:  # Its last row has the whole of a running fixation.
            fixations = self._fixations[group[last]]
            fixations = fixations[fixations.onset <= fixations.offset]
            paint(labels, samples.time, fixations, Label.FIXATION)
        saccades = None
        if self._targets is not None:
            saccades = _aimed_saccades(samples, labels, self._targets[group])
        elif self._has_saccades:
            saccades = saccades_in(samples, *runs(labels == Label.SACCADE, numbers))
        return replace(samples, labels=labels), fixations[fixations.seen], saccades


def _paired(samples: Samples, right: Flags) -> tuple[Samples, Indices]:
    """One sample for each time, from a row for each eye, and the first row of each."""
    stamps, first, stamp = np.unique(samples.time, return_index=True, return_inverse=True)
    eyes = np.full((2, 2, len(stamps)), np.nan)
    eyes[right.astype(int), :, stamp] = np.column_stack([samples.x, samples.y])
    return mean_of_eyes(stamps, [(x, y) for x, y in eyes]), first


def _aimed_saccades(samples: Samples, labels: Labels, targets: Floats64) -> Events:
    """Saccades whose first row gives their target."""
    aimed = np.abs(targets).sum(axis=1) > 0
    first, last = runs((labels == Label.SACCADE) | aimed, np.cumsum(aimed))
    first, last = first[aimed[first]], last[aimed[first]]
    saccades = saccades_in(samples, first, last)
    saccades.table[:, 2:] = np.column_stack([samples.x[first], samples.y[first], targets[first]])
    return saccades
