"""The default model written plainly, in float64, from the equations in docs/model.md.

It is told how the camera moved and where the cuts are. Those two have tests of their own.
"""

import numpy as np
from scipy import ndimage

from tests.models.video import oracle
from tests.models.video.oracle import FLOOR, FRAME, center_surround, pyramid, surprise_of

GAINS = np.repeat([1, 1, 1 / 4, 1, 300], [6, 12, 24, 6, 24])[:, None]
TIME_CONSTANTS = -FRAME / np.log(oracle.ZETA) * 1.5 ** np.arange(5)


def followed(earlier, later, motion, spacing, rim=0):
    """Planes moved with the camera, in a picture without bars."""
    size = np.array(earlier.shape[:-3:-1])[:, None, None]
    here = (np.indices(earlier.shape[-2:])[::-1] - (size - 1) / 2) * spacing
    there = np.einsum("ij,jyx->iyx", motion[:2, :2], here) + motion[:2, 2, None, None]
    beyond = (np.maximum(abs(here), abs(there)) - (size * spacing / 2 - rim)).max(axis=0)
    places = (there / spacing + (size - 1) / 2)[::-1]
    planes = earlier.reshape(-1, *earlier.shape[-2:])
    moved = [ndimage.map_coordinates(p, places, order=1, mode="nearest") for p in planes]
    unseen = np.clip(beyond / spacing + 0.5, 0, 1)
    return (1 - unseen) * np.reshape(moved, earlier.shape) + unseen * later


def change_maps(now, change):
    """Flicker and motion, from level 2."""
    taps = np.array([1, 2, 3, 4, 5, 4, 3, 2, 1]) / 25
    new, old = (level - oracle.blur(level, taps) for level in (now, now - change))
    cross = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 8
    power = ndimage.correlate(new**2 + old**2, cross, mode="nearest")
    divisor = 10**2 + power + 8 * oracle.blur(change, taps) ** 2

    def slope(band, axis):
        return ndimage.correlate1d(band, [-1, 0, 1], axis, mode="nearest")

    def maps_of(plane, rectify):
        return center_surround([None, None, *pyramid(plane)], rectify)

    down, right = ((old * slope(new, axis) - new * slope(old, axis)) / divisor for axis in (0, 1))
    maps = maps_of(abs(change), abs)
    for signed in right, -down, -right, down:
        maps += maps_of(np.sqrt(np.maximum(signed, 0)), lambda d: np.maximum(d, 0))
    return np.array(maps)


def master_maps(
    frames, times, lag, *, camera=None, cuts=(), time_constants=TIME_CONSTANTS, leak=0.01, weights=1
):
    """The master map of each frame. "Before" is `lag` frames back.

    `camera(now, before)` gives the motion between two pyramids, or None if there is none.
    """
    grid = (frames[0].shape[0] // 16, frames[0].shape[1] // 16)
    r2 = oracle.squared_distances(grid)
    around, blur, spread = (
        w / w.sum(axis=0)
        for w in (np.exp(-r2 / 800) - np.exp(-r2 / 18), np.exp(-r2 / 2 / 1.3**2), np.exp(-r2 / 18))
    )
    weights = np.repeat(np.ones(5) * weights, [6, 12, 24, 6, 24])
    pyramids = [pyramid(frame.mean(axis=2)) for frame in frames]
    masters, shot, means, habit = [], 0, None, 0
    for i, frame in enumerate(frames):
        dt, shot, motion = times[i] - times[i - 1] if i else FRAME, i if i in cuts else shot, None
        x = np.concatenate([oracle.features(frame, None), np.zeros((30, *grid))])
        if compared := i - lag >= shot:
            now, before, age = pyramids[i][2], pyramids[i - lag][2], times[i] - times[i - lag]
            if camera and (motion := camera(pyramids[i], pyramids[i - lag])) is not None:
                before = followed(before, now, motion, 4, rim=8)
                motion = np.eye(3) + dt / age * (motion - np.eye(3))
            x[42:] = change_maps(now, (now - before) * max(2 * FRAME / age, 1 / 4) ** 0.7)
        x = x.reshape(72, -1) * GAINS
        x[48:] = np.maximum(x[48:] - 1.5 * np.sqrt(x[48:] ** 2 @ around), 0)
        x = np.minimum(x + FLOOR, 1100)

        if i in cuts:
            means = means.mean(axis=2, keepdims=True) + np.zeros_like(means)
            means[:, 42:] = FLOOR
        elif i - lag <= shot:
            means = np.array([x] * len(time_constants))
        elif motion is not None:
            planes = means.reshape(-1, 72, *grid), x.reshape(72, *grid)
            means = followed(*planes, motion, 16).reshape(means.shape)
        spatial = surprise_of(x @ around, np.maximum(x, x @ around))
        each = np.cbrt(surprise_of(means, x) + spatial / 20).prod(axis=0) ** (1 / len(means))
        target = x
        for mean, seconds in zip(means, time_constants, strict=True):
            mean += (1 - np.exp(-dt / seconds)) * (target - mean)
            target = mean

        u = np.average(each, axis=0, weights=weights)
        if motion is not None:
            habit = followed(habit.reshape(grid), habit.reshape(grid), motion, 16).ravel()
        habit = habit + (1 - np.exp(-dt / 1.5)) * (u - habit) if compared else np.zeros_like(u)
        u = u / (1 + 1.5 * habit) @ blur
        drive = u**4 / (u**4 + 0.53**4)
        if i == shot or i - 1 in cuts:
            fast = slow = drive
        fast = drive + np.exp(-dt / leak) * (fast - drive)
        slow = drive + np.exp(-dt / 0.25) * (slow - drive)
        masters.append(0.82 * fast + 0.18 * slow @ spread)
    return np.reshape(masters, (-1, *grid))
