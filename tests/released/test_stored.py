"""Files in the formats of version 0.1.0 keep opening.

They are written here with NumPy and FFmpeg, from the description in that version's manual.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from surprisecli import InputError, analyse_video, evaluate, read_maps
from tests.clips import SAMPLES, ffmpeg

STORED = Path(__file__).parents[3] / "shared/cases/stored-0.1.0"
CLIP, GAZE = SAMPLES / "ball.mp4", SAMPLES / "ball.csv"
CHANNELS = "intensity color orientation flicker motion temporal spatial".split()  # noqa: SIM905
LEVELS = np.random.default_rng(0).integers(0, 65536, (180, 30, 40), np.uint16)
MASTER, TIME = (LEVELS / 65535).astype(np.float32), np.arange(180) / 30


def save(path, meta, **arrays):
    meta = {"format": 1, "version": "0.1.0", "model": "surprise", "working_size": [640, 480]} | meta
    np.savez(path, meta=json.dumps(meta), **arrays)
    return path


@pytest.fixture
def clip_npz(tmp_path):
    settings = {"size": None, "spatial_weight": 0.05, "prior": "first-frame", "channels": True}
    meta = {"settings": settings, "source": "ball.mp4", "display_size": [640, 480], "rate": 30.0}
    channels = {name: MASTER * n for n, name in enumerate(CHANNELS)}
    return save(tmp_path / "a.npz", meta, master=MASTER, time=TIME, **channels)


@pytest.fixture
def clip_mkv(tmp_path):
    raw = ["-f", "rawvideo", "-pix_fmt", "gray16le", "-s", "40x30", "-r", 30, "-i", "-"]
    ffmpeg(*raw, "-c:v", "ffv1", tmp_path / "a.mkv", input=LEVELS.astype("<u2").tobytes())
    return tmp_path / "a.mkv"


def test_a_clips_npz_opens_whole(clip_npz):
    maps = read_maps(clip_npz)
    np.testing.assert_array_equal(maps.master, MASTER)
    np.testing.assert_array_equal(maps.time, TIME)
    np.testing.assert_array_equal(maps.channels["spatial"], MASTER * 6)
    assert (list(maps.channels), maps.display_size, maps.meta["rate"]) == (CHANNELS, (640, 480), 30)
    row, column = np.unravel_index(MASTER[0].argmax(), (30, 40))
    assert maps.peaks()[0].tolist() == [16 * column + 7.5, 16 * row + 7.5]


def test_a_stills_npz_opens_whole(tmp_path):
    meta = {"settings": {}, "source": {"name": "a.png", "size": [40, 30], "rate": None}}
    points = np.array([[3.5, 7]], np.float32)
    maps = read_maps(
        save(tmp_path / "a.npz", meta, master=MASTER[0], fixations=points, color=MASTER[1])
    )
    np.testing.assert_array_equal([maps.master, maps.channels["color"]], MASTER[:2])
    assert (maps.fixations.tolist(), maps.time, maps.display_size) == ([[3.5, 7]], None, (40, 30))


def test_a_lossless_map_opens_whole(clip_mkv):
    maps = read_maps(clip_mkv)
    np.testing.assert_allclose(maps.master, MASTER, atol=1e-7)
    np.testing.assert_allclose(maps.time, TIME, atol=5e-4)


def test_both_are_scored_alike(clip_npz, clip_mkv):
    models = evaluate(CLIP, GAZE, maps=[f"npz={clip_npz}", f"mkv={clip_mkv}"]).summary["models"]
    assert models["npz"]["nss"]["value"] == pytest.approx(models["mkv"]["nss"]["value"], abs=1e-5)


def test_other_files_are_refused(tmp_path):
    np.savez(tmp_path / "foreign.npz", master=MASTER)
    (tmp_path / "text.npz").write_text("text")
    faults = {
        tmp_path / "foreign.npz": "not written by surprisecli",
        tmp_path / "text.npz": "is damaged",
        tmp_path / "gone.npz": "No such file",
        save(tmp_path / "new.npz", {"format": 99}, master=MASTER): "upgrade",
        CLIP: "not a lossless map",
    }
    for path, fault in faults.items():
        with pytest.raises(InputError, match=f"{path.name}: .*{fault}"):
            read_maps(path)


@pytest.mark.skipif(not STORED.is_dir(), reason="needs the files that version 0.1.0 wrote")
def test_what_the_release_itself_wrote_opens():
    arrays, video = read_maps(STORED / "ball.npz"), read_maps(STORED / "ball.mkv")
    np.testing.assert_allclose(video.master, arrays.master, atol=1 / 65535)
    paper = analyse_video(CLIP, model="paper")
    np.testing.assert_allclose(paper.master, arrays.master, atol=1e-3)
    still = read_maps(STORED / "shapes.npz")
    assert still.master.shape == still.display_size[::-1]
