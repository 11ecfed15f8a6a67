"""`surprise prune`: a pass over a clip to find its events, and another to picture them."""

import contextlib
import dataclasses
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from surprisecli.errors import CallError
from surprisecli.io.csv_out import Row, write_csv
from surprisecli.io.files import Outputs, writing
from surprisecli.io.video_in import Clip
from surprisecli.models.events.budget import choose_events
from surprisecli.models.events.grouping import Event
from surprisecli.models.events.moments import MODEL, SETTINGS, MomentLog
from surprisecli.models.video.stream import Engine
from surprisecli.pipelines.clips import ClipSource, analyse, open_clip
from surprisecli.pipelines.options import Rate, parse_keep

FORMATS = {".mp4", ".mkv", ".png", ".csv"}
HEADER = ("file", "rank", *Event._fields)

_THUMBNAIL = 400


def find_events(
    frames: ClipSource,
    times: Iterable[float] | None = None,
    *,
    top: int | None = None,
    keep: str | None = None,
    seconds: float | None = None,
    start: float = 0,
    end: float | None = None,
    size: tuple[int, int] | None = None,
    fps: Rate | None = None,
    output: Outputs = (),
    overwrite: bool = False,
) -> list[Event]:
    """The events of a clip, strongest first, as `surprise prune` finds them.

    `frames` is a path, or uint8 frames with their `times` or their rate `fps`. `top` limits the
    number of events. `keep` ("10%" or "90s") or `seconds` limits their total length, by trimming
    and dropping; without either, all events are whole. `output` names files to write as -o does.
    """
    if keep is not None and seconds is not None:
        raise CallError("`keep` and `seconds` both limit the length; give one")
    share, seconds = (None, seconds) if keep is None else parse_keep(keep)
    with writing(output, formats=FORMATS, inputs=[frames], overwrite=overwrite) as paths:
        pictures = [path for path in paths if path.suffix != ".csv"]
        with open_clip(frames, times, fps) as clip:
            if pictures and not clip.can_reopen:
                raise CallError(
                    f"{clip.name}: a digest or sheet reads the clip twice; save it to a file first"
                )
            engine = Engine([MODEL], clip.size, dataclasses.replace(SETTINGS, size=size))
            log = MomentLog()
            with contextlib.closing(analyse(clip, engine, start=start, end=end)) as results:
                for result in results:
                    log.add(result.frame.time, result.picture, result.maps[MODEL].channels)
        moments = log.finish()
        seconds = share * (moments[-1].end - moments[0].start) if share else seconds
        events = choose_events(moments, clip.size, top=top, seconds=seconds)
        if not events:
            logging.getLogger(__name__).info("%s: nothing happens in it", clip.name)
        if pictures:
            with open_clip(frames, times, fps) as clip:
                _picture(clip, events, pictures)
        for path in set(paths) - set(pictures):
            write_csv(path, HEADER, rows(clip.name, events))
    return events


def rows(name: str, events: Sequence[Event]) -> list[Row]:
    """A CSV row for each event."""
    return [(name, rank, *event) for rank, event in enumerate(events, 1)]


def _picture(clip: Clip, events: Sequence[Event], paths: Sequence[Path]) -> None:
    from surprisecli.drawing.events import SHEET_EVENTS, digest_frame, save_contact_sheet
    from surprisecli.io.video_out import VideoWriter

    sheets = [path for path in paths if path.suffix == ".png"]
    width, height = (max(1, side * _THUMBNAIL // max(clip.size)) for side in clip.size)
    on_sheet, peaks = set(events[:SHEET_EVENTS] if sheets else ()), {}
    with contextlib.ExitStack() as stack:
        videos = (VideoWriter(path, clip, sound=True) for path in paths if path not in sheets)
        digests = list(map(stack.enter_context, videos))
        for event in sorted(events if digests else on_sheet, key=lambda event: event.start):
            for frame in clip.frames(event.start, event.end):
                if event in on_sheet and event not in peaks and frame.is_from(event.peak):
                    peaks[event] = clip.picture(frame, (width, height))
                for digest in digests:
                    digest.write(digest_frame(clip.picture(frame), event, frame.time), frame.time)
            for digest in digests:
                digest.cut()
        for digest in digests if not events else ():  # A video cannot have no frames.
            digest.write(clip.picture(next(clip.frames())), 0)
    for path in sheets:
        save_contact_sheet(path, events, peaks, clip.size)
