"""What the batch runner gains and costs.

Usage: python -m benchmarks.batch DATA_FOLDER
"""

import logging
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import distributed
import numpy as np
import psutil
from PIL import Image

from benchmarks.measure import SURPRISE, heading, made, measure, report, vga_footage

LOOP = """
import pathlib, sys
from surprisecli import image_attention
for path in pathlib.Path(sys.argv[1]).iterdir():
    image_attention(path).fixations()
"""


def links(folder, target, count):
    folder.mkdir()
    for i in range(count):
        (folder / f"{i}{target.suffix}").symlink_to(target)
    return folder


def footprint(*command):
    """The most memory, in MB, and open files that a command and its workers had at once."""
    process, peaks = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL), []
    while process.poll() is None:
        try:
            family = [process, *process.children()]
            peaks.append(np.sum([(p.memory_info().rss / 2**20, p.num_fds()) for p in family], 0))
        except psutil.Error:
            pass
        time.sleep(0.1)
    return "{:.0f} MB, {:.0f} files".format(*np.max(peaks, axis=0))


def clips(data, scratch):
    clip = made("ten-seconds.mp4", "-i", vga_footage(data), "-t", 10, "-c", "copy")
    folder = links(scratch / "clips", clip, 40)
    command = [*SURPRISE, "video", folder, "-o", scratch / "{stem}.npz", "--overwrite", "-q"]
    one, two = (measure(*command, cores=n, repeats=2) for n in (1, 2))
    report("40 ten-second clips: two cores over one", f"{one.wall / two.wall:.2f}", "1.8")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.ERROR,
    ) as cluster:
        calls = command, [*command, "--scheduler", cluster.scheduler_address]
        here, dask = np.min([[measure(*call).wall for call in calls] for _ in range(2)], axis=0)
    report("The same on Dask, time added", f"{dask / two.wall - 1:.0%}", "10%")
    report("The same, against a local run beside the idle cluster", f"{dask / here - 1:.0%}", "")


def images(scratch):
    image = scratch / "small.png"
    Image.fromarray(np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype="u1")).save(
        image
    )
    few, some, many = (links(scratch / str(n), image, n) for n in (2, 1002, 10_000))
    loop = [measure(sys.executable, "-c", LOOP, folder, repeats=3).cpu for folder in (few, some)]
    batch = [measure(*SURPRISE, "image", folder, "-j", 1, repeats=3).cpu for folder in (few, some)]
    overhead = (batch[1] - batch[0]) - (loop[1] - loop[0])
    report("1,000 small images: CPU a file beyond a plain loop's", f"{overhead:.2f} ms", "2 ms")
    for folder, count in ((some, "1,000"), (many, "10,000")):
        report(f"All processes, {count} images", footprint(*SURPRISE, "image", folder), "flat")


def main(data):
    heading("Measure", "Result", "Target")
    with tempfile.TemporaryDirectory() as scratch:
        images(Path(scratch))
        clips(data, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
