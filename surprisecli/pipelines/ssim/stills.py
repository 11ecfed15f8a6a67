"""Weighted SSIM of stills."""

import dataclasses
import logging
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surprisecli.drawing.quality import quality_panels
from surprisecli.drawing.views import in_color
from surprisecli.errors import naming
from surprisecli.io.csv_out import Row, write_csv
from surprisecli.io.files import Outputs, PathLike, is_path, name_of, writing
from surprisecli.io.images import ImageSource, as_picture, write_image
from surprisecli.io.inputs import Input, fill_template
from surprisecli.models.ssim.score import Quality, SsimReference

FORMATS = {".csv", ".png"}
HEADER = ("reference", "distorted", "ssim", "weighted_ssim")

Weights = PathLike | NDArray[np.number] | None
"""The user's own map, or its file, in whose name `{stem}` stands for the reference's."""

_log = logging.getLogger(__name__)


def weighted_ssim(
    reference: ImageSource,
    distorted: ImageSource,
    *,
    scales: str = "auto",
    pooling: str = "average",
    model: str = "surprise",
    weights: Weights = None,
    output: Outputs = (),
    overwrite: bool = False,
) -> Quality:
    """Score one pair of files or uint8 pictures, as `surprise ssim-weight` does.

    `SsimReference` explains the options. `output` names files to write as the command's -o does.
    """
    scorer = SsimScorer(scales, pooling, model, weights)
    return scorer.score(reference, distorted, output=output, overwrite=overwrite)


def rows(name: str, quality: Quality, *, reference: str) -> list[Row]:
    """The one CSV row of a pair."""
    return [(reference, name, quality.ssim, quality.weighted_ssim)]


@dataclasses.dataclass
class SsimScorer:
    """The options that decide a score. It keeps the last reference file with its weights."""

    scales: str
    pooling: str
    model: str
    weights: Weights

    def __post_init__(self) -> None:
        self._last: dict[PathLike, SsimReference] = {}

    def weight_files(self, reference: object) -> list[str]:
        """The file of the user's map for this reference, if there is one."""
        if not is_path(self.weights):
            return []
        return [str(fill_template(str(self.weights), Input(name_of(reference))))]

    def own_weights(self, reference: object) -> Any:
        """The user's map for this reference, or None if a model is to make it."""
        for path in self.weight_files(reference):
            from surprisecli.io.maps_in import MapFile  # It loads the video decoders.

            with MapFile(path, name_of(reference)) as file:
                return file.only()
        return self.weights

    def prepare(self, reference: ImageSource) -> SsimReference:
        """Read a reference and find its weights."""
        if is_path(reference) and reference in self._last:
            return self._last[reference]
        picture, weights = as_picture(reference), self.own_weights(reference)
        with naming(" with ".join([name_of(reference), *self.weight_files(reference)])):
            ready = SsimReference(
                picture, scales=self.scales, pooling=self.pooling, model=self.model, weights=weights
            )
        self._last = {reference: ready} if is_path(reference) else {}
        return ready

    def score(
        self,
        reference: ImageSource,
        distorted: ImageSource,
        *,
        output: Outputs = (),
        overwrite: bool = False,
    ) -> Quality:
        """Score a pair and write the outputs."""
        inputs = [reference, distorted, *self.weight_files(reference)]
        with writing(output, formats=FORMATS, inputs=inputs, overwrite=overwrite) as paths:
            ready, picture, name = (
                self.prepare(reference),
                as_picture(distorted),
                name_of(distorted),
            )
            with naming(name):
                quality = ready.compare(picture)
            for path in paths:
                if path.suffix == ".csv":
                    write_csv(path, HEADER, rows(name, quality, reference=name_of(reference)))
                else:
                    write_image(path, quality_panels(in_color(picture), quality))
        self.note_downsampling([ready.factor])
        return quality

    def note_downsampling(self, factors: Iterable[int]) -> None:
        """Say by how much `auto` has shrunk the pictures."""
        shrunk = " or ".join(str(factor) for factor in sorted(set(factors)) if factor > 1)
        if shrunk and self.scales == "auto":
            _log.info("downsampled by %s, as in Wang's script; --scales full does not", shrunk)
