"""Generated clips, made and read back by an ffmpeg that the product does not use."""

import csv
import io
import re
import subprocess
import sys
from pathlib import Path

import imageio_ffmpeg
import numpy as np

FFMPEG = imageio_ffmpeg.get_ffmpeg_exe()
SURPRISE = [sys.executable, "-m", "surprisecli"]
SAMPLES = Path(__file__).parents[1] / "sample_media"


def ffmpeg(*arguments, input=None, level="error"):
    command = [FFMPEG, "-y", "-v", level, *map(str, arguments)]
    return subprocess.run(command, input=input or b"", capture_output=True, check=True)


def pattern(path, *options, frames=20, rate=25, size="160x120", sound=None):
    """Encode FFmpeg's moving test pattern. `sound` is a lavfi source."""
    video = ["-f", "lavfi", "-i", f"testsrc2={size}:{rate},trim=end_frame={frames}"]
    ffmpeg(*video, *(["-f", "lavfi", "-i", sound] if sound else []), *options, f"file:{path}")
    return Path(path)


def encode(path, frames, *options, rate=30):
    """Encode RGB arrays."""
    frames = np.asarray(frames, np.uint8)
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size, "-r", rate, "-i", "-"]
    ffmpeg(*raw, *options, f"file:{path}", input=frames.tobytes())
    return Path(path)


def decode(path, pixels="rgb24"):
    """The frames of a file as FFmpeg displays them, and their times."""
    options = ["-vf", "showinfo", "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", pixels]
    result = ffmpeg("-i", f"file:{path}", *options, "-", level="info")
    times = [float(t) for t in re.findall(rb"pts_time:(\S+)", result.stderr)]
    width, height = map(int, re.search(rb" s:(\d+)x(\d+)", result.stderr).groups())
    data = np.frombuffer(result.stdout, "<u2" if pixels == "gray16le" else np.uint8)
    return data.reshape(len(times), height, width, -1), np.array(times)


def describe(path):
    """What FFmpeg says of a file's streams."""
    return ffmpeg("-i", path, "-t", 0, "-f", "null", "-", level="info").stderr.decode()


def listen(path):
    """A file's sound, in mono at 8 kHz."""
    return np.frombuffer(
        ffmpeg("-i", path, "-ac", 1, "-ar", 8000, "-f", "f32le", "-").stdout, "<f4"
    )


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def column(text, name):
    return np.array([float(row[name]) for row in rows(text)])


def assert_refused(result, status, *words):
    """One line on stderr that has these words."""
    assert result.exit_code == status
    (line,) = [line for line in result.stderr.splitlines() if "compiling" not in line]
    for word in words:
        assert word in line
