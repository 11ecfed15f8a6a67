"""Stills: every fixation, and the three measures of Gkioulekas et al."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from scipy.ndimage import gaussian_filter

from surprisecli.io.csv_out import write_csv
from surprisecli.metrics.gaze import Gaze
from surprisecli.metrics.scorer import score_maps
from surprisecli.metrics.stills import hausdorff
from tests.clips import SAMPLES, assert_refused, rows
from tests.metrics.generated import GAZE_HEADER, scored, values

SURFACES = arrays(np.float32, (9, 9), elements=st.integers(0, 16).map(lambda n: n / 16))
RED_DISC = (374, 120)


def measure(name, grid, gaze):
    return score_maps({"map": grid}, gaze).metrics[name].whole[0]


@given(SURFACES, SURFACES)
def test_hausdorff_equals_the_search_over_all_pairs(first, second):
    """Source: the definition, for the solids under the maps and the chessboard distance."""
    y, x = np.indices((9, 9)).reshape(2, -1) / 9
    apart = np.maximum(abs(x[:, None] - x), abs(y[:, None] - y))
    directed = (
        np.maximum(apart, one.reshape(-1, 1) - other.ravel()).min(axis=1).max()
        for one, other in [(first, second), (second, first)]
    )
    assert hausdorff(first, second) == pytest.approx(max(directed), abs=1e-6)


def test_correlation_equals_numpys_with_a_density_of_one_degree():
    """Source: SciPy's Gaussian filter and NumPy's correlation at full size."""
    random = np.random.default_rng(0)
    x, y = random.integers(100, 500, 60), random.integers(20, 280, 60)
    counts = np.zeros((300, 640))
    np.add.at(counts, (y, x), 1)
    human = gaussian_filter(counts, 20, mode="constant")
    grid = human + 40 * human.max() * gaussian_filter(random.normal(size=human.shape), 25)
    gaze = Gaze(x, y, (640, 300), px_per_degree=20)
    expected = np.corrcoef(grid.ravel(), human.ravel())[0, 1]
    assert measure("cc", grid, gaze) == pytest.approx(expected, abs=0.003)
    assert measure("cc", human, gaze) > 0.999
    assert measure("one_minus_hausdorff", human, gaze) > 0.99


def test_overlap_takes_the_first_six_fixations_of_each_observer():
    """Source: discs that do not touch. Six shared give 1, and three give 3 / 9."""
    peaks = [(x, y) for x in (100, 300) for y in (80, 300, 520)]
    elsewhere = [(650, y) for y in (80, 300, 520)]
    grid = np.zeros((600, 800))
    for x, y in peaks:
        grid[y, x] = 1
    x, y = np.transpose(peaks + elsewhere + elsewhere + peaks)
    gaze = Gaze(x, y, (800, 600), observer=np.arange(18) // 9, order=np.arange(18) % 9)
    overlap = score_maps({"map": gaussian_filter(grid, 12)}, gaze).metrics["overlap"]
    np.testing.assert_allclose(overlap.alone[:, 0], [1, 1 / 3], atol=0.02)
    assert np.isnan(measure("overlap", grid, Gaze(x, y, (800, 600))))


@pytest.fixture
def stills(tmp_path):
    """An image and its mirror image, whose observers look at the red disc from the start."""
    (folder := tmp_path / "stills").mkdir()
    shutil.copy(SAMPLES / "shapes.png", folder / "a.png")
    Image.open(folder / "a.png").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(folder / "b.JPG")
    for name, x in ("a", RED_DISC[0]), ("b", 479 - RED_DISC[0]):
        looks = [[o, 200 * n, x + n - o, RED_DISC[1] + o, 180] for o in range(3) for n in range(4)]
        write_csv(folder / f"{name}.csv", GAZE_HEADER, looks)
    return folder


def test_a_folder_of_stills_scores_every_fixation(surprise, stills):
    result = scored(surprise, stills, "--model", "surprise", "-j", 1, "-o", "{stem}.jpg")
    assert (result["n_stimuli"], result["n_saccades"], result["points"]) == (2, 24, "fixations")
    found = values(result["models"]["surprise"])
    assert list(found) == ["kl", "auc", "sauc", "nss", "cc", "one_minus_hausdorff", "overlap"]
    assert min(found["auc"], found["sauc"]) > 0.98
    assert found["cc"] > 0.7
    assert Image.open("b.jpg").size == (480, 360)


def test_the_outputs_of_image_score_as_the_model_does(surprise, stills):
    surprise("image", stills / "a.png", "-o", "m.npz", "-o", "m.png")
    maps = "--maps", "m.npz", "--maps", "m.png"
    models = scored(surprise, stills / "a.png", "--model", "surprise", *maps)["models"]
    assert models["m.npz"] == models["surprise"]
    assert values(models["m.png"]) == pytest.approx(values(models["surprise"]), abs=2e-3)


def test_a_bare_list_has_no_order_and_one_still_no_shuffled_auc(surprise, stills):
    write_csv(stills / "a.csv", ["x", "y"], [(370 + n, 120) for n in range(12)])
    result = scored(surprise, stills / "a.png", "--model", "center", "-o", "a.csv", "-o", "a.html")
    found = result["models"]["center"]
    assert found["overlap"]["value"] is found["sauc"]["value"] is None
    assert found["auc"]["low"] < found["auc"]["value"] < found["auc"]["high"]
    first = rows((stills.parent / "a.csv").read_text())[0]
    assert first["order"] == first["time"] == first["center_sauc"] == ""


def test_a_still_makes_no_video(surprise, stills):
    assert_refused(surprise("evaluate", stills / "a.png", "-o", "a.mp4"), 2, "a.mp4", ".jpg")
