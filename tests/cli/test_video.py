"""What `surprise video` writes. Sources: FFmpeg reading it back, and how the input was made."""

import json
import re
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

from surprisecli import VideoSettings, VideoStream, analyse_video, read_frames
from surprisecli.drawing.timeline import Timeline
from surprisecli.drawing.views import colorize
from tests.clips import (
    SAMPLES,
    assert_refused,
    column,
    decode,
    describe,
    encode,
    listen,
    pattern,
    rows,
)


def dot_clip(name, width=320, height=180, x=240, y=50):
    frames = np.full((10, height, width, 3), 90)
    frames[4:, y - 5 : y + 6, x - 5 : x + 6] = 255
    return encode(name, frames, "-c:v", "ffv1")


def test_one_pass_writes_every_format_and_python_agrees(surprise):
    dot_clip("a.mkv")
    outputs = [word for end in ("npz", "CSV", "png", "mp4", "mkv") for word in ("-o", f"o.{end}")]
    result = surprise("video", "a.mkv", "--channels", *outputs)
    assert (result.exit_code, result.stdout) == (0, "")
    volume, table = np.load("o.npz", allow_pickle=False), Path("o.CSV").read_text()
    master, stream = volume["master"], VideoStream()
    assert (master.dtype, master.shape, volume["time"].dtype) == (
        "float32",
        (10, 30, 40),
        "float64",
    )
    np.testing.assert_array_equal(master, [stream.update(*f).master for f in read_frames("a.mkv")])
    meta = json.loads(volume["meta"].item())
    assert (meta["format"], meta["model"], meta["working_size"]) == (1, "surprise", [640, 480])

    channels = ["intensity", "color", "orientation", "flicker", "motion", "temporal", "spatial"]
    assert list(rows(table)[0]) == [
        "file",
        "frame",
        "time",
        "mean",
        "max",
        "peak_x",
        "peak_y",
        *channels,
    ]
    for name, key in [("mean", "master"), *zip(channels, channels, strict=True)]:
        np.testing.assert_allclose(column(table, name), volume[key].mean(axis=(1, 2)), rtol=1e-4)
    assert column(table, "peak_x")[5] == pytest.approx(240, abs=8)
    assert column(table, "peak_y")[5] == pytest.approx(50, abs=6)

    np.testing.assert_array_equal(decode("o.mkv", "gray16le")[0][..., 0], np.rint(master * 65535))
    assert "DAR 16:9" in describe("o.mkv")
    assert re.search(r"h264 \(High\).*yuv420p\(tv, bt709", describe("o.mp4"))
    data = Path("o.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert Image.open("o.png").width >= 1000


@pytest.mark.parametrize(
    ("view", "size", "peak"),
    [
        ("map", (180, 320), (50, 240)),
        ("overlay", (180, 320), (50, 240)),
        ("side-by-side", (180, 640), (50, 560)),
        ("channels", (270, 480), (25, 280)),
    ],
)
def test_views_are_aligned_with_the_source(surprise, view, size, peak):
    surprise("video", dot_clip("a.mkv"), "--view", view, "-o", "o.mp4")
    frames = decode("o.mp4")[0].astype(float)
    assert frames.shape == (10, *size, 3)
    heat = (frames[7, ..., 0] - frames[7, ..., 1])[: peak[0] * 2, peak[1] - 38 : peak[1] + 39]
    heat = np.maximum(heat - 10, 0)
    middle = [np.average(index, weights=heat) for index in np.indices(heat.shape)]
    np.testing.assert_allclose(middle, (peak[0], 38), atol=2)


def test_the_color_map_is_inferno():
    values = np.linspace(0, 1, 256, dtype=np.float32)[None]
    expected = 255 * matplotlib.colormaps["inferno"](np.arange(256))[:, :3]
    np.testing.assert_allclose(colorize(values, (256, 1))[0], expected, atol=1)


@pytest.mark.parametrize(("width", "height", "stored"), [(40, 30, (30, 40)), (41, 31, (32, 42))])
def test_small_and_odd_sizes_keep_their_shape(surprise, width, height, stored):
    dot_clip("a.mkv", width, height, 20, 15)
    surprise("video", "a.mkv", "--size", "656x496", "-o", "o.mp4", "-o", "o.mkv")
    assert decode("o.mp4")[0].shape[1:3] == stored
    assert decode("o.mkv")[0].shape[1:3] == (31, 41)
    for name, tolerance in (("o.mp4", 1e-3), ("o.mkv", 0.5 / 41)):  # Matroska rounds to a cell.
        across, down = map(int, re.search(r"DAR (\d+):(\d+)", describe(name)).groups())
        assert across / down == pytest.approx(width / height, rel=tolerance)


@pytest.mark.parametrize(
    ("source", "output"), [("a.mp4", "o.mp4"), ("a.ts", "o.mkv"), ("a.mkv", "o.mp4")]
)
@pytest.mark.parametrize("start", [0, 3])
def test_overlays_keep_the_sound_in_step(surprise, source, output, start):
    pattern(source, frames=125, sound="aevalsrc='sin(3000*t)*gte(t,4)':d=5")
    surprise(
        "video", source, "--size", "64x64", "--view", "overlay", "--start", start, "-o", output
    )
    sound = listen(output)
    assert np.argmax(abs(sound) > 0.3) / 8000 == pytest.approx(4 - start, abs=0.03)
    assert len(sound) / 8000 == pytest.approx(5 - start, abs=0.06)


@pytest.mark.parametrize("model", ["surprise", "saliency", "entropy", "center"])
def test_one_thread_and_many_give_identical_results(surprise, monkeypatch, model):
    for cores in (1, 2, 8):
        monkeypatch.setattr("surprisecli.cli.batch.usable_cores", lambda n=cores: n)
        surprise("video", SAMPLES / "ball.mp4", "--end", 1, "--model", model, "-o", f"{cores}.npz")
    assert Path("1.npz").read_bytes() == Path("2.npz").read_bytes() == Path("8.npz").read_bytes()
    master = np.load("1.npz")["master"]
    assert master.min() >= 0
    assert 0.3 < master.max() <= 1


def test_the_timeline_finds_separate_peaks_in_a_long_clip():
    timeline, picture = Timeline("a", "surprise", (64, 48)), np.zeros((48, 64, 3), np.uint8)
    peaks = [100, 500, 900, 1400, 1900]
    for i in range(2000):
        height = 1 / (1 + min(abs(i - peak) for peak in peaks))
        timeline.add(i / 10, picture, np.full((3, 4), height, np.float32))
    assert [peak.time for peak in timeline.peaks()] == [peak / 10 for peak in peaks]


def test_a_map_video_has_the_maps_colors(surprise):
    surprise("video", SAMPLES / "ball.mp4", "--end", 0.1, "--model", "center", "-o", "o.mp4")
    y, x = (((np.arange(n) + 0.5) / n - 0.5) * 4 for n in (480, 640))
    expected = 255 * matplotlib.colormaps["inferno"](np.exp(-(y[:, None] ** 2 + x**2) / 2))[..., :3]
    assert abs(decode("o.mp4")[0][0] - expected).mean() < 2


def test_the_npz_records_the_settings_that_were_used(surprise):
    def recorded(*options):
        assert surprise("video", clip, "-o", "a.npz", "--overwrite", *options).exit_code == 0
        return json.loads(str(np.load("a.npz")["meta"]))["settings"]

    clip = pattern("a.mp4", frames=5)
    paper = recorded("--model", "paper")
    assert paper["time_constants"] == pytest.approx([0.033185 / -np.log(0.7)] * 5)
    assert (paper["stages"], paper["leak"], paper["camera_compensation"]) == (5, 0.075, False)
    options = ["--stages", 3, "--time-constants", 0.2, "--leak", 0, "--no-camera-compensation"]
    own = recorded(*options, "--channel-weights", "Motion=2,color=0")
    assert own["time_constants"] == pytest.approx([0.2, 0.3, 0.45])
    assert (own["leak"], own["camera_compensation"]) == (0, False)
    assert list(own["channel_weights"].values()) == [1, 0, 1, 1, 2]
    fields = {name: value for name, value in own.items() if name not in ("start", "end", "fps")}
    again = analyse_video(clip, settings=VideoSettings(**fields))
    np.testing.assert_array_equal(again.master, np.load("a.npz")["master"])


def test_the_papers_model_is_not_for_stills(surprise):
    assert_refused(surprise("image", SAMPLES / "shapes.png", "--model", "paper"), 2, "for clips")
