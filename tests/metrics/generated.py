"""Generated maps, gaze and clips."""

import json

import numpy as np
from scipy.ndimage import gaussian_filter

from surprisecli.io.csv_out import write_csv
from surprisecli.metrics.gaze import Gaze
from tests.clips import encode

SIZE = WIDTH, HEIGHT = 160, 120
RATE, FRAMES = 10, 30


def smooth_maps(random, *shape):
    """Blobs from 0 to 1, unrelated from frame to frame."""
    noise = gaussian_filter(random.random((*shape, 30, 40)), 2.5, axes=(-2, -1))
    return (((noise - noise.min()) / np.ptp(noise)) ** 3).astype(np.float32)


def random_gaze(random, count, *, observers=8, seconds=None, **more):
    """Uniform on the picture."""
    x, y = (random.random((count, 2)) * SIZE - 0.5).T
    time = np.nan if seconds is None else random.random(count) * seconds
    return Gaze(x, y, SIZE, time=time, observer=np.arange(count) % observers, **more)


def dot_at(time, phase=0):
    """A path around the picture's center."""
    angle = 2.5 * np.asarray(time) + phase
    return 80 + 50 * np.cos(angle), 60 + 38 * np.sin(angle)


def dot_maps(phase=0):
    """A Gaussian at the dot in each frame, at the picture's size."""
    y, x = np.indices((HEIGHT, WIDTH))
    places = zip(*dot_at(np.arange(FRAMES) / RATE, phase), strict=True)
    return np.array([np.exp(-((x - a) ** 2 + (y - b) ** 2) / 128) for a, b in places], np.float32)


def write_clip(path, phase=0):
    """A white dot that circles on gray, and beside it the fixations of observers who follow it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    frames = np.where(dot_maps(phase) > 0.6, 255, 70)[..., None].repeat(3, axis=3)
    encode(path, frames, "-pix_fmt", "yuv420p", "-movflags", "+faststart", rate=RATE)
    write_csv(path.with_suffix(".csv"), GAZE_HEADER, following(phase))
    return path


GAZE_HEADER = ["observer", "t_ms", "x", "y", "duration_ms"]
N_SACCADES = 4 * 9


def following(phase=0, observers=("007", "NA", "c", "d")):
    """Ten fixations each, of which nine begin with a saccade that is scored, onto the dot."""
    random, rows = np.random.default_rng(1), []
    for observer in observers:
        for number in range(10):
            start = 0 if number == 0 else 70 + 300 * number  # The one before ends 20 ms earlier.
            place = np.add(dot_at(0.3 * number, phase), random.normal(0, 1.5, 2)).round(1)
            rows.append([observer, start, *place.tolist(), 350 + 300 * number - start])
    return rows


def scored(surprise, *arguments, status=0):
    """The command's JSON."""
    result = surprise("evaluate", *arguments, "--json")
    assert result.exit_code == status, result.stderr
    return json.loads(result.stdout)


def values(model):
    """A model's metrics without their intervals."""
    return {name: metric["value"] for name, metric in model.items()}
