"""`surprise evaluate`: its cost beside `video`, its growth, and its intervals on random gaze.

    python -m benchmarks.evaluate FOLDER [speed] [growth] [chance]

FOLDER holds clips, each with its gaze in a CSV. Only `speed` reads it.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.ndimage import gaussian_filter

from benchmarks.measure import FFMPEG, SURPRISE, cpu_of, measure
from surprisecli.metrics.gaze import Gaze
from surprisecli.metrics.scorer import score_maps
from surprisecli.metrics.summary import summarize

BALL = Path(__file__).parents[1] / "sample_media/ball.mp4"
SIZE = 640, 480


def speed(folder, scratch):
    """Time over that of `video`, start-up included: the best of runs that take turns."""
    calls = ["video"], ["evaluate", "--model", "surprise"], ["evaluate"]
    for source, rounds in (BALL, 7), (folder, 2):
        runs = [[measure(*SURPRISE, *call, "-q", source) for call in calls] for _ in range(rounds)]
        for clock, (video, one, four) in zip(("CPU", "wall"), np.min(runs, axis=0).T, strict=False):
            ratios = f"surprise {one / video:.2f}x, four models {four / video:.2f}x"
            print(f"{source.name}, {clock}: video {video:.2f} s, {ratios}")


def write_fixations(path, count, seconds):
    """Random fixations of 250 ms, by as many observers as it takes."""
    each, rows = int(4 * seconds), np.arange(count)
    x, y = (np.random.default_rng(0).random((count, 2)) * SIZE - 0.5).round(1).T
    table = {"observer": rows // each, "t_ms": rows % each * 250, "x": x, "y": y}
    pl.DataFrame(table).with_columns(duration_ms=230).write_csv(path)


def growth(folder, scratch):
    """All five models, as the clip and the gaze grow, through the command and through Python."""
    for loops, count in (10, 10**4), (100, 10**4), (10, 10**5), (10, 10**6):
        clip = scratch / f"{loops}.mp4"
        repeat = ["-stream_loop", str(loops - 1), "-i", BALL, "-c", "copy", clip]
        subprocess.run([*FFMPEG, *repeat], check=True)
        write_fixations(clip.with_suffix(".csv"), count, 6 * loops)
        rows = "-o", scratch / f"rows-{loops}-{count}.csv"
        seconds, _, megabytes = measure(*SURPRISE, "evaluate", "-q", clip, *rows)
        print(f"{6 * loops} s, {count:,} fixations: {seconds:.1f} s, {megabytes:.0f} MB")
    random = np.random.default_rng(0)
    maps, times = {"map": blobs(random, 1800)}, np.arange(1800) / 30
    for count in 10**4, 10**5, 10**6:
        seconds = cpu_of(score_maps, maps, random_gaze(random, count, 60), times=times)
        print(f"score_maps, one model, {count:,} points: {seconds:.2f} s")


def blobs(random, frames):
    return gaussian_filter(random.random((frames, 30, 40), np.float32), 2.5, axes=(1, 2)) ** 20


def random_gaze(random, count, seconds):
    x, y = (random.random((count, 2)) * SIZE - 0.5).T
    return Gaze(x, y, SIZE, time=random.random(count) * seconds, observer=np.arange(count) % 8)


def chance(folder, scratch):
    """How often the interval covers chance, for 8 observers with 5 random saccades on each clip."""
    for stimuli in 1, 6:
        covered = []
        for seed in range(1000):
            random = np.random.default_rng(seed)
            gazes = [random_gaze(random, 40, 10) for _ in range(stimuli)]
            scores = {
                str(n): score_maps(
                    {"map": blobs(random, 10)},
                    g,
                    times=range(10),
                    others=gazes[:n] + gazes[n + 1 :],
                )
                for n, g in enumerate(gazes)
            }
            metrics = summarize(scores)["models"]["map"]
            covered.append([m["low"] <= m["chance"] <= m["high"] for m in metrics.values()])
        print(stimuli, "clips:", dict(zip(metrics, np.mean(covered, axis=0).tolist(), strict=True)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, growth, chance)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or parts:
            parts[name](Path(sys.argv[1]), Path(scratch))
