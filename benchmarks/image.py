"""`surprise image` on photographs with fixations: accuracy, the effect of borders, and CPU time.

    python -m benchmarks.image FOLDER [accuracy] [speed]

FOLDER holds `toronto` and `osie`, each with `N.jpg` and the columns `x,y` in `N.csv`.
"""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from benchmarks.measure import cpu_of, measure
from surprisecli import image_attention, image_map
from surprisecli.io.images import read_image, write_image
from surprisecli.io.tables import read_table

COMMAND = [sys.executable, "-m", "surprisecli", "image", "--jobs", "1"]
PEER = """
import cv2, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*.jpg"):
    cv2.saliency.StaticSaliencyFineGrained_create().computeSaliency(cv2.imread(str(path)))
"""


def fine_grained(picture):
    return cv2.saliency.StaticSaliencyFineGrained_create().computeSaliency(picture)[1]


def fixations(path, picture):
    """Those on the picture, as (y, x) in shares of its height and width."""
    table = read_table(path.with_suffix(".csv"), ["x", "y"])
    shares = (np.column_stack([table.numbers("y"), table.numbers("x")]) + 0.5) / picture.shape[:2]
    return shares[((shares >= 0) & (shares <= 1)).all(axis=1)]


def scores(grid, looked, elsewhere, uniform):
    """AUC, shuffled AUC and NSS."""

    def read(points):
        return ndimage.map_coordinates(grid, (points * grid.shape - 0.5).T, order=1, mode="nearest")

    def auc(controls):
        ranked = np.sort(read(controls))
        return np.mean([ranked.searchsorted(hits, side) for side in ("left", "right")]) / len(
            ranked
        )

    hits = read(looked)
    return auc(uniform), auc(elsewhere), (hits.mean() - grid.mean()) / grid.std()


def border_profile():
    """The mean map of noise whose statistics are the same everywhere, at 4:3."""
    frequency = np.hypot(np.fft.fftfreq(384)[:, None], np.fft.rfftfreq(512))
    frequency[0, 0] = np.inf
    grids = []
    for seed in range(200):
        white = np.random.default_rng(seed).normal(size=(3, 384, 512))
        planes = np.fft.irfft2(np.fft.rfft2(white) / frequency)
        picture = np.dstack(list(128 + 35 * (planes[0] + 0.3 * planes) / planes.std()))
        grid = image_attention(picture.clip(0, 255).astype(np.uint8)).grid
        grids += [grid[::down, ::across] / grid.mean() for down in (1, -1) for across in (1, -1)]
    return np.mean(grids, axis=0)


def accuracy(folder):
    """Means over images. The constants were chosen on every other image, from the first."""
    profile, rim = border_profile(), np.ones((96, 128), bool)
    rim[10:-10, 13:-13] = False
    print(f"noise: outer tenth / the rest {profile[rim].mean() / profile[~rim].mean():.2f}")
    models = {
        "surprise": image_map,
        "surprise, borders evened out": lambda picture: image_attention(picture).grid / profile,
        "saliency": lambda picture: image_map(picture, model="saliency"),
        "entropy": lambda picture: image_map(picture, model="entropy"),
        "center": lambda picture: image_map(picture, model="center"),
        "OpenCV fine-grained": lambda picture: fine_grained(
            cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
        ),
    }
    random = np.random.default_rng(0)
    uniform = random.random((50_000, 2))
    for name in ("toronto", "osie"):
        paths = sorted((folder / name).glob("*.jpg"))
        pictures = [read_image(path) for path in paths]
        looks = list(map(fixations, paths, pictures))
        pool = np.array([random.choice(points, 100) for points in looks])
        for model, predict in models.items():
            found = [
                scores(predict(picture), looks[i], np.delete(pool, i, 0).reshape(-1, 2), uniform)
                for i, picture in enumerate(pictures)
            ]
            everything, held_out = (np.mean(part, axis=0).round(3) for part in (found, found[1::2]))
            print(f"{name} {model}: {everything}, held-out half {held_out}")


def speed(folder):
    """800x600 JPEGs against OpenCV's fine-grained saliency, and a large one against decoding."""
    paths = sorted((folder / "osie").glob("*.jpg"))

    def fixate(path):
        return image_attention(path).fixations()

    for name, function in {
        "decoding": cv2.imread,
        "fixations": fixate,
        "full map": lambda path: image_map(read_image(path)),
        "OpenCV fine-grained": lambda path: fine_grained(cv2.imread(path)),
    }.items():
        total = cpu_of(lambda each: sum(each(p) is None for p in paths[:50]), function)
        print(f"Python, {name}: {total / 50 * 1e3:.1f} ms an image")
    for name, command in {"ours": COMMAND, "OpenCV": [sys.executable, "-c", PEER]}.items():
        seconds = measure(*command, folder / "osie", repeats=3).cpu
        print(f"command, {name}: {seconds / len(paths) * 1e3:.1f} ms an image of {len(paths)}")
    print(
        "command, one image: {0:.2f} s, {2:.0f} MB".format(*measure(*COMMAND, paths[0], repeats=3))
    )
    with tempfile.TemporaryDirectory() as scratch:
        for rows, columns in ((5, 10), (14, 15)):
            tiles = np.reshape(
                [read_image(path) for path in paths * 2][: rows * columns],
                (rows, columns, 600, 800, 3),
            )
            large = Path(scratch, "large.jpg")
            write_image(large, tiles.swapaxes(1, 2).reshape(600 * rows, 800 * columns, 3))
            ours, decoding = cpu_of(fixate, large), cpu_of(cv2.imread, large)
            seconds, _, megabytes = measure(*COMMAND, large, repeats=3)
            print(
                f"{rows * columns * 0.48:.0f} megapixels: {ours:.3f} s, decoding {decoding:.3f} s; "
                f"command {seconds:.2f} s, {megabytes:.0f} MB"
            )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {"accuracy": accuracy, "speed": speed}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
