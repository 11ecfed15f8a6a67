"""What `surprise prune` keeps of generated ten-minute scenes, beside two classical detectors.

Usage: python -m benchmarks.prune [SEED...]
"""

import csv
import sys

import av
import cv2
import numpy as np

from benchmarks.measure import SURPRISE, WORK, heading, measure, report
from surprisecli import read_frames
from tests.models.events.scenes import Scene

SECONDS, RATE, PIECE = 600, 15, 2


def encoded(scene, path):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(path, "w") as container:
            stream = container.add_stream("libx264", RATE, {"preset": "veryfast"})
            stream.codec_context.width, stream.codec_context.height = scene.size
            for frame in scene.frames():
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
            container.mux(stream.encode(None))
    return path


def rivals(path, size):
    """For each frame, the mean difference from the last one, and MOG2's share of foreground."""
    mog2, last, scores = cv2.createBackgroundSubtractorMOG2(), None, []
    for frame, _ in read_frames(path, size=size):
        foreground = np.mean(mog2.apply(frame) == 255)
        scores.append((0, 0) if last is None else (cv2.absdiff(frame, last).mean(), foreground))
        last = frame
    return np.transpose(scores)


def best_pieces(scores):
    """The tenth of the clip's two-second pieces with the highest mean score."""
    means = scores.reshape(-1, PIECE * RATE).mean(axis=1)
    return [(PIECE * i, PIECE * (i + 1)) for i in np.argsort(-means)[: len(means) // 10]]


def main(seeds):
    heading("Seed", "`prune`", "Frame differencing", "MOG2", "CPU of `prune` over `video`")
    for seed in seeds:
        scene = Scene(seed, SECONDS, 20, rate=RATE, cuts=(178,), exposures=(58, 328, 478))
        path, table = encoded(scene, WORK / f"scene{seed}.mp4"), WORK / "a.csv"
        video, prune = (
            measure(*SURPRISE, command, path, "-o", table, "--overwrite", "-q")
            for command in ("video", "prune")
        )
        rows = csv.DictReader(table.read_text().splitlines())
        ours = [(float(row["start"]), float(row["end"])) for row in rows]
        choices = [ours, *map(best_pieces, rivals(path, scene.size))]
        report(seed, *map(scene.held, choices), f"{prune.cpu / video.cpu:.2f}")


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [11, 12, 13, 14, 15])
