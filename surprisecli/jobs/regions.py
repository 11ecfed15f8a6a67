"""The work of `surprise regions`: the regions of one image, or the repeatability of a pair."""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surprisecli.batch.task import Row, Task
from surprisecli.drawing.regions import draw_matches, draw_regions
from surprisecli.drawing.views import Picture
from surprisecli.media.images import read_image, write_image
from surprisecli.media.oxford import write_regions
from surprisecli.models.regions import Measure, Regions, detect_regions

_LEAST_LEAD = 0.05  # Over chance. A homography that maps the wrong way stays below it.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RegionsJob:
    """A row for each region of an image."""

    measure: Measure
    count: int
    header = ("file", "x", "y", "radius", "score")

    def __call__(self, task: Task) -> Iterable[Row]:
        picture, found = self.detect(task.source, task.name)
        _write(task, found, lambda: draw_regions(picture, found.circles))
        circles = found.circles.astype(float).round(3).tolist()
        return ((task.name, *c, s) for c, s in zip(circles, found.scores.tolist(), strict=True))

    def detect(self, path: Path, name: str) -> tuple[Picture, Regions]:
        """Read an image and find its regions."""
        picture = read_image(path, name=name)
        found = detect_regions(picture, measure=self.measure, count=self.count)
        if not found:
            _log.info("%s: has no regions; it is flat or tiny", name)
        return picture, found


@dataclass(frozen=True, eq=False)
class RepeatabilityJob:
    """One row that says how many of an image's regions are found again in another view."""

    detector: RegionsJob
    against: Path
    against_name: str
    homography: NDArray[np.float64]
    header = (
        *("file", "against", "repeatability", "chance", "matches"),
        *("regions", "against_regions", "median_radius"),
    )

    def __call__(self, task: Task) -> Iterable[Row]:
        from surprisecli.scoring.repeatability import repeatability  # Loads SciPy.

        picture, found = self.detector.detect(task.source, task.name)
        other_picture, other = self.detector.detect(self.against, self.against_name)
        circles = found.circles, other.circles
        score = repeatability(
            *circles, self.homography, shape=picture.shape, other_shape=other_picture.shape
        )
        if found and other and not score.repeatability > score.chance + _LEAST_LEAD:
            _log.warning(
                "%s: scores about as chance does; check that the homography maps it to %s",
                task.name,
                self.against_name,
            )
        _write(task, found, lambda: draw_matches((picture, other_picture), circles, score.matches))
        radii = np.concatenate(circles)[:, 2]
        median = round(float(np.median(radii)), 3) if radii.size else math.nan
        counts = len(score.matches), score.count, score.other_count
        return [(task.name, self.against_name, score.repeatability, score.chance, *counts, median)]


def _write(task: Task, found: Regions, draw: Callable[[], Picture]) -> None:
    for output in task.outputs:
        if output.suffix == ".txt":
            write_regions(output, found.circles)
        else:
            write_image(output, draw())
