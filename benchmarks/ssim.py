"""`surprise ssim-weight` on the LIVE database: agreement, the choice of weights, and CPU time.

    python -m benchmarks.ssim FOLDER [agreement] [choice] [speed]

FOLDER holds `scores.csv` (JPEG copies) and `blur.csv` (the sigma of each blurred copy).
"""

import csv
import itertools
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from scipy.stats import spearmanr
from skimage.metrics import structural_similarity

from benchmarks.measure import cpu_of, measure
from surprisecli import SsimReference, image_attention, weighted_ssim
from surprisecli.io.csv_out import write_csv
from surprisecli.io.images import read_image, write_image
from surprisecli.models.ssim import weights as ssim_weights
from surprisecli.models.ssim.similarity import luma

COMMAND = [sys.executable, "-m", "surprisecli", "ssim-weight", "--quiet", "--jobs", "1"]
PEER = """
import csv, functools, pathlib, sys
import numpy as np
from PIL import Image
from skimage.metrics import structural_similarity
table = pathlib.Path(sys.argv[1])
def gray(name):
    return np.asarray(Image.open(table.parent / name).convert("L"), float)
reference = functools.cache(gray)
for row in csv.DictReader(table.open()):
    print(structural_similarity(reference(row["reference"]), gray(row["distorted"]),
          gaussian_weights=True, use_sample_covariance=False, data_range=255))
"""


def rows_of(table):
    return list(csv.DictReader(table.read_text().splitlines()))


def whole_table(folder, scratch):
    """Make the blurred copies as the database's authors did, and list all pairs."""
    rows = [
        (folder / row["reference"], folder / row["distorted"], row["dmos"], row["kind"])
        for row in rows_of(folder / "scores.csv")
    ]
    for row in rows_of(folder / "blur.csv"):
        sigma, path = float(row["sigma"]), scratch / f"{row['name']}.png"
        taps = cv2.getGaussianKernel(math.ceil(6 * sigma) // 2 * 2 + 1, sigma)
        picture = read_image(folder / row["reference"]).astype(float)
        blurred = cv2.sepFilter2D(picture, -1, taps, taps, borderType=cv2.BORDER_CONSTANT)
        write_image(path, np.floor(blurred + 0.5).astype(np.uint8))
        rows.append((folder / row["reference"], path, row["dmos"], "blur"))
    write_csv(scratch / "all.csv", ["reference", "distorted", "dmos", "kind"], rows)
    return scratch / "all.csv"


def agreement(folder, table):
    """Spearman correlation overall and by kind, then Pearson correlation and RMSE overall."""
    poolings = itertools.product(["full", "auto", "multi"], ["average", "max", "fixations"])
    runs = [["--scales", scales, "--pooling", pooling] for scales, pooling in poolings]
    for options in runs + [["--model", model] for model in ("saliency", "entropy", "center")]:
        printed = subprocess.check_output([*COMMAND, "--pairs", table, "--json", *options])
        groups = json.loads(printed)["agreement"]
        for score in ["ssim"] * ("average" in options) + ["weighted_ssim"]:
            figures = [group[score]["spearman"] for group in groups]
            figures += [groups[0][score][name] for name in ("pearson", "rmse")]
            print(*options, score, *(f"{figure['value']:.4f}" for figure in figures))
        print("  gain {value:.4f} [{low:.4f}, {high:.4f}]".format(**groups[0]["gain"]["spearman"]))


def choice(folder, table):
    """Leave each reference out in turn, and score its copies with the best setting for the rest."""
    rows = rows_of(table)
    dmos = np.array([float(row["dmos"]) for row in rows])
    names = np.array([row["reference"] for row in rows])
    settings = list(itertools.product([0, 0.25, 0.5, 1], [100, 400, 1600, math.inf]))
    for scales in ("auto", "multi"):
        scores = np.empty((len(settings), len(rows)))
        for name in np.unique(names):
            picture, own = read_image(name), np.flatnonzero(names == name)
            grid = image_attention(picture).grid
            copies = [read_image(rows[index]["distorted"]) for index in own]
            for row, (power, masking) in zip(scores, settings, strict=True):
                with mock.patch.multiple(ssim_weights, POWER=power, MASKING=masking):
                    ready = SsimReference(picture, scales=scales, model=grid)
                row[own] = [ready.compare(copy).weighted_ssim for copy in copies]
        for setting, row in zip(settings, scores, strict=True):
            print(scales, "power {} masking {}".format(*setting), f"{-spearmanr(row, dmos)[0]:.4f}")
        held_out = np.empty(len(rows))
        for name in np.unique(names):
            rest = names != name
            best = np.argmin([spearmanr(row[rest], dmos[rest])[0] for row in scores])
            held_out[~rest] = scores[best, ~rest]
        print(scales, f"cross-validated {-spearmanr(held_out, dmos)[0]:.4f}")


def speed(folder, table):
    """CPU time against plain SSIM in scikit-image, by command and in Python."""
    for pairs in (folder / "scores.csv", table):
        peer = measure(sys.executable, "-c", PEER, pairs, repeats=3).cpu
        for scales in ("auto", "full", "multi"):
            ours = measure(*COMMAND, "--pairs", pairs, "--scales", scales, repeats=3).cpu
            print(
                f"{pairs.name} {scales}: {ours:.2f} s, scikit-image {peer:.2f} s, {ours / peer:.2f}"
            )
    first = rows_of(table)[0]
    for size in ((768, 512), (3840, 2560)):
        pair = [cv2.resize(read_image(first[key]), size) for key in ("reference", "distorted")]
        grays = [luma(picture).astype(float) for picture in pair]
        options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255}
        peer = cpu_of(structural_similarity, *grays, **options)
        for scales in ("auto", "full"):
            whole = cpu_of(weighted_ssim, *pair, scales=scales)
            further = cpu_of(SsimReference(pair[0], scales=scales).compare, pair[1])
            print(
                f"{size} {scales}: first copy {1e3 * whole:.1f} ms, each further one "
                f"{1e3 * further:.1f} ms, scikit-image {1e3 * peer:.1f} ms"
            )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    data, parts = Path(sys.argv[1]).absolute(), {f.__name__: f for f in (agreement, choice, speed)}
    with tempfile.TemporaryDirectory() as temporary:
        everything = whole_table(data, Path(temporary))
        for part in sys.argv[2:] or parts:
            parts[part](data, everything)
