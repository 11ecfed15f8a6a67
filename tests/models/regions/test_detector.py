"""What the detector must find. Expected places and sizes are those of the drawn shapes."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from surprisecli import detect_regions
from surprisecli.errors import InputError
from surprisecli.metrics.repeatability import repeatability
from tests.models.regions.scenes import clouds, disc

MEASURES = ["surprise", "entropy"]


@given(
    radius=st.floats(4, 60),
    center=st.tuples(st.floats(90, 150), st.floats(90, 110)),
    levels=st.sampled_from([(255, 0), (0, 255), (200, 60), (120, 130), (20, 5)]),
)
def test_a_plain_disc_is_the_one_top_region(radius, center, levels):
    found = detect_regions(disc(radius, center, inside=levels[0], ground=levels[1]), count=2)
    assert np.hypot(*(found.circles[0, :2] - center)) < 1
    assert found.circles[0, 2] == pytest.approx(radius, rel=0.15)
    assert found.scores[1] < found.scores[0] / 2


@pytest.mark.parametrize(
    ("side", "radius", "center"), [(32, 8, (15, 16)), (100, 30, (45, 52)), (128, 20, (30, 70))]
)
def test_a_disc_near_the_border_keeps_its_place(side, radius, center):
    top = detect_regions(disc(radius, center, shape=(side, side))).circles[0]
    assert np.hypot(*(top[:2] - center)) < 1
    assert top[2] == pytest.approx(radius, rel=0.15)


def test_of_two_discs_the_one_with_more_contrast_leads():
    image = np.maximum(disc(15, (60, 100), inside=120), disc(15, (180, 100), inside=240))
    assert detect_regions(image, count=2).circles[:, 0] == pytest.approx([180, 60], abs=1)


@pytest.mark.parametrize("side", [20, 30, 40, 56])
def test_surprise_picks_the_centers_of_squares_and_entropy_their_edges(side):
    """Source: Figure 4 of Gkioulekas et al. 2010."""
    image = np.zeros((360, 360), np.uint8)
    corners = np.array([(60, 60), (240, 62), (62, 240), (240, 240)])
    for x, y in corners:
        image[y : y + side, x : x + side] = 255
    centers = corners + (side - 1) / 2
    surprise, entropy = (
        cdist(detect_regions(image, measure=m, count=4).circles[:, :2], centers, "chebyshev")
        for m in MEASURES
    )
    assert surprise.min(axis=0).max() < 1
    from_center = entropy.min(axis=1)
    assert (abs(from_center - side / 2) < from_center).all()


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("shape", [(120, 160), (121, 160), (123, 157)])
def test_a_quarter_turn_turns_the_regions(shape, measure):
    image = clouds(shape)
    x, y, radius = detect_regions(image, measure=measure, count=100).circles.T
    turned = detect_regions(np.rot90(image), measure=measure, count=100).circles
    assert turned == pytest.approx(np.stack([y, shape[1] - 1 - x, radius], 1), abs=0.05)


@pytest.mark.parametrize("measure", MEASURES)
@given(level=st.integers(0, 255), shape=st.tuples(st.integers(1, 150), st.integers(1, 150)))
def test_a_flat_image_has_no_regions(measure, level, shape):
    found = detect_regions(np.full(shape, level, np.uint8), measure=measure)
    assert found.circles.shape == (0, 3)
    assert found.to_keypoints() == []


@pytest.mark.parametrize("measure", MEASURES)
def test_faint_noise_on_a_flat_image_is_no_region(measure):
    image = np.random.default_rng(0).integers(127, 130, (200, 200), np.uint8)
    assert len(detect_regions(image, measure=measure)) == 0


@given(shape=st.tuples(st.integers(1, 70), st.integers(1, 300)), measure=st.sampled_from(MEASURES))
def test_regions_of_any_shape_of_image_lie_on_it_strongest_first(shape, measure):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    found = detect_regions(image, measure=measure)
    x, y, radius = found.circles.T
    assert ((x >= 0) & (x <= shape[1] - 1) & (y >= 0) & (y <= shape[0] - 1) & (radius > 0)).all()
    assert (np.diff(found.scores) <= 0).all()


def test_a_smaller_count_gives_the_head_of_the_same_list():
    everything = detect_regions(clouds(), count=10**30)
    assert len(everything) > 50
    assert (detect_regions(clouds(), count=50).circles == everything.circles[:50]).all()


def test_color_counts_by_its_luma():
    rgb = np.dstack([clouds(seed=seed) for seed in range(3)])
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    assert (detect_regions(rgb).circles == detect_regions(gray).circles).all()


def test_regions_survive_zoom_turn_and_dimming():
    image = clouds((400, 400))
    matrix = cv2.getRotationMatrix2D((200, 200), 35, 0.75)
    view = cv2.warpAffine(image, matrix, (400, 400), borderMode=cv2.BORDER_REFLECT) // 2
    first, second = (detect_regions(one, count=150).circles for one in (image, view))
    homography = np.vstack([matrix, [0, 0, 1]])
    score = repeatability(first, second, homography, shape=image.shape, other_shape=view.shape)
    assert score.repeatability - score.chance > 0.5


@pytest.mark.parametrize(("create", "norm"), [(cv2.SIFT, cv2.NORM_L2), (cv2.ORB, cv2.NORM_HAMMING)])
def test_keypoints_feed_descriptors_that_recover_a_shift(create, norm):
    scene = clouds((300, 400))
    (points, descriptors), (other_points, other_descriptors) = (
        create.create().compute(view, detect_regions(view, count=100).to_keypoints())
        for view in (scene[:280, :370].copy(), scene[11:291, 23:393].copy())
    )
    matches = cv2.BFMatcher(norm, crossCheck=True).match(descriptors, other_descriptors)
    shifts = [np.subtract(points[m.queryIdx].pt, other_points[m.trainIdx].pt) for m in matches]
    assert np.median(shifts, axis=0) == pytest.approx([23, 11], abs=0.5)


def test_a_keypoint_has_the_diameter_as_its_size():
    (point,) = detect_regions(disc(20, (100, 90)), count=1).to_keypoints()
    assert point.pt == pytest.approx((100, 90), abs=1)
    assert point.size == pytest.approx(40, rel=0.15)


@pytest.mark.parametrize(
    ("image", "settings", "words"),
    [
        (np.zeros((9, 9)), {}, "give uint8"),
        (np.zeros((9, 9, 4), np.uint8), {}, "give uint8"),
        (np.zeros((0, 9), np.uint8), {}, "give uint8"),
        (np.zeros((9, 9), np.uint8), {"count": 0}, "at least 1"),
        (np.zeros((9, 9), np.uint8), {"measure": "sift"}, "'surprise' or 'entropy'"),
    ],
)
def test_bad_arguments_are_refused(image, settings, words):
    with pytest.raises(InputError, match=words):
        detect_regions(image, **settings)
