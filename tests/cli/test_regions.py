"""`surprise regions`, on scenes whose regions and homographies are known by construction."""

import csv
import runpy
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.models.regions.scenes import clouds, disc

PAIR = ("a.png", "--against", "b.png", "--homography", "H")


@pytest.fixture(autouse=True)
def _files(tmp_path):
    Image.fromarray(disc(20, (100.5, 80))).save(tmp_path / "disc.png")
    Image.fromarray(clouds()).save(tmp_path / "a.png")
    Image.fromarray(np.rot90(clouds())).save(tmp_path / "b.png")
    Image.new("L", (320, 240), 90).save(tmp_path / "flat.png")
    (tmp_path / "H").write_text("0 1 0\n-1 0 319\n0 0 1\n")


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def test_csv_lists_the_strongest_regions_first(surprise):
    table = rows(surprise("regions", "disc.png", "--count", 5).stdout)
    assert list(table[0]) == ["file", "x", "y", "radius", "score"]
    assert [float(table[0][key]) for key in ("x", "y", "radius")] == pytest.approx(
        [100.5, 80, 20], abs=1
    )
    scores = [float(row["score"]) for row in table]
    assert len(scores) == 5
    assert scores == sorted(scores, reverse=True)


def test_entropy_leaves_the_center_of_the_disc(surprise):
    (top,) = rows(surprise("regions", "disc.png", "--measure", "Entropy", "--count", 1).stdout)
    assert np.hypot(float(top["x"]) - 100.5, float(top["y"]) - 80) > 8


def test_the_oxford_file_holds_the_circles_of_the_csv(surprise):
    surprise("regions", "a.png", "--count", 30, "-o", "a.csv", "-o", "a.TXT")
    assert Path("a.TXT").read_text().splitlines()[:2] == ["1.0", "30"]
    x, y, radius = np.loadtxt("a.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3)).T
    expected = np.stack([x, y, 1 / radius**2, 0 * x, 1 / radius**2], 1)
    assert np.loadtxt("a.TXT", skiprows=2) == pytest.approx(expected, rel=1e-3)


def test_the_drawing_has_the_circle_on_the_rim_of_the_disc(surprise):
    surprise("regions", "disc.png", "--count", 1, "-o", "drawn.png")
    drawn = np.asarray(Image.open("drawn.png"), int)
    y, x = np.nonzero(np.ptp(drawn, axis=2) > 50)
    assert drawn.shape == (200, 240, 3)
    assert (x.mean(), y.mean()) == pytest.approx((100.5, 80), abs=1)
    assert np.hypot(x - 100.5, y - 80) == pytest.approx(20, abs=2)


def test_a_flat_image_gives_a_header_and_no_rows(surprise):
    result = surprise("regions", "flat.png")
    assert (result.exit_code, result.stdout) == (0, "file,x,y,radius,score\n")
    assert "flat.png: has no regions" in result.stderr
    surprise("regions", "flat.png", "-o", "flat.txt", "-o", "drawn.png")
    assert Path("flat.txt").read_text() == "1.0\n0\n"


def test_a_turned_copy_repeats_every_region(surprise):
    result = surprise("regions", *PAIR, "--count", 60, "-o", "pair.csv", "-o", "pair.png")
    (row,) = rows(Path("pair.csv").read_text())
    assert (row["repeatability"], row["matches"], row["against_regions"]) == ("1", "60", "60")
    assert float(row["chance"]) < 0.2
    assert "warning" not in result.stderr
    assert Image.open("pair.png").size == (320 + 8 + 240, 320)


def test_a_homography_that_maps_the_wrong_way_gets_a_warning(surprise):
    result = surprise("regions", "b.png", "--against", "a.png", "--homography", "H")
    assert "check that the homography maps it to a.png" in result.stderr


def test_a_pair_without_regions_has_empty_scores(surprise):
    flat = ("flat.png", "--against", "flat.png", "--homography", "H")
    surprise("regions", *flat, "-o", "pair.csv", "-o", "pair.png")
    assert Path("pair.csv").read_text().splitlines()[1] == "flat.png,flat.png,,,0,0,0,"


def test_workers_finish_the_good_images_of_a_batch(surprise):
    Path("bad.png").write_text("no image")
    result = surprise("regions", "bad.png", *PAIR, "--jobs", 2)
    assert result.exit_code == 1
    assert [(row["file"], row["against"]) for row in rows(result.stdout)] == [("a.png", "b.png")]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (PAIR[:3], 2, "go together"),
        (("a.png", *PAIR[3:]), 2, "go together"),
        (("a.png", "--count", "0"), 2, "--count"),
        (("a.png", "-o", "a.npz"), 2, "extension"),
        ((*PAIR, "-o", "b.png", "--overwrite"), 2, "b.png: is an input"),
        ((*PAIR[:4], "nowhere"), 1, "nowhere: No such file"),
        ((*PAIR[:4], "."), 1, "is a folder"),
        ((*PAIR[:4], "b.png"), 1, "b.png: is not a text file"),
        (("a.png", "--against", "H", *PAIR[3:]), 1, "H: not a readable image"),
    ],
)
def test_a_fault_gets_one_line(surprise, arguments, status, words):
    result = surprise("regions", *arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert words in result.stderr.splitlines()[-1]


def test_the_script_draws_both_figures(tmp_path, monkeypatch):
    for name in ("boat", "graf", "bikes", "leuven", "ubc"):
        (tmp_path / name).mkdir()
        for number in range(1, 7):
            cv2.imwrite(str(tmp_path / name / f"img{number}.pgm"), clouds((60, 80)))
            np.savetxt(tmp_path / name / f"H1to{number}p", np.eye(3))
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), str(tmp_path / "a.png"), str(tmp_path)])
    runpy.run_path(Path(__file__).parents[2] / "scripts/region_figures.py", run_name="__main__")
    for number in (3, 4):
        assert np.asarray(Image.open(tmp_path / f"figure{number}.png")).std() > 0
