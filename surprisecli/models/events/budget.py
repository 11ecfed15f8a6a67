"""Choosing events, and trimming them to fit a length."""

import bisect
import math
from collections.abc import Sequence

from surprisecli.models.events.grouping import CLEAR, Event, group, local_event
from surprisecli.models.events.moments import Moment

_CORE = 2.0  # Seconds; enough to see what an event is.
_SHORTEST = 0.5


def choose_events(
    moments: Sequence[Moment], size: tuple[int, int], *, top: int | None, seconds: float | None
) -> list[Event]:
    """The strongest `top` events of a clip displayed at (width, height), in at most `seconds`.

    One long event must not use up the time of many. So each clear event first gets a core around
    its peak. Then they get the rest of their length, and only then do faint events have a turn.
    """
    events = group(moments, size)[:top]
    clear = [i for i, event in enumerate(events) if event.score >= CLEAR]
    claims = [(i, _CORE) for i in clear] + [(i, math.inf) for i in range(len(events))]
    lengths: dict[int, float] = {}
    left = math.inf if seconds is None else seconds
    for i, wanted in claims:
        whole, had = events[i].end - events[i].start, lengths.get(i, 0)
        length = min(whole, wanted, had + left)
        if had or not lengths or length >= min(whole, _SHORTEST):
            lengths[i], left = length, max(left - (length - had), 0)
    return [_trim(events[i], lengths[i], moments, size) for i in sorted(lengths)]


def _trim(event: Event, length: float, moments: Sequence[Moment], size: tuple[int, int]) -> Event:
    """The stretch of this length that holds the peak and the most of the score."""
    if length >= event.end - event.start:
        return event
    first, last = (
        bisect.bisect_left(moments, time, key=lambda moment: moment.start)
        for time in (event.start, event.end)
    )
    run = moments[first:last]
    earliest = max(event.start, event.peak - 0.9 * length)
    latest = min(event.end - length, event.peak)

    def held(start: float) -> float:
        return sum(m.score * max(min(m.end, start + length) - max(m.start, start), 0) for m in run)

    start = max((min(max(moment.start, earliest), latest) for moment in run), key=held)
    if event.kind == "local":
        kept = local_event([m for m in run if m.end > start and m.start <= start + length], size)
        event = kept._replace(peak=event.peak)
    return event._replace(start=start, end=start + length)
