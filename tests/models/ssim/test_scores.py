"""Plain and weighted SSIM. Sources: scikit-image and SciPy, and the definitions."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from surprisecli import SsimReference, weighted_ssim
from surprisecli.errors import InputError
from surprisecli.models.catalog import MODELS, model_class
from surprisecli.models.ssim.similarity import downsample, luma
from tests.models.ssim.pictures import compressed, gray, shrunk, skimage_map
from tests.models.still.stimuli import clouds

seeds = st.integers(0, 2**32 - 1)
each_scale = pytest.mark.parametrize("scales", ["auto", "full", "multi"])
each_pooling = pytest.mark.parametrize("pooling", ["average", "max", "fixations"])
STILL_MODELS = [name for name in MODELS if model_class(name).suits_stills]
REFERENCE = clouds(0, 230, 181)
DISTORTED = compressed(REFERENCE, 15)


def test_gray_is_rounded_bt601():
    colors = np.random.default_rng(0).integers(0, 256, (1000, 1000, 3), np.uint8)
    np.testing.assert_array_equal(luma(colors), gray(colors))


@given(seeds, st.integers(11, 60), st.integers(11, 60), st.integers(1, 255))
def test_the_map_matches_scikit_image(seed, width, height, contrast):
    pair = np.random.default_rng(seed).integers(255 - contrast, 256, (2, height, width), np.uint8)
    expected, found = skimage_map(*pair.astype(float)), weighted_ssim(*pair)
    np.testing.assert_allclose(found.similarity, expected, atol=1e-6)
    assert found.ssim == pytest.approx(expected.mean(), abs=1e-6)


@given(seeds, st.integers(9, 40), st.integers(9, 40), st.integers(1, 9))
def test_downsampling_matches_a_box_filter(seed, width, height, factor):
    values = np.random.default_rng(seed).random((height, width), np.float32)
    np.testing.assert_allclose(downsample(values, factor), shrunk(values, factor), atol=1e-6)


def test_an_even_box_leans_forward_as_in_matlab():
    """Source: imfilter centers a kernel of size 2 on its first element."""
    row = np.array([[0, 2, 4, 6, 8]] * 2, np.float32)
    np.testing.assert_array_equal(downsample(row, 2), [[1, 5, 8]])


@pytest.mark.parametrize(("side", "factor"), [(383, 1), (384, 2), (639, 2), (640, 3), (900, 4)])
def test_auto_downsamples_as_wangs_script(side, factor):
    reference = clouds(side, side + 13, side)
    distorted = compressed(reference, 10)
    expected = skimage_map(shrunk(gray(reference), factor), shrunk(gray(distorted), factor))
    assert weighted_ssim(reference, distorted).ssim == pytest.approx(expected.mean(), abs=1e-6)


def test_multi_is_wangs_product_from_half_size_down():
    """A huge K1 makes scikit-image's luminance term 1, which leaves contrast and structure."""
    pair, expected = (gray(REFERENCE), gray(DISTORTED)), 1
    for exponent, k1 in ((0.2856, 1e6), (0.3001, 1e6), (0.2363, 1e6), (0.1333, 0.01)):
        pair = [shrunk(values, 2) for values in pair]
        expected *= skimage_map(*pair, K1=k1).mean() ** exponent
    found = weighted_ssim(REFERENCE, DISTORTED, scales="multi")
    assert found.ssim == pytest.approx(expected, abs=1e-6)


@each_scale
@each_pooling
def test_identical_pictures_give_1(scales, pooling):
    found = weighted_ssim(REFERENCE, REFERENCE, scales=scales, pooling=pooling)
    assert (found.ssim, found.weighted_ssim) == (1, 1)


@each_scale
@each_pooling
def test_a_flat_reference_or_uniform_weights_give_plain_ssim(scales, pooling):
    options = {"scales": scales, "pooling": pooling}
    for found in (
        weighted_ssim(np.full_like(REFERENCE, 201), DISTORTED, **options),
        weighted_ssim(REFERENCE, DISTORTED, weights=np.full((30, 40), 7), **options),
    ):
        assert found.weighted_ssim == pytest.approx(found.ssim, abs=1e-6)
        assert found.ssim < 0.999


@each_scale
@each_pooling
def test_damage_costs_more_on_the_surprising_object(scales, pooling):
    random = np.random.default_rng(0)
    base = np.full((400, 512, 3), 120, np.uint8)
    cv2.circle(base, (144, 208), 45, (200, 80, 90), cv2.FILLED)
    reference = base + np.tile(random.integers(0, 30, (16, 16, 1), np.uint8), (25, 32, 1))
    noise = random.integers(0, 25, (6, 6, 1), np.uint8).repeat(8, axis=0).repeat(8, axis=1)
    ready, costs = SsimReference(reference, scales=scales, pooling=pooling), []
    for left in (120, 376):
        distorted = reference.copy()
        distorted[184:232, left : left + 48] += noise
        found = ready.compare(distorted)
        costs.append((1 - found.ssim, 1 - found.weighted_ssim))
    (plain_object, on_object), (plain_ground, on_ground) = costs
    assert plain_object == pytest.approx(plain_ground, rel=0.1)
    assert on_object > 2 * on_ground > 0


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ("average", lambda values: ndimage.gaussian_filter(values, 1.5, radius=5)),
        ("max", lambda values: ndimage.maximum_filter(values, 11)),
    ],
)
def test_own_weights_are_pooled_over_each_window(pooling, pool):
    weights = np.random.default_rng(0).random(REFERENCE.shape[:2]) ** 9
    expected = np.average(
        skimage_map(gray(REFERENCE), gray(DISTORTED)), weights=pool(weights)[5:-5, 5:-5]
    )
    found = weighted_ssim(REFERENCE, DISTORTED, pooling=pooling, weights=weights)
    assert found.weighted_ssim == pytest.approx(expected, abs=1e-6)


def test_a_fixation_weighs_265_against_1():
    weights = np.zeros(REFERENCE.shape[:2])
    weights[40, 60] = 1
    found = weighted_ssim(REFERENCE, DISTORTED, pooling="fixations", weights=weights).weights
    assert (found[35, 55], found[-1, -1]) == pytest.approx((265, 1))


def test_a_models_weights_follow_the_formula():
    attention = np.random.default_rng(0).random(REFERENCE.shape[:2], np.float32)

    def mean(values):
        return ndimage.gaussian_filter(values, 1.5, radius=5)[5:-5, 5:-5]

    interest, variance = (
        mean(attention**0.5),
        mean(gray(REFERENCE) ** 2) - mean(gray(REFERENCE)) ** 2,
    )
    expected = (interest + 0.1 * interest.mean()) / np.sqrt(1 + variance / 400)
    found = SsimReference(REFERENCE, model=attention).compare(DISTORTED).weights
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_the_model_changes_only_the_weighted_score():
    found = [weighted_ssim(REFERENCE, DISTORTED, model=model) for model in STILL_MODELS]
    assert len({quality.ssim for quality in found}) == 1
    assert len({quality.weighted_ssim for quality in found}) == len(STILL_MODELS)


def test_a_negative_image_scores_0_on_many_scales():
    assert weighted_ssim(REFERENCE, 255 - REFERENCE, scales="multi").ssim == 0


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (10, {}, "at least 11"),
        (160, {"scales": "multi"}, "at least 161"),
        (180, {}, "230x181 and its reference 230x180"),
        (181, {"pooling": "mean"}, "choose from average"),
        (181, {"weights": np.zeros((5, 5))}, "not all 0"),
        (181, {"weights": np.array([[1, -1]])}, "from -1 to 1"),
        (181, {"weights": np.array([[1, np.nan]])}, "finite"),
        (181, {"weights": np.ones((2, 5, 5))}, "2-D"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(InputError, match=message):
        weighted_ssim(REFERENCE[:rows], DISTORTED, **options)
