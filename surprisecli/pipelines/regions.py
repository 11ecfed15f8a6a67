"""`surprise regions`: the regions of one image, or the repeatability of a pair."""

import logging
import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from surprisecli.arrays import Picture
from surprisecli.drawing.regions import draw_matches, draw_regions
from surprisecli.drawing.views import in_color
from surprisecli.io.csv_out import Row, write_csv
from surprisecli.io.files import Outputs, PathLike, is_path, name_of, writing
from surprisecli.io.images import ImageSource, as_picture, write_image
from surprisecli.io.oxford import read_homography, write_regions
from surprisecli.models.regions.detector import Measure, Regions, salient_regions

if TYPE_CHECKING:
    from surprisecli.metrics.repeatability import Repeatability

FORMATS = {".csv", ".txt", ".png", ".jpg", ".jpeg"}
HEADER = ("file", "x", "y", "radius", "score")
PAIR_HEADER = (
    *("file", "against", "repeatability", "chance", "matches"),
    *("regions", "against_regions", "median_radius"),
)

_LEAST_LEAD = 0.05  # Over chance. A homography that maps the wrong way stays below it.

_log = logging.getLogger(__name__)


class RegionPair(NamedTuple):
    """The regions of two views of a scene, and how many of them are found in both."""

    regions: Regions
    against_regions: Regions
    score: "Repeatability"


def detect_regions(
    image: ImageSource,
    *,
    measure: Measure = "surprise",
    count: int = 500,
    output: Outputs = (),
    overwrite: bool = False,
) -> Regions:
    """Find the `count` most salient circles of a file or a uint8 picture, or all that it has.

    `measure` is "surprise" or "entropy". `output` names files to write as the command's -o does.
    """
    with writing(output, formats=FORMATS, inputs=[image], overwrite=overwrite) as paths:
        picture, found = _detect(image, measure, count)
        table = rows(name_of(image), found)
        _write(paths, found, HEADER, table, lambda: draw_regions(in_color(picture), found.circles))
    return found


def compare_regions(
    image: ImageSource,
    against: ImageSource,
    homography: PathLike | ArrayLike,
    *,
    measure: Measure = "surprise",
    count: int = 500,
    output: Outputs = (),
    overwrite: bool = False,
) -> RegionPair:
    """Detect regions in two views and score their repeatability, as `regions --against` does.

    `homography` is a 3x3 matrix, or its file, that maps the pixels of `image` to `against`.
    """
    from surprisecli.metrics.repeatability import repeatability  # Loads SciPy.

    inputs, names = [image, against, homography], (name_of(image), name_of(against))
    with writing(output, formats=FORMATS, inputs=inputs, overwrite=overwrite) as paths:
        matrix = read_homography(homography) if is_path(homography) else np.asarray(homography)
        (picture, found), (other_picture, other) = (
            _detect(view, measure, count) for view in (image, against)
        )
        pictures, circles = (
            (in_color(picture), in_color(other_picture)),
            (found.circles, other.circles),
        )
        score = repeatability(
            *circles, matrix, shape=picture.shape, other_shape=other_picture.shape
        )
        if found and other and not score.repeatability > score.chance + _LEAST_LEAD:
            _log.warning(
                "%s: scores about as chance does; check that the homography maps it to %s", *names
            )
        pair = RegionPair(found, other, score)
        table = pair_rows(names[0], pair, against=names[1])
        _write(
            paths, found, PAIR_HEADER, table, lambda: draw_matches(pictures, circles, score.matches)
        )
    return pair


def rows(name: str, found: Regions) -> Iterable[Row]:
    """A CSV row for each region."""
    circles = found.circles.astype(float).round(3).tolist()
    return [(name, *circle, s) for circle, s in zip(circles, found.scores.tolist(), strict=True)]


def pair_rows(name: str, pair: RegionPair, *, against: str) -> Iterable[Row]:
    """The one CSV row of a pair."""
    radii, score = np.concatenate([found.circles for found in pair[:2]])[:, 2], pair.score
    median = round(float(np.median(radii)), 3) if radii.size else math.nan
    counts = len(score.matches), score.count, score.other_count
    return [(name, against, score.repeatability, score.chance, *counts, median)]


def _detect(image: ImageSource, measure: Measure, count: int) -> tuple[Picture, Regions]:
    picture = as_picture(image)
    found = salient_regions(picture, measure=measure, count=count)
    if not found:
        _log.info("%s: has no regions; it is flat or tiny", name_of(image))
    return picture, found


def _write(
    paths: Sequence[Path],
    found: Regions,
    header: Sequence[str],
    table: Iterable[Row],
    draw: Callable[[], Picture],
) -> None:
    for path in paths:
        if path.suffix == ".csv":
            write_csv(path, header, table)
        elif path.suffix == ".txt":
            write_regions(path, found.circles)
        else:
            write_image(path, draw())
