"""From scored moments to events."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from surprisecli.models.events.moments import Moment

THRESHOLD = 0.12
"""The least score of a local event."""
CLEAR = 1.5 * THRESHOLD
"""A score that noise does not reach."""

_SETTLING = 1.25  # Seconds for which the cascade rings after the whole picture has changed.
_EDGE = 0.25  # An event lasts while its score is at least this share of its peak.
_PAUSE, _PAUSE_IN_PLACE = 0.6, 4.0  # Seconds of calm that an event may hold.
_REACH = 15.0  # Seconds on either side of the peak.


class Event(NamedTuple):
    """Something that happened. Times are in seconds; the box is in displayed pixels."""

    kind: str
    """One of "local", "cut" and "exposure"."""
    start: float
    peak: float
    end: float
    score: float
    x: int
    y: int
    width: int
    height: int


def group(moments: Sequence[Moment], size: tuple[int, int]) -> list[Event]:
    """All events of a clip that is displayed at (width, height), strongest first. None overlap."""
    events = list(_scene_changes(moments, size))
    free, calm_from = [], moments[0].start + _SETTLING / 2 if moments else 0
    for moment in moments:
        calm_from = moment.end + _SETTLING if moment.change else calm_from
        free.append(moment.start >= calm_from)
    for index in sorted(range(len(moments)), key=lambda i: -moments[i].score):
        peak = moments[index]
        nearby = moments[max(index - 3, 0) : index + 4]
        # The slope of a stronger event, or of a scene change, is no event of its own.
        if free[index] and peak.score >= max(THRESHOLD, *(moment.score for moment in nearby)):
            first, last = (_extent(moments, free, index, step) for step in (-1, 1))
            free[first : last + 1] = [False] * (last + 1 - first)
            events.append(local_event(moments[first : last + 1], size))
    return sorted(events, key=lambda event: -event.score)


def _scene_changes(moments: Sequence[Moment], size: tuple[int, int]) -> Iterator[Event]:
    """Their scores lie just above `CLEAR`, so all but the faintest local events rank higher."""
    for kind, grouped in itertools.groupby(moments, lambda moment: moment.change):
        if kind:
            run = list(grouped)
            peak = max(run, key=lambda moment: moment.size)
            score = CLEAR * (1 + peak.size / 4)
            yield Event(kind, run[0].start, peak.peak, run[-1].end, score, 0, 0, *size)


def _extent(moments: Sequence[Moment], free: list[bool], index: int, step: int) -> int:
    """The last moment, in one direction, that belongs to the event which peaks at `index`."""
    peak, last = moments[index], index
    level = max(_EDGE * peak.score, THRESHOLD)
    for i in range(index + step, len(moments) if step > 0 else -1, step):
        moment, edge = moments[i], moments[last]
        pause = max(moment.start - edge.end, edge.start - moment.end)
        too_far = pause > _PAUSE_IN_PLACE or abs(moment.peak - peak.peak) > _REACH
        if too_far or not free[i] or moment.score > peak.score:
            break
        if moment.score >= level and (pause <= _PAUSE or _touch(moment, edge)):
            last = i
    return last


def _touch(a: Moment, b: Moment) -> bool:
    return all(a.box[i] <= b.box[i + 2] and b.box[i] <= a.box[i + 2] for i in (0, 1))


def local_event(run: Sequence[Moment], size: tuple[int, int]) -> Event:
    """The event that these moments make. Its box holds the places of the strong ones."""
    peak = max(run, key=lambda moment: moment.score)
    boxes = [moment.box for moment in run if moment.score >= 0.4 * peak.score]
    x, y = (round(min(box[i] for box in boxes) * size[i]) for i in (0, 1))
    right, bottom = (round(max(box[i + 2] for box in boxes) * size[i]) for i in (0, 1))
    start, end = run[0].start, run[-1].end
    return Event("local", start, peak.peak, end, peak.score, x, y, right - x, bottom - y)
