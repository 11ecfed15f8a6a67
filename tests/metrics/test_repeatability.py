"""The measure of Mikolajczyk et al. 2005, on circles whose overlap is known."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from surprisecli import detect_regions
from surprisecli.errors import InputError
from surprisecli.io.oxford import read_sequence
from surprisecli.metrics.repeatability import repeatability
from tests.models.regions.scenes import lens_overlap

OXFORD = Path(__file__).parents[3] / "shared" / "data" / "oxford"
SAME = np.eye(3)


def score(first, second, homography=SAME):
    return repeatability(first, second, homography, shape=(400, 600), other_shape=(400, 600))


@settings(max_examples=150)
@given(st.floats(1, 80), st.floats(0.7, 1.4), st.floats(0.01, 16), st.floats(0, 7))
def test_sizes_are_scaled_to_30_pixels_but_distances_are_not(radius, ratio, distance, angle):
    overlap = lens_overlap(distance, 30, 30 * ratio)
    assume(abs(overlap - 0.6) > 0.002)
    other = (200 + distance * math.cos(angle), 200 + distance * math.sin(angle), radius * ratio)
    assert score([(200, 200, radius)], [other]).repeatability == (overlap > 0.6)


@settings(max_examples=60)
@given(st.tuples(*[st.floats(-0.3, 0.3)] * 4), st.floats(-5, 5), st.floats(-5, 5))
def test_ellipses_match_as_counted_pixels_say(strain, dx, dy):
    """Source: both shapes drawn on a grid of a quarter pixel."""
    homography = np.eye(3)
    homography[:2, :2] += np.reshape(strain, (2, 2))
    offsets = np.mgrid[-90:90:0.25, -90:90:0.25].reshape(2, -1)
    circle = np.hypot(*offsets) < 30
    ellipse = np.hypot(*homography[:2, :2] @ (offsets - [[dx], [dy]])) < 30
    overlap = (circle & ellipse).sum() / (circle | ellipse).sum()
    assume(abs(overlap - 0.6) > 0.004)
    u, v, _ = homography @ (200 + dx, 200 + dy, 1)
    assert score([(200, 200, 9)], [(u, v, 9)], homography).repeatability == (overlap > 0.6)


@pytest.mark.parametrize("factor", [1, -3, 1e-200, 1e200])
def test_perspective_changes_the_size_to_expect(factor):
    """At x = 300 the divisor is 1.6, so lengths shrink by 1.6^2 in x and 1.6 in y: 2.02 in all."""
    homography = factor * np.array([[1, 0, 0], [0, 1, 0], [0.002, 0, 1]])
    assert score([(300, 0, 20)], [(187.5, 0, 20 / 2.02)], homography).repeatability == 1
    assert score([(300, 0, 20)], [(187.5, 0, 20)], homography).repeatability == 0


def test_matches_are_one_to_one_and_the_closest_wins():
    result = score([(104, 100, 9), (101, 100, 9), (300, 300, 9)], [(500, 50, 9), (100, 100, 9)])
    assert result.matches.tolist() == [[1, 1]]
    assert result.repeatability == 1 / 2


def test_only_regions_that_both_images_show_are_counted():
    right = [[1, 0, 300], [0, 1, 0], [0, 0, 1]]
    first, second = [(500, 99, 9), (100, 99, 9)], [(50, 50, 9), (450, 300, 9), (400, 99, 9)]
    result = score(first, second, right)
    assert (result.count, result.other_count, result.repeatability) == (1, 2, 1)
    assert result.matches.tolist() == [[1, 2]]


def test_a_grid_of_25_pixels_repeats_by_chance_alone():
    grid = [(x, y, 10) for x in range(10, 600, 25) for y in range(10, 400, 25)]
    assert score(grid, grid).chance == 1
    assert score(grid[::3][:5], grid[::3][:5]).chance == 0


def test_without_regions_there_is_no_score():
    assert math.isnan(score(np.empty((0, 3)), [(1, 1, 5)]).repeatability)


def test_a_center_on_the_horizon_is_not_shown():
    assert score([(128, 9, 5)], [(9, 9, 5)], [[1, 0, 0], [0, 1, 0], [-1 / 128, 0, 1]]).count == 0


@pytest.mark.parametrize(
    ("circles", "homography", "words"),
    [
        ([(1, 1)], SAME, "x, y and radius"),
        ([(1, 1, 0)], SAME, "radii above 0"),
        ([(1, 1, 5)], SAME[:2], "3 rows of 3"),
        ([(1, 1, 5)], np.ones((3, 3)), "no inverse"),
    ],
)
def test_bad_arguments_are_refused(circles, homography, words):
    with pytest.raises(InputError, match=words):
        score(circles, [(1, 1, 5)], homography)


@pytest.mark.skipif(not OXFORD.is_dir(), reason="needs the Oxford sequences")
def test_the_oxford_sequences_repeat_at_68_percent():
    shares = []
    for name in ("bikes", "boat", "graf", "leuven", "ubc"):
        images, homographies = read_sequence(OXFORD / name)
        first, *others = (detect_regions(image).circles for image in images)
        for other, image, matrix in zip(others, images[1:], homographies, strict=True):
            shapes = {"shape": images[0].shape, "other_shape": image.shape}
            shares.append(repeatability(first, other, matrix, **shapes).repeatability)
    assert np.mean(shares) >= 0.68
