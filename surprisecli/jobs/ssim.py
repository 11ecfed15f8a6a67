"""`surprise ssim-weight` on one distorted still."""

import contextlib
import dataclasses
import functools
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from surprisecli.batch.inputs import Input, fill_template
from surprisecli.batch.task import Row, Task
from surprisecli.drawing.quality import quality_panels
from surprisecli.errors import InputError
from surprisecli.media.images import read_image, write_image
from surprisecli.models.ssim import Map
from surprisecli.models.ssim_score import SsimReference

HEADER = ("reference", "distorted", "ssim", "weighted_ssim")

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class SsimSettings:
    """The options of the command that decide a score."""

    scales: str = "auto"
    pooling: str = "average"
    model: str = "surprise"
    weights: str | None = None
    """The absolute path of the user's own map, in which `{stem}` is the reference's."""

    def weights_for(self, reference: Path) -> list[Path]:
        """The file of the user's map for this reference, if any."""
        return [fill_template(self.weights, Input(str(reference)))] if self.weights else []

    def read_weights(self, reference: Path) -> Map | None:
        """The user's map for this reference, or None if a model is to make it."""
        for path in self.weights_for(reference):
            from surprisecli.media.maps_in import MapFile  # It loads the video decoders.

            with MapFile(path, str(reference)) as file:
                return file.only()
        return None

    def prepare(self, reference: Path, name: str) -> SsimReference:
        """Read a reference and find its weights."""
        picture = read_image(reference, name=name)
        own, weights = self.weights_for(reference), self.read_weights(reference)
        with naming(f"{name} with {own[0]}" if own else name):
            return SsimReference(
                picture, scales=self.scales, pooling=self.pooling, model=self.model, weights=weights
            )

    def note_downsampling(self, factors: Iterable[int]) -> None:
        """Say by how much `auto` has shrunk the pictures."""
        shrunk = " or ".join(str(factor) for factor in sorted(set(factors)) if factor > 1)
        if shrunk and self.scales == "auto":
            _log.info("downsampled by %s, as in Wang's script; --scales full does not", shrunk)


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name before the faults of a model, which knows only arrays."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error


@dataclasses.dataclass(frozen=True)
class SsimJob:
    """Score stills against one reference, whose weights each process finds once."""

    reference: Path
    reference_name: str
    settings: SsimSettings

    header = HEADER

    @functools.cached_property
    def _ready(self) -> SsimReference:
        ready = self.settings.prepare(self.reference, self.reference_name)
        self.settings.note_downsampling([ready.factor])
        return ready

    def __call__(self, task: Task) -> Iterable[Row]:
        ready, picture = self._ready, read_image(task.source, name=task.name)
        with naming(task.name):
            quality = ready.compare(picture)
        for path in task.outputs:
            write_image(path, quality_panels(picture, quality))
        return [(self.reference_name, task.name, quality.ssim, quality.weighted_ssim)]
