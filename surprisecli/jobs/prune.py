"""`surprise prune` on one clip: a pass to find its events, and another to picture them."""

import contextlib
import dataclasses
import logging
from collections.abc import Sequence
from fractions import Fraction

from surprisecli.batch.task import Row, Task
from surprisecli.errors import CallError
from surprisecli.jobs.clips import analyse
from surprisecli.media.video_in import Clip
from surprisecli.models.events.budget import choose_events
from surprisecli.models.events.grouping import Event
from surprisecli.models.events.moments import SETTINGS, MomentLog

_THUMBNAIL = 400


@dataclasses.dataclass(frozen=True, kw_only=True)
class PruneJob:
    """Gives a row for each event, and writes the digest and the contact sheet."""

    top: int | None
    share: float | None
    seconds: float | None
    start: float
    end: float | None
    size: tuple[int, int] | None
    fps: Fraction | None

    header = ("file", "rank", *Event._fields)

    def __call__(self, task: Task) -> list[Row]:
        """Process one clip."""
        with self._open(task) as clip:
            if task.outputs and not clip.can_reopen:
                raise CallError(
                    f"{task.name}: a digest or sheet reads the clip twice; save it to a file first"
                )
            events = self._find(clip, task)
        if not events:
            logging.getLogger(__name__).info("%s: nothing happens in it", task.name)
        if task.outputs:
            with self._open(task) as clip:
                self._picture(clip, events, task)
        return [(task.name, rank, *event) for rank, event in enumerate(events, 1)]

    def _open(self, task: Task) -> Clip:
        return Clip(task.source, name=task.name, fps=self.fps, threads=task.threads)

    def _find(self, clip: Clip, task: Task) -> list[Event]:
        settings, log = dataclasses.replace(SETTINGS, size=self.size), MomentLog()
        results = analyse(
            clip,
            ["surprise"],
            settings,
            start=self.start,
            end=self.end,
            threads=task.threads,
            progress=task.progress,
        )
        with contextlib.closing(results):
            for result in results:
                log.add(result.frame.time, result.picture, result.maps["surprise"].channels)
        moments = log.finish()
        seconds = self.share * (moments[-1].end - moments[0].start) if self.share else self.seconds
        return choose_events(moments, clip.size, top=self.top, seconds=seconds)

    def _picture(self, clip: Clip, events: Sequence[Event], task: Task) -> None:
        from surprisecli.drawing.events import SHEET_EVENTS, digest_frame, save_contact_sheet
        from surprisecli.media.video_out import VideoWriter

        sheets = [path for path in task.outputs if path.suffix == ".png"]
        width, height = (max(1, side * _THUMBNAIL // max(clip.size)) for side in clip.size)
        on_sheet, peaks = set(events[:SHEET_EVENTS] if sheets else ()), {}
        with contextlib.ExitStack() as stack:
            digests = [
                stack.enter_context(VideoWriter(path, clip, sound=True, threads=task.threads))
                for path in task.outputs
                if path not in sheets
            ]
            for event in sorted(events if digests else on_sheet, key=lambda event: event.start):
                for frame in clip.frames(event.start, event.end):
                    if event in on_sheet and event not in peaks and frame.is_from(event.peak):
                        peaks[event] = clip.picture(frame, (width, height))
                    for digest in digests:
                        digest.write(
                            digest_frame(clip.picture(frame), event, frame.time), frame.time
                        )
                for digest in digests:
                    digest.cut()
            for digest in digests if not events else ():  # A video cannot have no frames.
                digest.write(clip.picture(next(clip.frames())), 0)
        for path in sheets:
            save_contact_sheet(path, events, peaks, clip.size)
