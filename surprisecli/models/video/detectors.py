"""The 30 feature maps of flicker and motion, which compare a frame with an earlier one.

The planes of a level are flicker, and motion to the right, up, to the left and down.
"""

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.jit import inline, kernel
from surprisecli.models.video.features import Sums
from surprisecli.models.video.pyramid import RING, Pyramid, halve, halve_row

f32 = np.float32

_FLICKER, _RIGHT, _UP, _LEFT, _DOWN, _CHANGE = range(6)
_PLANES = _CHANGE  # Those that become feature maps.

_THRESHOLD = f32(3)
_FAINT = f32(10)  # Gray levels of contrast, below which a band-pass detector answers less.
_SIGNS = np.array([1, 0, 0, 0, 0], f32)  # Its motion counts only where the center has more.
_LIGHTING = f32(8)  # The weight of a change in local brightness, which is not motion.
_REACH = 4  # Of the blur that is taken from a level to leave its band.


@kernel
def _first_level(now: Sums, before: Sums, ring: Floats32, row: Floats32, out: Floats32) -> None:
    """Level 1 of the change in intensity, and of its absolute value."""
    height, ready = len(now), 0
    for y in range(out.shape[1]):
        while ready < min(2 * y + 4, height):
            flicker, change, new, old = (
                ring[0, ready % RING],
                ring[1, ready % RING],
                now[ready],
                before[ready],
            )
            for x in range(len(new)):
                difference = (f32(new[x]) - f32(old[x])) * f32(1 / 3)
                flicker[x], change[x] = abs(difference), difference
            ready += 1
        for plane in range(2):
            halve_row(ring[plane], height, y, row, out[plane, y])


@inline
def _energy(correlation: f32) -> f32:
    return np.sqrt(correlation if correlation >= _THRESHOLD else f32(0))


@kernel
def _reichardt(
    now: Floats32, change: Floats32, step: int, forward: Floats32, backward: Floats32
) -> None:
    """Detectors between the cells of flat planes that are `step` apart.

    now(p) before(q) - before(p) now(q) is written with change = now - before, which does not
    cancel in float32. From q's side the same number has the opposite sign.
    """
    next_now, next_change, next_forward = now[step:], change[step:], forward[step:]
    for i in range(len(next_now)):
        correlation = next_change[i] * now[i] - next_now[i] * change[i]
        next_forward[i], backward[i] = _energy(correlation), _energy(-correlation)


@kernel
def _fill_plain(
    first: Floats32, intensity: tuple[Floats32, ...], row: Floats32, levels: tuple[Floats32, ...]
) -> None:
    flicker, change = first[0], first[1]
    for k in range(len(levels)):
        level = levels[k]
        halve(flicker, row, level[_FLICKER])
        halve(change, row, level[_CHANGE])
        flicker, change, width = level[_FLICKER], level[_CHANGE], level.shape[2]
        flat, now = level.reshape(len(level), -1), intensity[k].reshape(-1)
        _reichardt(now, flat[_CHANGE], width, flat[_DOWN], flat[_UP])
        _reichardt(now, flat[_CHANGE], 1, flat[_RIGHT], flat[_LEFT])
        for start in range(0, len(now), width):  # The ends of two rows are not neighbors.
            flat[_RIGHT, start] = flat[_LEFT, start + width - 1] = 0


class PlainDetectors:
    """The paper's: flicker of each pixel, and Reichardt detectors on each level of intensity."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._pyramid = Pyramid(_PLANES + 1, size)
        self._first = np.zeros((2, size[1] // 2, size[0] // 2), f32)
        self._ring = np.zeros((2, RING, size[0]), f32)

    def __call__(self, now: Sums, before: Sums, intensity: tuple[Floats32, ...]) -> Floats32:
        """The maps of two frames. `intensity` has the levels of the later one."""
        _first_level(now, before, self._ring, self._pyramid.row, self._first)
        _fill_plain(self._first, intensity, self._pyramid.row, self._pyramid.levels)
        return self._pyramid.feature_maps(np.ones(_PLANES, f32))


@kernel
def _band(plane: Floats32, out: Floats32) -> None:
    """A plane less its blur by the taps 1 2 3 4 5 4 3 2 1, into `out`, which has a rim of one."""
    height, width = plane.shape
    line = np.empty(width + 2 * _REACH, f32)
    for y in range(height):
        for x in range(width):
            line[x + _REACH] = f32(5) * plane[y, x]
        for step in range(1, _REACH + 1):
            above, below = plane[max(y - step, 0)], plane[min(y + step, height - 1)]
            for x in range(width):
                line[x + _REACH] += f32(5 - step) * (above[x] + below[x])
        for x in range(_REACH):
            line[x], line[width + _REACH + x] = line[_REACH], line[width + _REACH - 1]
        source, band = plane[y], out[y + 1]
        for x in range(width):
            inner = f32(5) * line[x + 4] + f32(4) * (line[x + 3] + line[x + 5])
            outer = f32(3) * (line[x + 2] + line[x + 6]) + f32(2) * (line[x + 1] + line[x + 7])
            band[x + 1] = source[x] - (inner + outer + (line[x] + line[x + 8])) * f32(1 / 625)
        band[0], band[width + 1] = band[1], band[width]
    for x in range(width + 2):
        out[0, x], out[height + 1, x] = out[1, x], out[height, x]


@inline
def _both(now: f32, change: f32) -> f32:
    """The power of a cell in the two frames."""
    return now * now + (now - change) * (now - change)


@kernel
def _fill_band_pass(
    now: Floats32, change: Floats32, bands: Floats32, row: Floats32, levels: tuple[Floats32, ...]
) -> None:
    _band(now, bands[0])
    _band(change, bands[1])
    level, across, along = levels[0], np.empty_like(now[0]), np.empty_like(now[0])
    for y in range(len(now)):
        above, here, below = bands[0, y, 1:], bands[0, y + 1], bands[0, y + 2, 1:]
        d_above, d_here, d_below = bands[1, y, 1:], bands[1, y + 1], bands[1, y + 2, 1:]
        for x in range(len(across)):
            b, d = here[x + 1], d_here[x + 1]
            sides = _both(here[x], d_here[x]) + _both(here[x + 2], d_here[x + 2])
            ends = _both(above[x], d_above[x]) + _both(below[x], d_below[x])
            power, rest = f32(0.5) * _both(b, d) + f32(0.125) * (sides + ends), change[y, x] - d
            scale = f32(1) / (_FAINT * _FAINT + power + _LIGHTING * rest * rest)
            across[x] = scale * (b * (d_here[x + 2] - d_here[x]) - d * (here[x + 2] - here[x]))
            along[x] = scale * (b * (d_below[x] - d_above[x]) - d * (below[x] - above[x]))
        for signed, forward, backward in (across, _RIGHT, _LEFT), (along, _DOWN, _UP):
            one, other = level[forward, y], level[backward, y]
            for x in range(len(signed)):
                energy = np.sqrt(abs(signed[x]))
                one[x], other[x] = energy * f32(signed[x] > 0), energy * f32(signed[x] < 0)
        for x in range(len(across)):
            level[_FLICKER, y, x] = abs(change[y, x])
    for k in range(1, len(levels)):
        for plane in range(_PLANES):
            halve(levels[k - 1][plane], row, levels[k][plane])


class BandPassDetectors:
    """Flicker and motion at level 2, with Reichardt detectors that are selective for direction.

    They see band-passed intensity B, whose mean is 0, so a light that blinks in place gives no
    motion. Along each axis, with p a cell and q, r its neighbors behind and ahead::

        R = (B_before(p) (B_now(r) - B_now(q)) - B_now(p) (B_before(r) - B_before(q))) / N

    N is 10^2, plus the local power of B, plus 8 times the squared change in local brightness. So
    speed counts for more than contrast, and a light that comes on over a texture counts little.
    The two directions get the roots of R and of -R where those are positive.
    """

    def __init__(self, size: tuple[int, int]) -> None:
        self._pyramid = Pyramid(_PLANES, size)
        self._bands = np.zeros((2, size[1] // 4 + 2, size[0] // 4 + 2), f32)

    def __call__(self, now: Floats32, change: Floats32) -> Floats32:
        """The maps, from level 2 of a frame's intensity and its change since the earlier frame."""
        _fill_band_pass(now, change, self._bands, self._pyramid.row, self._pyramid.levels)
        return self._pyramid.feature_maps(_SIGNS)
