"""Generated stimuli for the video models, each with the figure that it measures.

Each function takes `maps_of(frames, rate)`, which gives master maps, and a `ground`: a picture of
at least 640x480 to move things on. The tests use a generated ground, and the benchmark photographs.
"""

import cv2
import numpy as np

from tests.models.video.test_equations import scene

GRAY = np.full((480, 640, 3), 110, np.uint8)
CELL_Y, CELL_X = 16 * np.indices((30, 40)) + 7.5


def texture(seed):
    """A generated ground of soft clouds."""
    return (scene(640, 480, seed) / 2 + 50).clip(0, 255).astype(np.uint8)


def with_disc(picture, x, y, radius, color):
    """A copy with a smooth-edged disc, placed to a sixteenth of a pixel."""
    center = round(16 * x), round(16 * y)
    return cv2.circle(picture.copy(), center, 16 * radius, color, -1, cv2.LINE_AA, 4)


def view(ground, x=0, y=0):
    """What a camera sees when it has moved so many pixels over the endlessly mirrored ground."""
    shift = np.array([[1, 0, -x], [0, 1, -y]], float)
    return cv2.warpAffine(ground, shift, (640, 480), borderMode=cv2.BORDER_REFLECT)


def near(x, y, radius):
    return np.hypot(CELL_X - x, CELL_Y - y) <= radius


def lag(maps_of, ground, *, speed=240, radius=20, color=(255, 40, 40), rate=30):
    """Seconds by which the hot spot trails a moving disc: its highest cell, and its centroid."""
    places = np.arange(80, 560, speed / rate)
    maps = maps_of([with_disc(view(ground), x, 240, radius, color) for x in places], rate)
    behind = []
    for x, values in list(zip(places, maps, strict=True))[len(places) // 3 :]:
        values = values * near(x, 240, 150)
        hot = np.maximum(values - values.max() / 2, 0)
        behind.append([x - CELL_X.flat[values.argmax()], x - (hot * CELL_X).sum() / hot.sum()])
    return np.mean(behind, axis=0) / speed


def followed_patch(maps_of, ground, patch, *, velocity=(150, 0), rate=30):
    """The map's mean on a patch that the camera follows, over the ground's 95th percentile."""
    frames = [view(ground, *np.multiply(velocity, i / rate)) for i in range(2 * rate)]
    for frame in frames:
        frame[208:272, 288:352] = patch[:64, :64]
    maps = maps_of(frames, rate)[rate:].mean(axis=0)
    return maps[13:17, 18:22].mean() / np.percentile(maps[~near(320, 240, 96)], 95)


def odd_direction(maps_of, ground, *, odd=(1, 4), speed=60, rate=30):
    """In a 5x7 array, the peak of the item that moves against the rest, over their highest."""
    items = list(np.ndindex(5, 7))

    def place(item, time):
        return 80 + 80 * item[1] + (-1 if item == odd else 1) * speed * (
            time - 0.25
        ), 80 + 80 * item[0]

    frames, times = [], np.arange(rate // 2) / rate
    for time in times:
        frames.append(view(ground))
        for item in items:
            frames[-1] = with_disc(frames[-1], *place(item, time), 12, (230, 230, 230))
    maps = list(zip(maps_of(frames, rate), times, strict=True))[len(times) // 2 :]
    peaks = {i: np.mean([m[near(*place(i, t), 24)].max() for m, t in maps]) for i in items}
    return peaks.pop(odd) / max(peaks.values())


def blinking(maps_of, ground, *, hertz=3, radius=16, rate=30):
    """The mean map at a light in its fifth second of blinking, over its first peak."""
    off = view(ground)
    on = with_disc(off, 328, 248, radius, (255, 255, 255))
    lit = [int(2 * hertz * i / rate + 1e-6) % 2 == 0 for i in range(5 * rate)]
    maps = maps_of([off] * rate + [on if light else off for light in lit], rate)
    at_light = maps[rate:, near(328, 248, radius)].max(axis=1)
    return at_light[4 * rate :].mean() / at_light[: round(rate / hertz)].max()


def frames_after_cut(maps_of, ground, other, *, rate=30):
    """For how many frames of a new shot the map stays high at a moving disc of the old one.

    High is over what the new shot alone gives there, by a tenth of the disc's own value.
    """
    old = [with_disc(view(ground), 100 + 8 * i, 240, 24, (255, 40, 40)) for i in range(rate)]
    new, place = [view(other)] * 12, near(100 + 8 * (rate - 1), 240, 32)
    after_disc, after_nothing = (
        maps_of(shot + new, rate)[:, place].max(axis=1) for shot in (old, [view(ground)] * rate)
    )
    return int(np.sum((after_disc - after_nothing)[rate:] > 0.1 * after_disc[rate - 1]))
