"""Generated gaze whose saccades are known by construction, and ways to save it."""

import csv
import io

import numpy as np

from surprisecli.eyetracking.options import GazeOptions
from surprisecli.eyetracking.placement.points import Stimulus, gaze_points

CLIP = Stimulus("clip.mp4", (640, 480), 10.0)
STILL = Stimulus("photo.png", (640, 480))

PLACES = np.array([[320, 240], [100, 120], [500, 300], [420, 60], [200, 400]], float)
ONSETS = np.array([0.5, 1.0, 1.6, 2.1])
"""The eye leaves each of `PLACES` for the next at these times."""
FLIGHT = 0.04


def scanpath(rate, noise=0.0, seconds=2.6, seed=0):
    """Time, x and y of saccades with a raised-cosine profile."""
    time = np.arange(round(seconds * rate)) / rate
    done = (1 - np.cos(np.pi * np.clip((time[:, None] - ONSETS) / FLIGHT, 0, 1))) / 2
    gaze = PLACES[0] + done @ np.diff(PLACES, axis=0)
    return time, *(gaze + np.random.default_rng(seed).normal(0, noise, gaze.shape)).T


def table(header, *columns, separator=","):
    """Delimited text. A column may be one value for all rows."""
    count = max(len(column) for column in columns if np.ndim(column))
    columns = [column if np.ndim(column) else [column] * count for column in columns]
    rows = [header.split(","), *zip(*columns, strict=True)]
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def asc_block(start, time, *eyes, sides="LEFT", lines=(), tail="\t..."):
    """One recording block. `lines` are messages and events; NaN is a lost position."""
    rows = [f"START\t{start} \t{sides}\tSAMPLES\tEVENTS", f"SAMPLES\tGAZE\t{sides}\tRATE\t500.00"]
    for number, seconds in enumerate(time):
        cells = "".join(f"\t{x[number]:7.1f}\t{y[number]:7.1f}\t 900.0" for x, y in eyes)
        rows.append(f"{start + int(seconds * 1000 + 1e-6)}{cells.replace('nan', '  .')}{tail}")
    return "\n".join([*rows, *lines, f"END\t{start + 9000} \tSAMPLES\tEVENTS", ""])


def save(folder, content, name="gaze.csv"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def points_of(folder, content, stimulus=CLIP, name="gaze.csv", **options):
    return gaze_points([save(folder, content, name)], stimulus, GazeOptions(**options))


def places(points):
    return np.column_stack([points.x, points.y])


def assert_scanpath(points, *, within=0.01, pixels=2, shift=0.0):
    """The points are the four saccades of `scanpath`."""
    np.testing.assert_allclose(points.time, ONSETS + shift, atol=within)
    np.testing.assert_allclose(places(points), PLACES[1:], atol=pixels)


def rows_of(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))
