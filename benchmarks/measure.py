"""What the benchmarks share: timing a process, and making footage from the research clips."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import imageio_ffmpeg

from surprisecli.parallel.worker import ONE_THREAD

SURPRISE = [sys.executable, "-m", "surprisecli"]
FFMPEG = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-v", "error", "-nostdin"]
WORK = Path(__file__).parents[1] / "build" / "bench"
"""Inputs that take long to make are kept here between runs."""

# A child's peak memory starts at its parent's, so a small process stands between us and it.
_TIMER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
figures = usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024
os.write(int(sys.argv[1]), " ".join(map(str, figures)).encode())
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    cpu: float
    """Seconds, of the process and its children."""
    wall: float
    megabytes: float
    """The peak of the largest process."""


def measure(*command, cores=None, repeats=1):
    """The cost of the fastest of some runs of a command, on the first `cores` cores or on all."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    costs = []
    for _ in range(repeats):
        ours, theirs = os.pipe()
        subprocess.run(
            [sys.executable, "-S", "-c", _TIMER, *map(str, (theirs, *command))],
            stdout=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD,  # Idle thread pools would inflate a peer's CPU time.
            pass_fds=[theirs],
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            check=True,
        )
        os.close(theirs)
        with os.fdopen(ours) as figures:
            costs.append(Cost(*map(float, figures.read().split())))
    return min(costs, key=lambda cost: cost.wall)


def cpu_of(function, *arguments, repeats=3, **options):
    """The CPU seconds of the fastest of some calls in this process."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function(*arguments, **options)
        times.append(time.process_time() - start)
    return min(times)


def made(name, *arguments):
    """A file in `WORK` that FFmpeg makes from these arguments, unless it is there."""
    path = WORK / name
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        partial = path.with_stem("partial")
        subprocess.run([*FFMPEG, *map(str, arguments), partial], check=True)
        partial.rename(path)
    return path


def footage(data, size, clips):
    """Some of the HEVC test sequences, one after another at 30 frames a second, as H.264."""
    inputs = [word for clip in clips for word in ("-i", data / "video_gaze/hevc" / f"{clip}.avi")]
    scaled = "".join(f"[{i}]scale={size},setsar=1[v{i}];" for i in range(len(clips)))
    joined = "".join(f"[v{i}]" for i in range(len(clips))) + f"concat={len(clips)}"
    graph = f"{scaled}{joined},settb=1/30,setpts=N"
    return made(f"{size}-{clips[0]}.mp4", *inputs, "-lavfi", graph, "-r", 30, "-preset", "fast")


def vga_footage(data):
    """3,240 frames at 640x480."""
    clips = "PartyScene BasketballDrive RaceHorsesC FourPeople Kimono Cactus KristenAndSara"
    return footage(data, "640x480", clips.split())


def looped(clip, times):
    """A clip several times over."""
    return made(f"{times}x-{clip.name}", "-stream_loop", times - 1, "-i", clip, "-c", "copy")


def reencode(clip):
    """The yardstick: re-encoding on one thread."""
    encoder = ["-threads", 1, "-c:v", "libx264", "-preset", "veryfast"]
    return [*FFMPEG, "-threads", 1, "-i", clip, *encoder, WORK / "yardstick.mp4"]


def decode(clip):
    """The floor: decoding and scaling to the working size, on one thread."""
    threads = ["-threads", 1, "-filter_threads", 1]
    return [*FFMPEG, *threads, "-i", clip, "-an", "-vf", "scale=640:480", "-f", "null", "-"]


def report(*cells):
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*names):
    """Print the head of a Markdown table."""
    report(*names)
    report(*["---"] * len(names))
