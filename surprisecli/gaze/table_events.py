"""The events that a tracker marks in a table of samples."""

from dataclasses import replace

import numpy as np

from surprisecli.gaze.eyes import paint
from surprisecli.gaze.recording import Events, Floats, Label, Samples
from surprisecli.gaze.runs import Indices, fixations_in, runs, saccades_in
from surprisecli.gaze.table_rows import Rows

_DETAILS = ("fixation_x", "fixation_y", "target_x", "target_y")


class Marks:
    """A table's labels and fixation numbers, row by row."""

    def __init__(self, rows: Rows, gaze: Samples) -> None:
        labels = rows.labels()
        self._numbers = rows.numbers("event_number") if "event_number" in rows else None
        if "fixation" in rows:
            self._numbers = rows.numbers("fixation")
            if labels is None:
                inside = self._numbers >= 0
                inside &= rows.flags("in_fixation") > 0 if "in_fixation" in rows else True
                labels = np.where(inside, Label.FIXATION, Label.OTHER).astype(np.uint8)
        if self._numbers is not None:
            self._numbers = np.nan_to_num(self._numbers)
        if labels is not None and "in_blink" in rows:
            labels[(rows.numbers("in_blink") > 0) & (labels == Label.OTHER)] = Label.BLINK
        if labels is not None and ("left_saccade" in rows or "right_saccade" in rows):
            _unmask_blinks(labels, gaze)
        self._labels = labels if labels is not None and (labels > Label.BLINK).any() else None
        self._has_saccades = labels is not None and bool((labels == Label.SACCADE).any())
        self._details: dict[str, Floats] = {r: rows.numbers(r) for r in _DETAILS if r in rows}
        if "fixation_start" in rows:
            self._details["fixation_start"] = rows.seconds("fixation_start")

    def apply(
        self, samples: Samples, group: Indices
    ) -> tuple[Samples, Events | None, Events | None]:
        """Label the samples that come from the rows `group`, and give their events."""
        if self._labels is None:
            return samples, None, None
        labels = self._labels[group]
        numbers = None if self._numbers is None else self._numbers[group]
        details = {role: values[group] for role, values in self._details.items()}
        first, last = runs((labels == Label.FIXATION) | (labels == Label.PURSUIT), numbers)
        if numbers is not None and len(first):  # A fixation goes on across a few lost samples.
            new = np.append(True, numbers[first[1:]] != numbers[first[:-1]])
            first, last = first[new], last[np.roll(new, -1)]
        fixations = fixations_in(samples, first, last)
        if details.keys() >= {"fixation_start", "fixation_x", "fixation_y"}:
            onset, x, y = (details[f"fixation_{part}"][last] for part in ("start", "x", "y"))
            fixations = Events.of(np.fmin(onset, fixations.onset), fixations.offset, x, y)
            paint(labels, samples.time, fixations, Label.FIXATION)
        saccades = None
        if self._has_saccades:
            first, last = runs(labels == Label.SACCADE, numbers)
            saccades = saccades_in(samples, first, last)
            if details.keys() >= {"target_x", "target_y"}:
                saccades = _aimed_saccades(
                    samples, labels, details["target_x"], details["target_y"]
                )
            saccades = saccades[saccades.seen]
        return replace(samples, labels=labels), fixations[fixations.seen], saccades


def _unmask_blinks(labels: np.ndarray, gaze: Samples) -> None:
    """EyeLink wraps each blink in a saccade; call that a blink too."""
    lost = np.append(0, np.cumsum(np.isnan(gaze.x)))
    for first, last in zip(*runs(labels == Label.SACCADE), strict=True):
        if lost[last + 1] > lost[first]:
            labels[first : last + 1] = Label.BLINK


def _aimed_saccades(samples: Samples, labels: np.ndarray, x: Floats, y: Floats) -> Events:
    """Saccades whose first row gives their target."""
    aimed = np.nan_to_num(np.abs(x) + np.abs(y)) > 0
    first, last = runs((labels == Label.SACCADE) | aimed, np.cumsum(aimed))
    first, last = first[aimed[first]], last[aimed[first]]
    saccades = saccades_in(samples, first, last)
    return Events.of(
        saccades.onset, saccades.offset, x[first], y[first], samples.x[first], samples.y[first]
    )
