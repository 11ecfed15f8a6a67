"""OpenCV's Haar cascades (Viola and Jones, 2001), run on many windows at once.

OpenCV's own search takes one window at a time and says only yes or no. This one uses vector
instructions, and says how many stages each window passed, so that a near miss counts too.
"""

import functools
import re
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.errors import InputError
from surprisecli.jit import inline, kernel

f32 = np.float32
i32 = np.int32
u64: Any = np.uint64  # An unsigned index needs no test for wrapping, which would stop vectorizing.
Ints = NDArray[np.int32]
_Rectangle = tuple[f32, int, int, int, int]  # A weight, and four offsets in the integral image.

WINDOW = 20
"""The side of a cascade's window, in pixels."""
STEP = 2
"""Pixels from one window to the next."""

_FLAT = 10  # A window whose grey levels have a lower standard deviation is not examined.
_BATCH = 1024  # Windows that go through the stages together.
_SPARSE = 8  # Once fewer than one in this many are left, they are taken one by one.


class Cascade(NamedTuple):
    """Stages of stumps. A stump votes by comparing a weighted sum of rectangles to a threshold."""

    ends: Ints
    """For each stage, the number of stumps up to its end."""
    bars: Floats32
    """For each stage, the votes that a window needs."""
    x: Ints
    """(stumps, 12): the corners of three rectangles, each in reading order."""
    y: Ints
    stumps: Floats32
    """(stumps, 6): three weights, the threshold, and the votes below and above it."""

    def mirrored(self) -> "Cascade":
        """The cascade that finds the mirror images of what this one finds."""
        return self._replace(x=np.ascontiguousarray(WINDOW - self.x[:, np.arange(12) ^ 1]))


@functools.cache
def installed_cascade(name: str) -> Cascade:
    """One of the cascades of upright stumps that come with OpenCV, such as "profileface"."""
    path = Path(cv2.__file__).parent / "data" / f"haarcascade_{name}.xml"
    if not path.is_file():
        raise InputError(
            f"the gaze model needs {path.name}, which this OpenCV lacks; "
            "uninstall every opencv package, then install opencv-contrib-python-headless"
        )
    text = path.read_text(encoding="latin-1")

    def numbers(tag: str, columns: int) -> Floats32:
        found = " ".join(re.findall(f"<{tag}>([^<]*)", text))
        return np.array(found.split(), f32).reshape(-1, columns)

    nodes = numbers("internalNodes", 4)
    features = [
        (re.sub("</?_>", " ", rectangles).split() + ["0"] * 5)[:15]
        for rectangles in re.findall("<rects>(.*?)</rects>", text, re.DOTALL)
    ]
    rectangles = np.array(features, f32).reshape(-1, 3, 5)[nodes[:, 2].astype(int)]
    left, top, width, height, weights = np.moveaxis(rectangles, 2, 0)
    x = np.stack([left, left + width] * 2, axis=2).reshape(-1, 12)
    y = np.stack([top, top, top + height, top + height], axis=2).reshape(-1, 12)
    ends = np.cumsum(numbers("maxWeakCount", 1)[1:], dtype=i32)
    stumps = np.hstack([weights, nodes[:, 3:], numbers("leafValues", 2)])
    bars = numbers("stageThreshold", 1).ravel() - f32(1e-5)
    return Cascade(ends, bars, x.astype(i32), y.astype(i32), stumps)


@inline
def _rectangle(corners: NDArray[np.uint32], stumps: Floats32, stump: int, k: int) -> _Rectangle:
    a, b = corners[stump, 4 * k], corners[stump, 4 * k + 1]
    return stumps[stump, k], a, b, corners[stump, 4 * k + 2], corners[stump, 4 * k + 3]


@inline
def _weighted(sums: Ints, at: int, rectangle: _Rectangle) -> f32:
    weight, a, b, c, d = rectangle
    return weight * f32(i32(sums[at + a] - sums[at + b] - sums[at + c] + sums[at + d]))


@inline
def _feature(sums: Ints, at: int, one: _Rectangle, two: _Rectangle, three: _Rectangle) -> f32:
    value = _weighted(sums, at, one) + _weighted(sums, at, two)
    return value + _weighted(sums, at, three) if three[0] else value


@kernel
def _count_stages(
    sums: Ints,
    contrast: Floats32,
    corners: NDArray[np.uint32],
    stumps: Floats32,
    ends: Ints,
    bars: Floats32,
    passed: NDArray[np.uint8],
) -> None:
    """For each window with any contrast, count the stages that it passes."""
    votes, alive = np.empty(_BATCH, f32), np.empty(_BATCH, np.uint32)
    for first in range(0, len(passed), _BATCH):
        start, size, count = u64(first), u64(min(_BATCH, len(passed) - first)), 0
        for i in range(size):
            alive[count] = i
            count += contrast[start + i] > 0
        for stage in range(len(ends)):
            if not count:
                break
            for i in range(size):
                votes[i] = 0
            for s in range(ends[stage - 1] if stage else 0, ends[stage]):
                one, two = _rectangle(corners, stumps, s, 0), _rectangle(corners, stumps, s, 1)
                three = _rectangle(corners, stumps, s, 2)
                threshold, below, above = stumps[s, 3], stumps[s, 4], stumps[s, 5]
                if count * _SPARSE > size:
                    for i in range(size):
                        value = _feature(sums, start + i, one, two, three)
                        votes[i] += below if value < threshold * contrast[start + i] else above
                else:
                    for k in range(u64(count)):
                        i = alive[k]
                        value = _feature(sums, start + i, one, two, three)
                        votes[i] += below if value < threshold * contrast[start + i] else above
            before, count = count, 0
            for k in range(before):
                window = alive[count] = alive[k]
                passes = votes[window] >= bars[stage]
                passed[start + window] += passes
                count += passes


@kernel
def _prepare(sums: Ints, squares: NDArray[np.float64], phases: Ints, contrast: Floats32) -> None:
    """Split an integral image by even and odd rows and columns, so that the same corner of
    neighboring windows is adjacent in memory, and measure each window's contrast."""
    for y in range(len(sums)):
        for odd in range(STEP):
            source, target = sums[y, odd:], phases[y % STEP * STEP + odd, y // STEP]
            for x in range(u64((len(source) + 1) // STEP)):
                target[x] = source[u64(STEP) * x]
    side = WINDOW - 2  # OpenCV leaves out the window's rim.
    for row in range((len(sums) - WINDOW + 1) // STEP):
        top, bottom = STEP * row + 1, STEP * row + 1 + side
        for column in range((sums.shape[1] - WINDOW + 1) // STEP):
            left, right = u64(STEP * column + 1), u64(STEP * column + 1 + side)
            total = sums[top, left] - sums[top, right] - sums[bottom, left] + sums[bottom, right]
            power = squares[top, left] - squares[top, right]
            power += squares[bottom, right] - squares[bottom, left]
            spread = np.sqrt(f32(side**2 * power - total * total))
            contrast[row, column] = spread if spread > _FLAT * side**2 else 0


def stages_passed(grey: NDArray[np.uint8], cascades: list[Cascade]) -> NDArray[np.uint8]:
    """(cascades, rows, columns): how far the window at (STEP * column, STEP * row) gets."""
    sums, squares = cv2.integral2(grey, sdepth=cv2.CV_32S, sqdepth=cv2.CV_64F)
    height, width = (side // STEP + 1 for side in grey.shape)
    rows, columns = ((side - WINDOW) // STEP + 1 for side in grey.shape)
    phases = np.zeros((STEP**2, height + 1, width), i32)  # The last row's tail reads one further.
    contrast = np.zeros((rows, width), f32)
    _prepare(np.asarray(sums), np.asarray(squares), phases, contrast)
    y, x = np.ogrid[: WINDOW + 1, : WINDOW + 1]
    places = (y % STEP * STEP + x % STEP) * phases[0].size + y // STEP * width + x // STEP
    places = places.astype(np.uint32).ravel()
    passed = np.zeros((len(cascades), rows, width), np.uint8)
    for (ends, bars, x, y, stumps), out in zip(cascades, passed, strict=True):
        corners = places.take(y * (WINDOW + 1) + x)
        _count_stages(phases.ravel(), contrast.ravel(), corners, stumps, ends, bars, out.ravel())
    return passed[:, :, :columns]
