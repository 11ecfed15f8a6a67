"""Repeatability and speed of the region detector, beside OpenCV's SIFT.

python -m benchmarks.regions oxford FOLDER      a folder of Oxford sequences
python -m benchmarks.regions generated FOLDER   sequences made from a folder of photographs
python -m benchmarks.regions speed FOLDER       a folder of Oxford sequences
"""

import argparse
import math
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import cpu_of, measure
from surprisecli import detect_regions
from surprisecli.io.images import read_image, write_image
from surprisecli.io.kinds import IMAGE_SUFFIXES
from surprisecli.io.oxford import read_sequence
from surprisecli.metrics.repeatability import repeatability

COUNT = 500
PHOTOGRAPHS = 10
CHANGES = ("blur", "zoom", "viewpoint", "light", "jpeg")

Views = tuple[str, list[NDArray], list[NDArray]]
"""A sequence's name, its gray images, and the homographies from the first to the others."""

SIFT_COMMAND = """
import sys, cv2
cv2.setNumThreads(1)
for path in sys.argv[1:]:
    for point in cv2.SIFT_create(500).detect(cv2.imread(path, cv2.IMREAD_GRAYSCALE)):
        print(path, *point.pt, point.size / 2, point.response, sep=",")
"""


def gray(image: NDArray) -> NDArray:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def oxford(folder: Path) -> Iterator[Views]:
    for sequence in sorted(path.parent for path in folder.glob("*/H1to2p")):
        images, homographies = read_sequence(sequence)
        yield sequence.name, list(map(gray, images)), homographies


def generated(folder: Path) -> Iterator[Views]:
    """Each change at three strengths, for photographs spread evenly over the folder."""
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES)
    random = np.random.default_rng(0)
    for path in paths[:: math.ceil(len(paths) / PHOTOGRAPHS)]:
        image = gray(read_image(path))
        for change in CHANGES:
            views = [changed(image, change, strength, random) for strength in (1, 3, 5)]
            yield change, [image, *(view for view, _ in views)], [matrix for _, matrix in views]


def changed(
    image: NDArray, change: str, strength: int, random: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """Another view and its homography. Every view also gets a slight move, and noise."""
    height, width = image.shape
    zoom = 1 / (1 + 0.45 * strength) if change == "zoom" else 1.0
    turn = 30 * strength if change == "zoom" else random.normal()
    slant = math.radians(10 + 10 * strength) if change == "viewpoint" else 0.0
    centered = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    tilted = np.array([[math.cos(slant), 0, 0], [0, 1, 0], [math.sin(slant) / width / 2, 0, 1]])
    moved = np.vstack([cv2.getRotationMatrix2D((0, 0), turn, zoom), [0, 0, 1]])
    moved[:2, 2] = random.normal(scale=8, size=2)
    homography = np.linalg.inv(centered) @ moved @ tilted @ centered
    view: NDArray = image.astype(np.float32)
    if zoom < 1:
        view = cv2.GaussianBlur(view, (0, 0), 0.5 * math.sqrt(zoom**-2 - 1))
    view = cv2.warpPerspective(
        view, homography, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    if change == "blur":
        view = cv2.GaussianBlur(view, (0, 0), 0.8 * strength)
    if change == "light":
        view = 255 * (1 - 0.1 * strength) * (view.clip(0, 255) / 255) ** (1 + 0.15 * strength)
    view = (view + random.normal(scale=2, size=view.shape)).clip(0, 255).round().astype(np.uint8)
    if change == "jpeg":
        data = cv2.imencode(".jpg", view, [cv2.IMWRITE_JPEG_QUALITY, round(40 / strength**1.5)])[1]
        view = np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
    return view, homography


def detect_all(image: NDArray) -> dict[str, NDArray]:
    """Each detector's circles. SIFT's keypoints that differ only in angle count once."""
    points = cv2.SIFT.create().detect(image)
    rows = np.unique([(-p.response, *p.pt, p.size / 2) for p in points], axis=0).reshape(-1, 4)
    sift = rows[:, 1:]
    return {
        "SIFT": sift,
        "SIFT, radius >= 3": sift[sift[:, 2] >= 3],
        "SIFT, by response x radius": sift[np.argsort(rows[:, 0] * sift[:, 2])],
        "SIFT, largest": sift[np.argsort(-sift[:, 2])],
        "entropy": detect_regions(image, measure="entropy", count=COUNT).circles,
        "surprise": detect_regions(image, count=COUNT).circles,
    }


def compare(sequences: Iterable[Views]) -> None:
    """Print the means over all pairs, then each sequence's score above chance."""
    scores: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    circles: dict[str, list] = defaultdict(list)
    for name, images, homographies in sequences:
        found = [detect_all(image) for image in images]
        for detector in found[0]:
            first, *others = (regions[detector][:COUNT] for regions in found)
            circles[detector] += [first, *others]
            for other, image, matrix in zip(others, images[1:], homographies, strict=True):
                score = repeatability(
                    first, other, matrix, shape=images[0].shape, other_shape=image.shape
                )
                scores[detector][name].append(np.nan_to_num([score.repeatability, score.chance]))
    means = {d: 100 * np.array([np.mean(v, 0) for v in s.values()]) for d, s in scores.items()}
    leads = {detector: mean[:, 0] - mean[:, 1] for detector, mean in means.items()}
    titles = ["repeat %", "chance %", "vs SIFT", "radius", "regions", *scores["SIFT"]]
    print(f"{'':27}", *(f"{title:>9}" for title in titles))
    for detector, lead in leads.items():
        radius = np.median(np.concatenate(circles[detector])[:, 2])
        count = np.mean(list(map(len, circles[detector])))
        values = [*means[detector].mean(0), lead.mean() / leads["SIFT"].mean(), radius, count]
        print(f"{detector:27}", *(f"{value:9.2f}" for value in [*values, *lead]))


def run(*arguments: str | Path) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of a Python process."""
    seconds, _, megabytes = measure(sys.executable, *arguments)
    return seconds, megabytes


def speed(folder: Path) -> None:
    """Time the sequences' first images, and mosaics of them, as commands and in Python."""
    firsts = [images[0] for _, images, _ in oxford(folder)]
    tile = np.hstack([cv2.resize(image, (800, 640)) for image in firsts])
    mosaics: dict[str, NDArray] = {
        f"{width * height / 1e6:g} MP": np.tile(tile, (7, 2))[:height, :width].copy()
        for width, height in ((1500, 1000), (3000, 2000), (6000, 4000))
    }
    detect_regions(firsts[0])
    print("command: CPU s, peak MB     surprise          SIFT script")
    with tempfile.TemporaryDirectory() as scratch:
        batches = {"all Oxford images": sorted(folder.glob("*/img*"))}
        for name, image in ({"one image": firsts[0]} | mosaics).items():
            batches[name] = [Path(scratch, f"{name}.png")]
            write_image(batches[name][0], image)
        for name, paths in batches.items():
            ours = run("-m", "surprisecli", "regions", "--jobs", "1", *paths)
            theirs = run("-c", SIFT_COMMAND, *paths)
            print(f"{name:22}", *(f"{cpu:9.2f} {size:7.0f}" for cpu, size in (ours, theirs)))
    print("Python: CPU ms per MP    surprise      SIFT     ratio")
    for name, images in ({"Oxford": firsts} | {k: [v] for k, v in mosaics.items()}).items():
        megapixels = sum(image.size for image in images) / 1e6
        mine, sift = (
            1e3 * sum(cpu_of(f, i, repeats=2) for i in images) / megapixels
            for f in (detect_regions, cv2.SIFT.create().detect)
        )
        print(f"{name:22} {mine:10.1f} {sift:9.1f} {mine / sift:9.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["oxford", "generated", "speed"])
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    if arguments.part == "speed":
        speed(arguments.folder)
    else:
        compare((oxford if arguments.part == "oxford" else generated)(arguments.folder))


if __name__ == "__main__":
    main()
