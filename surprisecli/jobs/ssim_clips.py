"""`surprise ssim-weight` on two clips."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from surprisecli.batch.task import Row, Task
from surprisecli.errors import InputError
from surprisecli.jobs.clips import Analysed, analyse
from surprisecli.jobs.ssim import HEADER, SsimSettings, naming
from surprisecli.media.video_in import Clip, Frame
from surprisecli.models.ssim import auto_factor
from surprisecli.models.ssim_score import SsimReference
from surprisecli.models.video.settings import VideoSettings

_TIMING_SLACK = 0.004  # Seconds. Containers round their stamps, some to 1/600 s.


@dataclasses.dataclass(frozen=True)
class ClipSsimJob:
    """Score each frame against the reference's, weighted by a video model's map of that one."""

    reference: Path
    reference_name: str
    settings: SsimSettings

    header = (*HEADER, "frame", "time")

    def __call__(self, task: Task) -> Iterable[Row]:
        """Rows come only at the end, so clips that turn out not to match give none."""
        with (
            Clip(self.reference, name=self.reference_name, threads=task.threads) as reference,
            Clip(task.source, name=task.name, threads=task.threads) as distorted,
        ):
            scores = list(self._scores(reference, distorted, task))
        self.settings.note_downsampling([auto_factor(*reference.size)])
        means = np.array([score[:2] for score in scores]).mean(axis=0).tolist()
        scores.append((*means, "total", None))
        return [(self.reference_name, task.name, *score) for score in scores]

    def _scores(self, reference: Clip, distorted: Clip, task: Task) -> Iterator[Row]:
        settings = self.settings
        weights = settings.read_weights(self.reference)
        own = weights is not None
        models = [] if own else [settings.model]
        results = analyse(
            reference, models, VideoSettings(), threads=task.threads, progress=task.progress
        )
        with contextlib.closing(results):
            for result, frame in self._in_step(results, distorted):
                pictures = reference.picture(result.frame), distorted.picture(frame)
                with naming(distorted.name):
                    quality = SsimReference(
                        pictures[0],
                        scales=settings.scales,
                        pooling=settings.pooling,
                        model=settings.model if own else result.maps[settings.model].master,
                        weights=weights,
                    ).compare(pictures[1])
                yield quality.ssim, quality.weighted_ssim, result.frame.number, result.frame.time

    def _in_step(
        self, results: Iterable[Analysed], distorted: Clip
    ) -> Iterator[tuple[Analysed, Frame]]:
        for count, (result, frame) in enumerate(itertools.zip_longest(results, distorted.frames())):
            if result is None or frame is None:
                raise InputError(
                    f"{distorted.name}: is {'longer' if result is None else 'shorter'} than "
                    f"{self.reference_name}; {count} frames pair up, so trim both to those"
                )
            if abs(result.frame.time - frame.time) > _TIMING_SLACK:
                raise InputError(
                    f"{distorted.name}: shows frame {count} at {frame.time:.3f} s and "
                    f"{self.reference_name} at {result.frame.time:.3f} s; encode it with the "
                    "reference's timing"
                )
            yield result, frame
