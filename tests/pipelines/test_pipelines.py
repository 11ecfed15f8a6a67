"""Each public function gives the numbers that its command prints. Source: the command's output."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import surprisecli as api
from surprisecli import InputError, VideoSettings
from surprisecli.models.catalog import MODELS
from tests.clips import SAMPLES, column, encode, pattern, rows

BALL, GAZE = SAMPLES / "ball.mp4", SAMPLES / "ball.csv"
SHAPES, JPEG = SAMPLES / "shapes.png", SAMPLES / "shapes_jpeg.jpg"


def columns(text, *names):
    return np.column_stack([column(text, name) for name in names])


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """A 320x120 clip in which a square shows at (240, 40) for a second."""
    frames = np.full((100, 120, 320, 3), 100)
    frames[50:60, 30:50, 230:250] = (255, 0, 0)
    return encode(tmp_path_factory.mktemp("clips") / "wide.mp4", frames, rate=10)


def test_video(surprise, wide):
    options = ["--start", 4, "--end", 7, "--channels", "--spatial-weight", 0.1]
    surprise("video", wide, *options, "-o", "a.npz", "-o", "a.csv")
    settings = VideoSettings(channels=True, spatial_weight=0.1)
    maps = api.analyse_video(wide, start=4, end=7, settings=settings, output=["b.npz", "b.csv"])
    stored, table = np.load("a.npz"), Path("a.csv").read_text()
    for name, values in {"master": maps.master, "time": maps.time, **maps.channels}.items():
        np.testing.assert_array_equal(values, stored[name])
    np.testing.assert_array_equal(maps.peaks(), columns(table, "peak_x", "peak_y"))
    np.testing.assert_allclose(maps.peaks()[10], [240, 40], atol=12)
    assert Path("b.npz").read_bytes() == Path("a.npz").read_bytes()
    assert Path("b.csv").read_text() == table == surprise("video", wide, *options).stdout


@pytest.mark.parametrize("model", MODELS)
def test_frames_from_read_frames_give_the_maps_of_their_file(wide, model):
    frames, times = zip(*api.read_frames(wide, end=6), strict=True)
    expected = api.analyse_video(wide, end=6, model=model).master
    np.testing.assert_array_equal(api.video_maps(frames, times, model=model), expected)
    stream = api.VideoStream(model)
    np.testing.assert_array_equal(
        [stream.update(*f).master for f in zip(frames, times, strict=True)], expected
    )


def test_a_generator_may_reuse_its_buffer_and_be_filmed(tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (6, 48, 64, 3), np.uint8)

    def reusing():
        buffer = np.empty_like(frames[0])
        for frame in frames:
            buffer[:] = frame
            yield buffer

    settings, film = VideoSettings(size=(64, 64)), tmp_path / "a.mkv"
    found = api.analyse_video(reusing(), fps=12.5, settings=settings, output=film)
    expected = api.video_maps(frames, np.arange(6) * 0.08, settings=settings)
    np.testing.assert_allclose(found.master, expected, atol=1e-6)
    np.testing.assert_allclose(api.read_maps(film).time, np.arange(6) * 0.08)


def test_read_frames_takes_a_span_and_a_rate(tmp_path):
    clip = pattern(tmp_path / "a.mp4", frames=20, rate=10)
    assert [time for _, time in api.read_frames(clip, start=0.5, end=0.8)] == [0.5, 0.6, 0.7]
    assert [time for _, time in api.read_frames(clip, fps=2, end=1.5)] == [0, 0.5, 1]
    frame, _ = next(api.read_frames(clip))
    assert (frame.display_size, frame[:9].display_size) == ((160, 120), None)
    assert isinstance(frame.mean(), float)
    with pytest.raises(InputError, match=r"give it with `fps`$"):
        next(api.read_frames(tmp_path / "%04d.png"))


def test_prune_gives_boxes_in_displayed_pixels(surprise, wide):
    printed = surprise("prune", wide, "--keep", "3s").stdout
    frames, times = zip(*api.read_frames(wide), strict=True)
    for events in api.find_events(wide, keep="3s"), api.find_events(frames, times, seconds=3):
        expected = columns(printed, *api.Event._fields[1:])
        np.testing.assert_allclose([event[1:] for event in events], expected, atol=1e-6)
        assert events[0].x < 240 < events[0].x + events[0].width <= 320


@pytest.mark.parametrize("source", [SHAPES, api.read_image(SHAPES)], ids=["path", "array"])
def test_image_and_regions(surprise, source):
    printed = surprise("image", SHAPES, "--fixations", 3).stdout
    found = api.image_attention(source, fixations=3).fixations()
    np.testing.assert_allclose(found, columns(printed, "x", "y"), atol=0.006)
    printed = surprise("regions", SHAPES, "--count", 9).stdout
    found = api.detect_regions(source, count=9).circles
    np.testing.assert_allclose(found, columns(printed, "x", "y", "radius"), atol=6e-4)
    turned, matrix = SAMPLES / "shapes_turned.png", SAMPLES / "shapes_turned.txt"
    printed = surprise("regions", SHAPES, "--against", turned, "--homography", matrix).stdout
    found = api.compare_regions(source, turned, matrix).score.repeatability
    assert found == pytest.approx(column(printed, "repeatability")[0], abs=1e-6)


def test_a_gray_array_can_be_drawn(tmp_path):
    gray = np.ascontiguousarray(api.read_image(SHAPES)[..., 1])
    api.image_attention(gray, view="overlay", output=tmp_path / "a.png")
    api.detect_regions(gray, output=tmp_path / "b.png")
    api.weighted_ssim(gray, gray // 2, output=tmp_path / "c.png")
    assert [Image.open(path).mode for path in tmp_path.iterdir()] == ["RGB"] * 3


def test_ssim_weight(surprise, wide):
    printed = surprise("ssim-weight", SHAPES, JPEG, "--pooling", "max").stdout
    quality = api.weighted_ssim(SHAPES, api.read_image(JPEG), pooling="max")
    expected = columns(printed, "ssim", "weighted_ssim")[0]
    assert [quality.ssim, quality.weighted_ssim] == pytest.approx(expected, abs=1e-6)
    original, copy = pattern("a.mp4", frames=5), pattern("b.mp4", "-crf", 40, frames=5)
    expected = columns(surprise("ssim-weight", original, copy).stdout, "ssim", "weighted_ssim")
    np.testing.assert_allclose(
        np.transpose(api.clip_ssim(original, copy)[:2]), expected[:-1], atol=1e-6
    )


def test_saccades(surprise):
    printed, table = surprise("saccades", GAZE).stdout, api.find_saccades(GAZE)
    assert table["observer"].to_list() == [row["observer"] for row in rows(printed)]
    numbers = table.columns[2:]
    np.testing.assert_allclose(table.select(numbers), columns(printed, *numbers), atol=1e-6)


def test_evaluate_and_its_parts(surprise):
    printed = json.loads(surprise("evaluate", BALL, GAZE, "--model", "entropy", "--json").stdout)
    result = api.evaluate(BALL, GAZE, model="entropy")
    assert json.loads(json.dumps(result.summary)) == printed
    assert f"{result}\n" == surprise("evaluate", BALL, GAZE, "--model", "entropy").stdout
    maps = api.analyse_video(BALL, model="entropy")
    points = api.gaze_points([GAZE], api.Stimulus("ball.mp4", maps.display_size, 6.0))
    scores = api.score_maps({"own": maps.master}, points, times=maps.time)
    for metric in "auc", "sauc", "nss":
        found = api.summarize({"ball": scores})["models"]["own"][metric]
        assert found == pytest.approx(printed["models"]["entropy"][metric])


def test_an_overlay_has_the_clips_shape_and_the_maps_peak(wide):
    values = np.zeros((30, 40))
    values[10, 30] = 1
    drawn = np.asarray(api.draw_overlay(next(api.read_frames(wide))[0], values)).sum(axis=2)
    assert drawn.shape == (120, 320)
    np.testing.assert_allclose(np.unravel_index(drawn.argmax(), drawn.shape), [42, 244], atol=2)


def test_outputs_are_as_safe_as_the_commands(tmp_path):
    picture, table = tmp_path / "a.png", tmp_path / "a.csv"
    picture.write_bytes(SHAPES.read_bytes())
    table.write_text("older")
    with pytest.raises(InputError, match="is an input"):
        api.image_attention(picture, output=picture, overwrite=True)
    with pytest.raises(InputError, match="pass `overwrite`"):
        api.image_attention(picture, output=table)
    frames = api.stream_video(BALL, output=table, overwrite=True)
    next(frames)
    frames.close()
    assert (sorted(tmp_path.iterdir()), table.read_text()) == ([table, picture], "older")
