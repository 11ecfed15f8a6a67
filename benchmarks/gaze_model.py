"""The cost of `--model gaze` beside `--model surprise`.

Usage: python -m benchmarks.gaze_model DATA_FOLDER
"""

import itertools
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import SURPRISE, cpu_of, heading, measure, report, vga_footage
from surprisecli import image_map, video_maps
from surprisecli.io.images import read_image
from surprisecli.pipelines.clips import read_frames

MODELS = "surprise", "gaze"


def commands(clips):
    heading("`surprise video`", "CPU s, surprise", "CPU s, gaze", "Ratio", "MB, gaze")
    for clip in clips:
        runs = [
            [measure(*SURPRISE, "video", clip, "-q", "--model", model) for model in MODELS]
            for _ in range(2)
        ]
        plain, gaze = (min(costs) for costs in zip(*runs, strict=True))
        figures = plain.cpu, gaze.cpu, gaze.cpu / plain.cpu
        report(clip.name, *(f"{figure:.2f}" for figure in figures), f"{gaze.megabytes:.0f}")


def streams(clips):
    heading("`video_maps`, no decoding", "ms a frame, surprise", "ms a frame, gaze", "Ratio")
    for clip in clips:
        frames, times = zip(*itertools.islice(read_frames(clip), 300), strict=True)
        calls = [partial(video_maps, frames, times, model=model) for model in MODELS]
        plain, gaze = np.min([list(map(cpu_of, calls)) for _ in range(3)], 0) / len(times) * 1e3
        report(clip.name, f"{plain:.2f}", f"{gaze:.2f}", f"{gaze / plain:.2f}")


def stills(folder):
    heading("Still, read and mapped", "Median ms", "Longest ms")

    def run(path):
        image_map(read_image(path), model="gaze")

    for name in ("toronto", "osie"):
        calls = [partial(run, path) for path in sorted((folder / name).glob("*.jpg"))[:40]]
        times = np.min([list(map(cpu_of, calls)) for _ in range(2)], 0) * 1e3
        report(name, f"{np.median(times):.0f}", f"{times.max():.0f}")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    data = Path(sys.argv[1])
    names = "ascmn/video11.wmv", "faces/068.mp4", "hevc/BQSquare.avi"
    clips = [vga_footage(data), *(data / "video_gaze" / name for name in names)]
    commands(clips)
    streams(clips)
    stills(data / "image_gaze")
