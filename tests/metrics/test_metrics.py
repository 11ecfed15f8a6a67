"""The metrics against formulas and other programs, and the Metrics table's rows for `evaluate`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage, stats
from sklearn.metrics import roc_auc_score

from surprisecli.errors import InputError
from surprisecli.metrics import sampling
from surprisecli.metrics.gaze import MAX_OBSERVERS, Gaze, GazePool
from surprisecli.metrics.scorer import score_maps
from surprisecli.metrics.scores import symmetric_kl
from surprisecli.metrics.summary import summarize
from tests.metrics.generated import HEIGHT, SIZE, WIDTH, random_gaze, smooth_maps, values

LEVELS = st.integers(-3, 6).map(float)
GRIDS = arrays(np.float32, st.tuples(st.integers(1, 12), st.integers(1, 12)), elements=LEVELS)


def result_of(grid, gaze, **options):
    return summarize({"one": score_maps({"map": grid}, gaze, **options)})


def metrics_of(grid, gaze, **options):
    return values(result_of(grid, gaze, **options)["models"]["map"])


def interpolated(grid, x, y):
    """SciPy's bilinear reading of a map that covers the picture in equal cells."""
    rows = (y + 0.5) / HEIGHT * grid.shape[0] - 0.5
    columns = (x + 0.5) / WIDTH * grid.shape[1] - 0.5
    return ndimage.map_coordinates(grid.astype(float), [rows, columns], order=1, mode="nearest")


def sklearn_auc(positives, negatives):
    return roc_auc_score([1] * len(positives) + [0] * len(negatives), [*positives, *negatives])


def attracted(random, grid, count):
    """Gaze that prefers where the map is high."""
    candidates = random_gaze(random, 40 * count)
    chosen = random.random(40 * count) < interpolated(grid, candidates.x, candidates.y)
    return candidates[np.flatnonzero(chosen)[:count]]


@given(*[arrays(np.float32, st.integers(1, 40), elements=LEVELS)] * 2)
def test_ranks_with_ties_equal_scikit_learn(positives, negatives):
    expected = sklearn_auc(positives, negatives)
    assert sampling.share_below(positives, negatives).mean() == pytest.approx(expected, abs=1e-12)


def test_auc_shuffled_auc_and_nss_equal_their_definitions():
    """Source: scikit-learn and SciPy. The tolerance covers the sampling of the controls."""
    random = np.random.default_rng(0)
    grid, other = smooth_maps(random, 2)
    gaze, uniform = attracted(random, grid, 300), random_gaze(random, 50_000)
    few, many = attracted(random, other, 50), attracted(random, grid, 1000)
    found = metrics_of(grid, gaze, others=[few, many])
    at_gaze, *controls = (interpolated(grid, g.x, g.y) for g in (gaze, uniform, few, many))
    assert found["auc"] == pytest.approx(sklearn_auc(at_gaze, controls[0]), abs=0.004)
    equally = (sklearn_auc(at_gaze, controls[1]) + sklearn_auc(at_gaze, controls[2])) / 2
    assert found["sauc"] == pytest.approx(equally, abs=0.006)
    assert found["nss"] == pytest.approx((at_gaze.mean() - grid.mean()) / grid.std(), abs=1e-5)


@given(GRIDS)
def test_a_map_of_any_size_is_read_bilinearly(grid):
    """Source: scipy.ndimage.map_coordinates."""
    gaze = random_gaze(np.random.default_rng(0), 50)
    expected = interpolated(grid, gaze.x, gaze.y)
    np.testing.assert_allclose(sampling.bilinear(grid, gaze.places()), expected, atol=1e-4)


@given(GRIDS, st.floats(0.01, 2), st.floats(0.01, 2))
def test_the_disc_holds_the_cells_within_its_radius(grid, radius_x, radius_y):
    """Source: the maximum over all cells inside the ellipse."""
    radius_x, radius_y = radius_x * 1.00001, radius_y * 1.00003  # No cell lies on the rim.
    y, x = (np.indices(grid.shape) / np.reshape(grid.shape, (2, 1, 1))).reshape(2, -1)
    inside = np.hypot((x[:, None] - x) / radius_x, (y[:, None] - y) / radius_y) <= 1
    expected = np.where(inside, grid.ravel(), -np.inf).max(axis=1)
    np.testing.assert_array_equal(sampling.disc_peaks(grid, radius_x, radius_y).ravel(), expected)


@pytest.mark.parametrize(("px_per_degree", "radius"), [(None, 80), (10, 28)])
def test_the_disc_is_round_and_finds_one_pixel_of_a_large_map(px_per_degree, radius):
    """Source: a tenth of the width, or half of 5.6 degrees; a block is up to 7 pixels."""
    grid = np.zeros((450, 800))
    grid[200, 300] = 7
    angles = np.linspace(0, 6, 24)
    reach = np.resize([radius - 9, radius + 9], 24)
    x, y = 300 + reach * np.cos(angles), 200 + reach * np.sin(angles)
    scores = score_maps({"map": grid}, Gaze(x, y, (800, 450), px_per_degree=px_per_degree))
    assert scores.points[0, 1].tolist() == [1, 0] * 12


@given(*[arrays(np.int64, 10, elements=st.integers(0, 500))] * 2)
def test_the_distance_is_the_mean_of_both_divergences(first, second):
    """Source: scipy.stats.entropy."""
    expected = stats.entropy(first + 0.5, second + 0.5) + stats.entropy(second + 0.5, first + 0.5)
    assert symmetric_kl(first, second) == pytest.approx(expected / 2, abs=1e-12)


def test_kl_of_a_two_level_map_equals_the_closed_form():
    """Source: the bright half, which the disc widens to 0.6, draws 0.9 of the gaze."""
    grid = np.repeat([[1.0, 0.0]], 20, axis=1).repeat(30, axis=0)
    gaze = Gaze(np.resize([20] * 9 + [140], 20_000), 60, SIZE)
    expected = (0.3 * np.log(0.9 / 0.6) + 0.3 * np.log(0.4 / 0.1)) / 2
    assert metrics_of(grid, gaze)["kl"] == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("level", [0, 0.1, -4])
def test_a_flat_map_scores_chance_exactly_and_is_counted(level):
    random = np.random.default_rng(0)
    result = result_of(
        np.full((33, 47), level), random_gaze(random, 20), others=[random_gaze(random, 9)]
    )
    found = values(result["models"]["map"])
    assert [found[name] for name in ("kl", "auc", "sauc", "nss", "cc")] == [0, 0.5, 0.5, 0, 0]
    assert result["models"]["map"]["auc"]["p"] == 0.5
    assert result["stimuli"][0]["flat_frames"] == {"map": 1}


def test_ties_count_half():
    """Source: gaze on a plateau of a quarter of the picture beats 3/4 and ties with 1/4."""
    grid = np.zeros((1200, 1600))
    grid[:600, :800] = 0.3
    assert metrics_of(grid, Gaze([10, 30], [10, 40], SIZE))["auc"] == pytest.approx(0.875, abs=2e-3)


def test_gaze_on_the_peaks_scores_near_the_ceiling():
    grids = smooth_maps(np.random.default_rng(0), 200)
    row, column = np.unravel_index(grids.reshape(200, -1).argmax(axis=1), (30, 40))
    times = np.arange(200) / 10
    found = metrics_of(grids, Gaze(4 * column + 1.5, 4 * row + 1.5, SIZE, time=times), times=times)
    assert min(found["auc"], found["sauc"]) > 0.99
    assert found["kl"] > 2


def test_a_saccade_meets_the_frame_on_screen_and_other_frames_are_counted():
    times = [0, 0.1, 0.5, 0.6, 0.7]
    grids = np.arange(5.0)[:, None, None] + np.zeros((3, 4))
    gaze = Gaze([5] * 6, 5, SIZE, time=[0.4999, 0.1, -0.01, 0.79, 0.81, 0.7 - 1e-12])
    scores = score_maps({"map": grids}, gaze, times=times)
    assert scores.points[0, 0].tolist() == scores.frame.tolist() == [1, 1, 4, 4]
    assert summarize({"clip": scores})["stimuli"][0]["frames_without_gaze"] == 3


@given(st.floats(1e-3, 1e3), st.floats(-100, 100))
def test_a_maps_scale_and_offset_change_neither_auc_nor_nss(gain, offset):
    random = np.random.default_rng(0)
    grid, gaze = smooth_maps(random, 1), random_gaze(random, 30, seconds=1)
    plain, changed = (metrics_of(g, gaze, times=[0]) for g in (grid, gain * (grid + offset)))
    for name in "auc", "nss":
        assert changed[name] == pytest.approx(plain[name], abs=2e-3)


def test_in_one_clip_a_fixed_map_scores_half_on_shuffled_auc():
    """Source: symmetry. The gaze is on the bright side only in the middle of the clip."""
    times = np.arange(200) / 40
    gaze = Gaze(150 - 55 * abs(times - 2.5), 60, SIZE, time=times)
    ramps = np.broadcast_to(np.arange(40.0), (200, 30, 40))
    assert metrics_of(ramps, gaze, times=times)["sauc"] == pytest.approx(0.5, abs=1e-6)


def test_controls_come_equally_from_the_other_stimuli():
    gazes = [Gaze([x] * count, 0, SIZE) for x, count in [(0, 3), (40, 5), (80, 900)]]
    places, counts = np.unique(GazePool(gazes).draw(0, without=1).places[:, 0], return_counts=True)
    np.testing.assert_allclose(places * WIDTH - 0.5, [0, 80], atol=1e-4)
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Gaze([], [], SIZE), "empty"),
        (lambda: Gaze([160], [0], SIZE), "off the picture"),
        (lambda: Gaze([np.nan], [0], SIZE), "off the picture"),
        (lambda: Gaze([1, 2], [1, 2, 3], SIZE), "one for each"),
        (
            lambda: random_gaze(np.random.default_rng(), MAX_OBSERVERS + 1, observers=1 << 20),
            "limit",
        ),
        (lambda: score_maps({"a": np.ones((2, 3, 4))}, Gaze([1], 1, SIZE)), "a time for each"),
        (
            lambda: score_maps({"a": np.ones((1, 3, 4))}, Gaze([1], 1, SIZE), times=[0]),
            "each point",
        ),
        (lambda: score_maps({"a": [[1, np.nan]]}, Gaze([1], 1, SIZE)), "finite"),
    ],
)
def test_unusable_arrays_are_refused(call, words):
    with pytest.raises(InputError, match=words):
        call()
