"""Cut and garbled media, in every command: a result, or one line that names the file.

Each command takes all its files in one batch, under caps on time and memory.
"""

import resource
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.clips import SAMPLES, SURPRISE, pattern

CLIPS = {
    "mp4": ("-movflags", "faststart"),
    "mkv": (),
    "avi": (),
    "ts": (),
    "wmv": (),
    "gif": ("-an",),
}
STILLS = ["png", "jpg", "tif", "webp", "bmp", "ppm"]


def damage(data, random):
    """Copies that are cut, have flipped bytes in the header or anywhere, or have a hole."""
    yield data[: random.integers(1, len(data))]
    for reach in (400, len(data)):
        garbled = np.frombuffer(data, np.uint8).copy()
        garbled[random.integers(reach, size=6)] = random.integers(256, size=6)
        yield garbled.tobytes()
    hole = random.integers(len(data))
    yield data[:hole] + bytes(300) + data[hole + 300 :]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("damaged"), np.random.default_rng(0)
    for kind, suffixes in (("clips", CLIPS), ("stills", STILLS)):
        (folder / kind).mkdir()
        for suffix in suffixes:
            whole = folder / f"whole.{suffix}"
            if kind == "clips":
                pattern(whole, *CLIPS[suffix], size="640x480", frames=12, sound="sine=d=0.5")
            else:
                options = {"compression": "tiff_lzw"} if suffix == "tif" else {}
                Image.open(SAMPLES / "shapes.png").save(whole, **options)
            for number, data in enumerate(damage(whole.read_bytes(), random)):
                (folder / kind / f"{suffix}{number}.{suffix}").write_bytes(data)
                shutil.copy(SAMPLES / "ball.csv", folder / kind / f"{suffix}{number}.csv")
    return folder


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))


@pytest.mark.parametrize(
    "call",
    [
        "video clips --view overlay -o video/{stem}.mp4 -o video/{stem}.npz",
        "prune clips -o prune/{stem}.mp4",
        "evaluate clips --model entropy",
        "ssim-weight whole.mkv clips",
        "image stills",
        "regions stills",
        "evaluate stills --model surprise",
        "ssim-weight whole.png stills",
    ],
)
def test_damage_gives_a_result_or_one_line(folder, call):
    command = [*SURPRISE, *call.split(), "--quiet", "--jobs", "2"]
    result = subprocess.run(
        command, cwd=folder, preexec_fn=cap, timeout=300, capture_output=True, text=True
    )
    assert result.returncode == 1
    *faults, summary = result.stderr.splitlines()
    assert "failed" in summary
    assert 4 <= len(faults) < 24
    for fault in faults:
        assert fault.startswith("error: ")
        assert "clips/" in fault or "stills/" in fault
        assert "unexpected" not in fault
        assert "worker died" not in fault
    assert not list(folder.rglob(".partial*"))
