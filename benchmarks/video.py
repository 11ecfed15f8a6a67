"""`surprise video` beside re-encoding the same clip.

Usage: python -m benchmarks.video DATA_FOLDER
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import (
    SURPRISE,
    WORK,
    decode,
    footage,
    heading,
    looped,
    measure,
    reencode,
    report,
    vga_footage,
)


def video(clip, output, *options):
    return [*SURPRISE, "video", clip, "-o", WORK / output, "--overwrite", "-q", *options]


def main(data):
    vga = vga_footage(data)
    full_hd = looped(footage(data, "1920x1080", ["BasketballDrive", "Cactus"]), 3)
    heading("Measure", "Result", "Target")
    with tempfile.TemporaryDirectory() as cache:
        brief = ["env", f"NUMBA_CACHE_DIR={cache}", *video(vga, "a.mp4", "--end", 0.1)]
        first, later = measure(*brief), measure(*brief, repeats=3)
    report("First run, with compiling", f"{first.wall:.1f} s", "20 s")
    report("Start of later runs", f"{later.wall:.2f} s", "about 1 s")

    measure(*video(vga, "a.mp4", "--end", 0.1))
    yardstick = measure(*reencode(vga), repeats=2)
    report("Re-encoding 640x480, CPU a frame", f"{yardstick.cpu / 3.24:.2f} ms", "")
    npz, mp4, mkv = (measure(*video(vga, f"a.{end}"), repeats=2) for end in ("npz", "mp4", "mkv"))
    for name, cost, target in (("NPZ", npz, 0.8), ("MP4", mp4, 1.3), ("MKV", mkv, 1.3)):
        report(f"CPU to {name}, over re-encoding", f"{cost.cpu / yardstick.cpu:.2f}", target)
        report(f"Wall over CPU time, to {name}", f"{cost.wall / cost.cpu:.2f}", 0.6)
    paper = measure(*video(vga, "a.npz", "--model", "paper"), repeats=2)
    report("CPU to NPZ, over `--model paper`", f"{npz.cpu / paper.cpu:.2f}", 1.25)
    floor, large = (
        measure(*decode(full_hd), repeats=2),
        measure(*video(full_hd, "a.npz"), repeats=2),
    )
    report("1080p to NPZ, CPU over decoding and scaling", f"{large.cpu / floor.cpu:.2f}", 1.4)
    long = measure(*video(looped(vga, 10), "a.npz"))
    memory = ", ".join(f"{cost.megabytes:.0f}" for cost in (npz, long, mp4, large))
    report("Peak memory: NPZ, ten times as long, MP4, 1080p", f"{memory} MB", "400 MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
