"""How the video models answer to stimuli whose right answer is known.

Usage: python -m benchmarks.behavior DATA_FOLDER

The grounds are the first photographs of OSIE. Each figure is the mean over them, with the worst.
"""

import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import heading, report
from surprisecli import analyse_video, read_frames, read_image
from tests.models.video import stimuli

PHOTOGRAPHS = 6


def maps_of(model, frames, rate):
    return analyse_video(frames, fps=rate, model=model).master


def rate_ratio(maps, path):
    frames = [np.array(frame) for frame, _ in read_frames(path, end=6)]
    means = [maps(frames[::step], 60 / step).mean() for step in (1, 2, 4)]
    return max(means) / min(means)


def main(data):
    paths = sorted((data / "image_gaze/osie").glob("*.jpg"))[:PHOTOGRAPHS]
    photos = [cv2.resize(read_image(p), (640, 480), interpolation=cv2.INTER_AREA) for p in paths]
    pairs = list(zip(photos, np.roll(photos, 1, axis=0), strict=True))
    clouds = [stimuli.texture(seed) for seed in range(3)]
    clips = [data / f"video_gaze/hevc/{n}.avi" for n in ("BQSquare", "FourPeople", "Vidyo3")]
    measures = {
        "Lag, ms": (max, lambda m: [1000 * stimuli.lag(m, p)[1] for p in photos]),
        "Lag of the highest cell, ms": (
            max,
            lambda m: [1000 * stimuli.lag(m, p)[0] for p in photos],
        ),
        "Followed patch": (
            min,
            lambda m: [stimuli.followed_patch(m, p, q[200:, 300:]) for p, q in pairs],
        ),
        "Frame rates": (max, lambda m: [rate_ratio(m, clip) for clip in clips]),
        "Odd direction, gray": (min, lambda m: [stimuli.odd_direction(m, stimuli.GRAY)]),
        "Odd direction, texture": (min, lambda m: [stimuli.odd_direction(m, c) for c in clouds]),
        "Odd direction, photographs": (
            min,
            lambda m: [stimuli.odd_direction(m, p) for p in photos],
        ),
        "Blinking, gray": (
            max,
            lambda m: [stimuli.blinking(m, stimuli.GRAY, hertz=h) for h in (1, 3, 7.5)],
        ),
        "Blinking, photographs": (max, lambda m: [stimuli.blinking(m, p) for p in photos]),
        "Frames after a cut": (
            max,
            lambda m: [stimuli.frames_after_cut(m, p, q) for p, q in pairs],
        ),
    }
    heading("Measure", "surprise", "paper", "gaze")
    for name, (worst, measure) in measures.items():
        models = ["surprise", "paper", *["gaze"] * name.startswith("Lag")]
        found = [measure(partial(maps_of, model)) for model in models]
        report(name, *(f"{np.mean(values):.3g} ({worst(values):.3g})" for values in found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
