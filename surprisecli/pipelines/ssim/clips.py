"""Weighted SSIM of two clips."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from surprisecli.arrays import Floats64
from surprisecli.errors import InputError, naming
from surprisecli.io.csv_out import Row, write_csv
from surprisecli.io.files import Outputs, writing
from surprisecli.io.video_in import Clip, Frame
from surprisecli.models.ssim.score import SsimReference
from surprisecli.models.ssim.similarity import auto_factor
from surprisecli.models.video.settings import DEFAULTS
from surprisecli.models.video.stream import Engine
from surprisecli.pipelines.clips import Analysed, ClipSource, analyse, open_clip
from surprisecli.pipelines.options import Rate
from surprisecli.pipelines.ssim import stills
from surprisecli.pipelines.ssim.stills import SsimScorer, Weights

FORMATS = {".csv"}
HEADER = (*stills.HEADER, "frame", "time")

_TIMING_SLACK = 0.004  # Seconds. Containers round their stamps, some to 1/600 s.


class ClipQuality(NamedTuple):
    """The scores and the time of each frame. Their means are the scores of the whole clip."""

    ssim: Floats64
    weighted_ssim: Floats64
    time: Floats64


def clip_ssim(
    reference: ClipSource,
    distorted: ClipSource,
    *,
    fps: Rate | None = None,
    scales: str = "auto",
    pooling: str = "average",
    model: str = "surprise",
    weights: Weights = None,
    output: Outputs = (),
    overwrite: bool = False,
) -> ClipQuality:
    """Score each frame against the reference's, weighted by a video model's map of that one.

    The clips are paths, or uint8 frames with their rate `fps`. The other options are those of
    `weighted_ssim`.
    """
    scorer = SsimScorer(scales, pooling, model, weights)
    inputs = [reference, distorted, *scorer.weight_files(reference)]
    with (
        writing(output, formats=FORMATS, inputs=inputs, overwrite=overwrite) as paths,
        open_clip(reference, fps=fps) as original,
        open_clip(distorted, fps=fps) as copy,
    ):
        scores = list(_scores(original, copy, scorer, scorer.own_weights(reference)))
        quality = ClipQuality(*np.array(scores).T)
        for path in paths:
            write_csv(path, HEADER, rows(copy.name, quality, reference=original.name))
    scorer.note_downsampling([auto_factor(*original.size)])
    return quality


def rows(name: str, quality: ClipQuality, *, reference: str) -> Iterator[Row]:
    """A CSV row for each frame, and one for their mean."""
    for number, (plain, weighted, time) in enumerate(np.transpose(quality).tolist()):
        yield reference, name, plain, weighted, number, time
    yield reference, name, *np.mean(quality[:2], axis=1).tolist(), "total", None


def _scores(
    reference: Clip, distorted: Clip, scorer: SsimScorer, weights: Floats64 | None
) -> Iterator[tuple[float, float, float]]:
    engine = Engine([scorer.model] if weights is None else [], reference.size, DEFAULTS)
    with contextlib.closing(analyse(reference, engine)) as results:
        for result, frame in _in_step(results, reference, distorted):
            pictures = reference.picture(result.frame), distorted.picture(frame)
            with naming(distorted.name):
                quality = SsimReference(
                    pictures[0],
                    scales=scorer.scales,
                    pooling=scorer.pooling,
                    model=result.maps[scorer.model].master if result.maps else scorer.model,
                    weights=weights,
                ).compare(pictures[1])
            yield quality.ssim, quality.weighted_ssim, result.frame.time


def _in_step(
    results: Iterable[Analysed], reference: Clip, distorted: Clip
) -> Iterator[tuple[Analysed, Frame]]:
    for count, (result, frame) in enumerate(itertools.zip_longest(results, distorted.frames())):
        if result is None or frame is None:
            raise InputError(
                f"{distorted.name}: is {'longer' if result is None else 'shorter'} than "
                f"{reference.name}; {count} frames pair up, so trim both to those"
            )
        if abs(result.frame.time - frame.time) > _TIMING_SLACK:
            raise InputError(
                f"{distorted.name}: shows frame {count} at {frame.time:.3f} s and "
                f"{reference.name} at {result.frame.time:.3f} s; encode it with the "
                "reference's timing"
            )
        yield result, frame
