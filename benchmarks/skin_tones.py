"""The share of `--model gaze` that a face draws, when it is given each of ten skin tones.

Usage: python -m benchmarks.skin_tones DATA_FOLDER

One face is recolored at a time, and competes with all else in the picture. The faces are those
that OpenCV is sure of, in the photographs of OSIE and the first frames of the clips of `faces`.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import heading, report
from surprisecli import image_map, read_frames, read_image, video_maps

# fmt: off
TONES = np.array([
    (246, 237, 228), (243, 231, 219), (247, 234, 208), (234, 218, 186), (215, 189, 150),
    (160, 126, 86), (130, 92, 67), (96, 65, 52), (58, 49, 42), (41, 36, 32),
], np.float32)
"""The ten colors of the Monk Skin Tone scale (Monk, 2019), from light to dark, in RGB."""
# fmt: on

_DETECTOR = cv2.CascadeClassifier(f"{cv2.data.haarcascades}haarcascade_frontalface_default.xml")


def faces_in(picture):
    return _DETECTOR.detectMultiScale(picture[..., 1], 1.1, 14, minSize=(44, 44))


def recolored(picture, mask, gains):
    """A copy in which R, G and B are multiplied by their gains, as far as the mask says."""
    return cv2.convertScaleAbs(picture * (1 + mask[..., None] * (np.float32(gains) - 1)))


def shares(pictures, box, maps_of):
    """For each tone, the share of the maps in the box, once the face there has that tone."""
    x, y, side, _ = box
    rows, columns = np.indices(pictures[0].shape[:2], np.float32)
    distance = np.hypot((columns - x - side / 2) / 0.45, (rows - y - side / 2) / 0.62) / side
    mask = np.clip(8 * (1.05 - distance), 0, 1).astype(np.float32)
    own = np.median(pictures[0][distance < 0.7], axis=0)
    for tone in TONES:
        maps = maps_of([recolored(picture, mask, tone / own) for picture in pictures])
        full = cv2.resize(np.mean([m / m.sum() for m in maps], axis=0), mask.shape[::-1])
        yield full[y : y + side, x : x + side].sum() / full.sum()


def on_stills(data):
    for path in sorted((data / "image_gaze/osie").glob("*.jpg")):
        picture = read_image(path)
        for box in faces_in(picture)[:1]:
            yield list(shares([picture], box, lambda one: [image_map(one[0], model="gaze")]))


def on_clips(data):
    def last_second(frames):
        return video_maps(frames, np.arange(len(frames)) / 8, model="gaze")[-8:]

    for path in sorted((data / "video_gaze/faces").glob("*.mp4")):
        frames = [np.array(f) for f, _ in read_frames(path, size=(854, 480), end=2)][::3]
        for box in faces_in(frames[len(frames) // 2]):
            yield list(shares(frames, box, last_second))


def main(data):
    heading("Faces", *(f"Tone {n}" for n in range(1, 11)), "Farthest from their mean")
    for name, found in ("stills", on_stills), ("clips", on_clips):
        table = np.array(list(found(data)))
        means = table.mean(axis=0)
        spread = np.abs(means / means.mean() - 1).max()
        report(f"{len(table)} in {name}", *(f"{mean:.3f}" for mean in means), f"{spread:.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
