"""Every command, model, view and format, and the Python functions, on small and large inputs.

Usage: python -m benchmarks.paths DATA_FOLDER [video image regions ssim gaze python]

Each row stands beside a floor or a peer. A command's floor includes loading the libraries that it
needs, since no program built on them can start sooner.
"""

import functools
import sys
from pathlib import Path

import cv2
import numpy as np
import polars as pl
from skimage.metrics import structural_similarity

import surprisecli
from benchmarks.measure import (
    SURPRISE,
    WORK,
    cpu_of,
    decode,
    heading,
    looped,
    made,
    measure,
    reencode,
    report,
)
from surprisecli.models.catalog import MODELS, model_class
from surprisecli.pipelines.options import VIEWS

NUMBA = (
    "import gc; gc.disable(); import numba; numba.core.registry.cpu_target.target_context.refresh()"
)
OPENCV = f"{NUMBA}; import cv2"
PLOT = f"from matplotlib.figure import Figure; Figure().subplots().figure.savefig('{WORK}/f.png')"


@functools.cache
def python(code):
    return measure(sys.executable, "-c", code).cpu


@functools.cache
def cost(*call):
    """One of our calls, after a run that is not counted if it had to compile."""
    command = [*SURPRISE, *call, "--overwrite", "--quiet"]
    first = measure(*command)
    return first if first.cpu > 30 else min(first, measure(*command))


def row(label, size, call, output, beside, floor):
    found = cost(*call, "-o", WORK / f"out{output}")
    figures = f"{found.cpu:.2f}", beside, f"{floor:.2f}", f"{found.cpu / floor:.1f}"
    report(f"`{call[0]}{label}` to `{output}`", size, *figures, f"{found.megabytes:.0f}")


def clips(data):
    source = data / "video_gaze/hevc/Yan.avi"
    return {
        "1 s": made("second.mp4", "-i", source, "-t", 1, "-s", "640x480"),
        "4K": made("4k.mp4", "-i", source, "-s", "3840x2160", "-preset", "veryfast"),
    }


def stills(data, quality=2):
    source = sorted((data / "iqa/live/reference").glob("*.png"))[3]
    return {
        name: made(f"{size}-{quality}.jpg", "-i", source, "-s", size, "-q", quality)
        for name, size in (("thumbnail", "256x192"), ("50 MP", "8192x6144"))
    }


def video(data):
    for size, clip in clips(data).items():
        reading = python(f"{NUMBA}; import av") + measure(*decode(clip)).cpu
        encoding = python(f"{OPENCV}; import av") + measure(*reencode(clip)).cpu
        for model in MODELS:
            row(
                f" --model {model}",
                size,
                ("video", clip, "--model", model),
                ".npz",
                "decoding",
                reading,
            )
        for command, output in (("video", ".csv"), ("video", ".mkv"), ("prune", ".csv")):
            row("", size, (command, clip), output, "decoding", reading)
        for view in VIEWS:
            row(
                f" --view {view}",
                size,
                ("video", clip, "--view", view),
                ".mp4",
                "re-encoding",
                encoding,
            )
        row("", size, ("prune", clip), ".mp4", "re-encoding", encoding)
        for command in ("video", "prune"):
            row("", size, (command, clip), ".png", "decoding, a plot", reading + python(PLOT))
        row(
            "",
            f"two clips, {size}",
            ("ssim-weight", clip, clip),
            ".csv",
            "decoding both",
            2 * reading - python(f"{NUMBA}; import av"),
        )


def image(data):
    for size, still in stills(data).items():
        read = f"{OPENCV}; p = cv2.imread('{still}')"
        for model in (name for name in MODELS if model_class(name).suits_stills):
            row(
                f" --model {model}",
                size,
                ("image", still, "--model", model),
                ".csv",
                "decoding",
                python(read),
            )
        for suffix in (".png", ".jpg"):
            saving = python(f"{read}; cv2.imwrite('{WORK}/floor{suffix}', p)")
            for view in VIEWS if suffix == ".png" else VIEWS[:1]:
                row(
                    f" --view {view}",
                    size,
                    ("image", still, "--view", view),
                    suffix,
                    "saving a copy",
                    saving,
                )
        row("", size, ("image", still), ".npz", "decoding", python(read))


def regions(data):
    for size, still in stills(data).items():
        # SIFT would need 11 GB for the large one, so it gets a quarter and counts four times.
        part, times = ("[::2, ::2].copy()", 4) if size == "50 MP" else ("", 1)
        read = f"{OPENCV}; p = cv2.imread('{still}', 0)"
        sift = python(read) + times * (
            python(f"{read}; cv2.SIFT.create().detect(p{part})") - python(read)
        )
        for measure_, output in (
            ("surprise", ".csv"),
            ("surprise", ".txt"),
            ("surprise", ".png"),
            ("entropy", ".csv"),
        ):
            row(
                f" --measure {measure_}",
                size,
                ("regions", still, "--measure", measure_),
                output,
                "SIFT",
                sift,
            )


def ssim(data):
    for (size, still), copy in zip(stills(data).items(), stills(data, 20).values(), strict=True):
        read = f"{OPENCV}; a, b = cv2.imread('{still}'), cv2.imread('{copy}')"
        for options in ("--scales auto", "--scales multi", "--pooling max", "--pooling fixations"):
            call = ("ssim-weight", still, copy, *options.split())
            row(f" {options}", size, call, ".csv", "decoding both", python(read))
        row("", size, ("ssim-weight", still, copy), ".png", "decoding both", python(read))
        peer = (
            "from skimage.metrics import structural_similarity as s; "
            "s(a[..., 1], b[..., 1], gaussian_weights=True, data_range=255)"
        )
        call = ("ssim-weight", still, copy, "--scales", "full")
        row(" --scales full", size, call, ".csv", "scikit-image", python(f"{read}; {peer}"))


def fixations(count, each):
    """Generated trials of `each` fixations, with `count` saccades in all."""
    path, random = WORK / f"fixations{count}-{each}.csv", np.random.default_rng(0)
    trial, order = np.divmod(np.arange(count * each // (each - 1)), each)
    x, y = random.uniform((0, 0), (639, 479), (len(trial), 2)).round(1).T
    columns = {"observer": trial % 50, "trial": trial // 50, "t_ms": 300 + 250 * order}
    pl.DataFrame(columns | {"x": x, "y": y}).with_columns(duration_ms=220).write_csv(path)
    return path


def gaze(data):
    second = clips(data)["1 s"]
    minute = looped(second, 60)
    for size, clip, table in (
        ("100 saccades", second, fixations(100, 3)),
        ("a million, 60 s trials", minute, fixations(10**6, 238)),
        ("a million, 3 s trials", looped(second, 3), fixations(10**6, 10)),
    ):
        maps = cost("video", clip, "--model", "surprise", "-o", WORK / "out.npz").cpu
        copying = python(
            f"import numpy, polars; polars.read_csv('{table}').write_csv('{WORK}/floor.csv')"
        )
        row("", size, ("saccades", table), ".csv", "copying the table", copying)
        call = ("evaluate", clip, table, "--trial", "all")
        for output in (".json", ".csv", ".mp4", ".png", ".html")[: 1 if "3 s" in size else 5]:
            plots = python(PLOT) if output in (".png", ".html") else 0
            row("", size, call, output, "`video`, copying the table", maps + copying + plots)


def functions(data):
    def timed(name, size, function, beside, other):
        ours, theirs = cpu_of(function), cpu_of(other)
        report(
            f"`{name}`", size, f"{ours:.3f}", beside, f"{theirs:.3f}", f"{ours / theirs:.1f}", ""
        )

    for size, clip in clips(data).items():
        shape = (3840, 2160) if size == "4K" else None
        read = functools.partial(_second_of, clip, shape)
        frames, times = zip(*read(), strict=True)
        for function in (surprisecli.video_maps, surprisecli.find_events):
            timed(
                function.__name__,
                size,
                functools.partial(function, frames, times),
                "decoding",
                read,
            )
    for (size, still), copy in zip(stills(data).items(), stills(data, 20).values(), strict=True):
        picture, damaged = (surprisecli.read_image(path) for path in (still, copy))
        read = functools.partial(cv2.imread, str(still))
        gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[:3072, :4096]
        fine = cv2.saliency.StaticSaliencyFineGrained.create().computeSaliency
        timed(
            "image_map",
            size,
            functools.partial(surprisecli.image_map, picture),
            *(
                ("decoding", read)
                if size == "50 MP"
                else ("OpenCV saliency", functools.partial(fine, picture))
            ),
        )
        part = "12 MP" if size == "50 MP" else size
        timed(
            "detect_regions",
            part,
            functools.partial(surprisecli.detect_regions, gray),
            "SIFT",
            functools.partial(cv2.SIFT.create().detect, gray),
        )
        plain = functools.partial(structural_similarity, gray, gray, gaussian_weights=True)
        ours = functools.partial(
            surprisecli.weighted_ssim, picture[:3072, :4096], damaged[:3072, :4096], scales="full"
        )
        timed("weighted_ssim", part, ours, "scikit-image", plain)


def _second_of(clip, size):
    return [
        pair for pair, _ in zip(surprisecli.read_frames(clip, size=size), range(25), strict=False)
    ]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (video, image, regions, ssim, gaze)} | {
        "python": functions
    }
    heading("Call", "Input", "CPU, s", "Beside", "Its CPU, s", "Ratio", "Peak MB")
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
