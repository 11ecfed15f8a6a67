"""`surprise image`. Sources: the interface, and where each stimulus puts its target."""

import csv
import io
import json

import numpy as np
import pytest
from PIL import Image

from surprisecli import image_map
from tests.models.still.stimuli import search_array, spot


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def position(row):
    return np.array([float(row["x"]), float(row["y"])])


@pytest.fixture
def target(tmp_path):
    picture, place = search_array("color")
    Image.fromarray(picture).save(tmp_path / "bars.png")
    return place


def test_fixations_are_printed(surprise, target):
    found = rows(surprise("image", "bars.png").stdout)
    assert list(found[0]) == ["file", "rank", "x", "y", "value"]
    assert [row["rank"] for row in found] == list("123456")
    assert np.linalg.norm(position(found[0]) - target) < 15
    assert found[0]["value"] == "1"
    assert rows(surprise("image", "bars.png", "--fixations", 2).stdout) == found[:2]


def test_one_pass_writes_every_format(surprise, target, tmp_path):
    outputs = ["-o", "a.npz", "-o", "a.png", "-o", "a.jpg", "-o", "a.csv"]
    assert surprise("image", "bars.png", "--channels", *outputs).exit_code == 0
    with np.load("a.npz", allow_pickle=False) as arrays:
        master, meta = arrays["master"], json.loads(str(arrays["meta"]))
        assert master.dtype == arrays["fixations"].dtype == np.float32
        table = [position(row) for row in rows((tmp_path / "a.csv").read_text())]
        np.testing.assert_allclose(arrays["fixations"], table, atol=0.006)
        total = arrays["intensity"] + arrays["color"] + arrays["orientation"]
    np.testing.assert_array_equal(master, image_map(search_array("color")[0]))
    np.testing.assert_allclose(total**2, master, atol=0.01)
    np.testing.assert_allclose(np.array(Image.open("a.png")), master * 65535, atol=0.51)
    np.testing.assert_allclose(np.array(Image.open("a.jpg")), master * 255, atol=3)
    assert (meta["format"], meta["model"], meta["source"]["size"]) == (1, "surprise", [640, 480])


@pytest.mark.parametrize(
    ("view", "size"),
    [("overlay", (640, 480)), ("side-by-side", (1280, 480)), ("channels", (960, 480))],
)
def test_views_mark_the_first_fixation_in_green(surprise, target, view, size):
    surprise("image", "bars.png", "--view", view, "-o", "view.png")
    picture = np.array(Image.open("view.png"))
    assert picture.shape[1::-1] == size
    marked = np.argwhere((picture == (90, 230, 140)).all(axis=2)).mean(axis=0)[::-1]
    assert np.linalg.norm(marked * (2 if view == "channels" else 1) - target) < 15


def test_the_center_model_looks_at_the_center(surprise, target):
    first = rows(surprise("image", "bars.png", "--model", "center").stdout)[0]
    np.testing.assert_allclose(position(first), (319.5, 239.5), atol=0.01)


@pytest.mark.parametrize("model", ["surprise", "saliency", "entropy"])
def test_a_flat_image_has_no_rows(surprise, model):
    Image.new("RGB", (90, 70), (200, 120, 30)).save("flat.png")
    result = surprise("image", "flat.png", "--model", model)
    assert (result.exit_code, result.stdout) == (0, "file,rank,x,y,value\n")
    assert "no fixations" in result.stderr


def test_a_turned_photograph_of_100_megapixels_is_read_as_displayed(surprise):
    stored = Image.fromarray(spot(120, 85, (30, 20), 4)).convert("L")
    exif = Image.Exif()
    exif[274] = 6  # Displayed after a quarter turn clockwise.
    stored.resize((12_000, 8500), Image.Resampling.NEAREST).save("large.jpg", exif=exif)
    first = rows(surprise("image", "large.jpg").stdout)[0]
    assert np.linalg.norm(position(first) - (8500 - 2050, 3050)) < 400


def test_a_clip_names_the_video_command(surprise, tmp_path):
    (tmp_path / "clip.mp4").write_bytes(b"\0\0\0\x18ftypmp42" + bytes(64))
    result = surprise("image", "clip.mp4")
    assert result.exit_code == 1
    assert result.stderr == "error: clip.mp4: a clip, not a still; use `surprise video`\n"


def test_a_bad_file_does_not_stop_a_folder(surprise, target, tmp_path):
    (tmp_path / "bad.jpg").write_text("text")
    result = surprise("image", ".", "--jobs", 1)
    assert result.exit_code == 1
    assert {row["file"] for row in rows(result.stdout)} == {"bars.png"}
    assert "bad.jpg: not a readable image" in result.stderr
