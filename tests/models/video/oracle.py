"""The video models written plainly, in float64, straight from their equations."""

import numpy as np
from scipy import ndimage, special

NINE_TAPS = np.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256
FRAME, ZETA, FLOOR = 0.033185, 0.7, 5


def blur(plane, taps):
    for axis in (0, 1):
        plane = ndimage.correlate1d(plane, taps, axis, mode="nearest")
    return plane


def resample(plane, shape, spacing):
    """Read bilinearly on a grid that has the same center, and its cells `spacing` apart."""
    axes = [
        (np.arange(n) - (n - 1) / 2) * spacing + (m - 1) / 2
        for n, m in zip(shape, plane.shape, strict=True)
    ]
    return ndimage.map_coordinates(
        plane, np.meshgrid(*axes, indexing="ij"), order=1, mode="nearest"
    )


def pyramid(plane):
    levels = [plane]
    for _ in range(8):
        smooth = blur(levels[-1], np.array([1, 4, 6, 4, 1]) / 16)
        levels.append(resample(smooth, [(n + 1) // 2 for n in smooth.shape], 2))
    return levels


def opponents(rgb):
    total = rgb.sum(axis=2)
    r, g, b = np.moveaxis(rgb, 2, 0) * np.where(total / 3 < 25.5, 0, 255 / np.maximum(total, 1))
    tuned = [r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, (r + g) / 2 - abs(r - g) / 2 - b]
    red, green, blue, yellow = np.maximum(tuned, 0)
    return red - green, blue - yellow


def oriented(level, degrees):
    level = np.pad(level, 8, mode="edge")
    y, x = np.indices(level.shape)
    carrier = np.exp(2.6j * (x * special.cosdg(degrees) + y * special.sindg(degrees)))
    return 20 * abs(blur((level - blur(level, NINE_TAPS)) * carrier, NINE_TAPS))[8:-8, 8:-8]


def moving(now, before, step):
    now_there, before_there = (
        ndimage.shift(p, step, order=0, mode="nearest") for p in (now, before)
    )
    correlation = now * before_there - before * now_there
    return np.sqrt(np.where(correlation < 3, 0, correlation))


def center_surround(levels, rectify=abs):
    maps = []
    for c in (2, 3, 4):
        for s in (c + 3, c + 4):
            contrast = rectify(levels[c] - resample(levels[s], levels[c].shape, 2.0 ** (c - s)))
            (rows, columns), block = levels[4].shape, 2 ** (4 - c)
            maps.append(contrast.reshape(rows, block, columns, block).mean(axis=(1, 3)))
    return maps


def features(frame, before):
    """The 72 maps, or 48 if `before` is None."""
    rgb = frame.astype(float)
    intensity = pyramid(rgb.mean(axis=2))
    maps = center_surround(intensity)
    for plane in opponents(rgb):
        maps += center_surround(pyramid(plane))
    for degrees in (0, 45, 90, 135):
        levels = {k: oriented(intensity[k], degrees) for k in range(2, 9)}
        maps += center_surround(levels, lambda d: np.maximum(d, 0))
    if before is not None:
        earlier = pyramid(before.mean(axis=2))
        maps += center_surround(pyramid(abs(intensity[0] - earlier[0])))
        for step in ((0, 1), (-1, 0), (0, -1), (1, 0)):
            maps += center_surround(
                {k: moving(intensity[k], earlier[k], step) for k in range(2, 9)}
            )
    return np.array(maps)


def gamma_kl(a, b, a2, b2):
    """KL(Gamma(a, b) || Gamma(a2, b2)): the paper's Eq. 7 with its missing term, -a."""
    return (
        a2 * np.log(b / b2)
        + special.gammaln(a2)
        - special.gammaln(a)
        + (b2 * a / b - a)
        + (a - a2) * special.digamma(a)
    )


def surprise_of(mean, x):
    b = 1 / (1 - ZETA)
    return np.maximum(gamma_kl(mean * b, b, ZETA * mean * b + x, b), 0)


def squared_distances(grid):
    y, x = np.indices(grid).reshape(2, -1)
    return (y[:, None] - y) ** 2 + (x[:, None] - x) ** 2


def master_maps(frames, times, lag=1, black=False):
    """The master map of each frame. "Before" is `lag` frames back."""
    grid = (frames[0].shape[0] // 16, frames[0].shape[1] // 16)
    r2 = squared_distances(grid)
    weights = np.exp(-r2 / 800) - np.exp(-r2 / 18)
    weights /= weights.sum(axis=0)
    means = np.full((5, 72, len(r2)), FLOOR if black else np.nan, float)
    masters = []
    for i, frame in enumerate(frames):
        dt = times[i] - times[i - 1] if i else FRAME
        x = features(frame, frames[i - lag] if i >= lag else None).reshape(-1, len(r2))
        x[18:42] /= 4
        x += FLOOR
        live = means[:, : len(x)]
        live[:] = np.where(np.isnan(live), x, live)
        product = 1
        for m in live:
            product *= np.cbrt(surprise_of(m, x) + surprise_of(m @ weights, x) / 20)
            m += (1 - ZETA ** (dt / FRAME)) * (x - m)
            x = m
        u = (product**0.2).sum(axis=0) / 72
        drive = u**4 / (u**4 + 0.5**4)
        last = masters[-1] if i else 0 if black else drive
        masters.append(last + (1 - np.exp(-dt / 0.075)) * (drive - last))
    return np.reshape(masters, (-1, *grid))


def saliency(maps):
    """Itti and Koch's map from the feature maps, over its maximum."""
    r2, width = squared_distances(maps.shape[1:]), maps.shape[2]
    excite, inhibit = (np.exp(-r2 / (2 * (share * width) ** 2)) for share in (0.02, 0.25))
    lateral = 0.5 * excite / excite.sum(axis=0) - 1.5 * inhibit / inhibit.sum(axis=0)

    def compete(m):
        for _ in range(5):
            m = np.maximum(m + m @ lateral - 0.02 * m.max(axis=1, keepdims=True), 0)
        return m

    groups = np.split(compete(maps.reshape(len(maps), -1)), [6, 18, 42, 48])
    total = compete(np.array([group.sum(axis=0) for group in groups])).sum(axis=0)
    return (total / total.max()).reshape(maps.shape[1:])
